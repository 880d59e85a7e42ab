// The spec's saved tests: pages with the results that they should give. They are run against the editor's text.

import { call } from "./api.js";
import { ask, button, checkbox, count, debounced, empty, h, icon, labelled, redraw, toast } from "./dom.js";
import { open } from "./opener.js";
import { context, currentPage, emit, loadFolder, on, state } from "./store.js";

/** Milliseconds without a change to the spec before the tests are run. */
const PAUSE = 600;
const WORDS_IN_NAME = 4;

let tested; // The spec that `state.tests` is about.
let latest = 0;

const specKey = () => JSON.stringify([state.name, state.text]);
export const failing = (tests) => tests.filter((test) => test.problems.length > 0);

export function startTests() {
  const runSoon = debounced(() => tested === specKey() || run(), PAUSE);
  on("shown", runSoon);
  on("file tests-changed", () => ((tested = null), runSoon()));
  addEventListener("focus", () => emit("tests-changed"));
}

/** Gives why the tests cannot be run, if so. */
async function run() {
  const mine = ++latest;
  tested = specKey();
  const asked = state.name ? call("test/list", context()) : Promise.resolve({ tests: [] });
  const { tests, problem } = await asked.catch((error) => ({ tests: [], problem: error.message }));
  if (mine === latest) {
    state.tests = tests;
    emit("tests");
  }
  return problem;
}

async function changed() {
  emit("tests-changed");
  await loadFolder();
}

export async function saveTest() {
  const words = currentPage()
    .title.toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ["page"];
  const name = h("input", { value: words.slice(0, WORDS_IN_NAME).join("-"), required: true });
  const replace = Object.assign(checkbox("Replace the saved page of this name", false), { hidden: true });
  const action = async () => {
    const sent = context({ as: name.value.trim(), replace: replace.control.checked });
    const { file } = await call("test", sent).catch((error) => {
      if (error.status === 409) replace.hidden = false;
      throw error;
    });
    toast(`Saved ${file} with its result.`);
    await changed();
  };
  const hint =
    "The page is kept with its present result. w4fc test checks the spec against it, and drift and repair go by it.";
  await ask("Save this page as a test", [labelled("Name", name, hint), replace], [{ label: "Save test", action }]);
}

export async function showTests() {
  const list = h(".tests");
  const runAndDraw = async () => {
    const problem = await run();
    redraw(list, problem ? h("p.problem", null, problem) : contents(runAndDraw));
  };
  await runAndDraw();
  await ask("Saved tests", list, [], { size: "wide" });
}

function contents(runAndDraw) {
  const { tests } = state;
  if (!tests.length) return empty("flask", "No tests yet", "Open a page whose result is right, and save it as a test.");
  const summary = `${count(tests.length, "test")}: ${tests.length - failing(tests).length} passed, ${failing(tests).length} failed`;
  return [
    h(".line", null, h("p.grow", { role: "status" }, summary), button("Run again", runAndDraw, { icon: "play" })),
    h(
      "ul.findings",
      null,
      tests.map((test) => row(test, runAndDraw)),
    ),
  ];
}

function row({ file, name, problems, canUpdate }, runAndDraw) {
  const change = (verb) => async () => {
    await call(`test/${verb}`, context({ file }));
    await changed();
    await runAndDraw();
  };
  const view = async ({ currentTarget }) => {
    currentTarget.closest("dialog").close();
    await open({ file });
  };
  const remove = () =>
    ask(`Delete the test ${name}?`, h("p", null, "Its page and its result are deleted. This cannot be undone."), [
      { label: "Delete", class: "danger", action: change("delete") },
    ]);
  return h(
    `li.${problems.length ? "error" : "fine"}`,
    null,
    icon(problems.length ? "warning" : "check"),
    h(".grow", null, h("b", null, name), problems.length ? problems.map((line) => h("p", null, line)) : h("p", null, "passed")),
    canUpdate && button("Accept the new result", change("update")),
    button("", view, { icon: "open", title: `Open ${name}` }),
    button("", remove, { icon: "trash", title: `Delete ${name}` }),
  );
}
