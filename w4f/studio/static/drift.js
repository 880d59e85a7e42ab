// Holds the page in view against the spec's saved pages, and offers the repair.

import { call } from "./api.js";
import { checkDisk } from "./disk.js";
import { $, ask, button, count, debounced, h, icon, redraw, toast } from "./dom.js";
import { context, on, replaceText, state } from "./store.js";

let asked;

export function startDrift() {
  on("tree", () => (($("drift").hidden = true), (asked = null)));
  on("tests-changed", () => (asked = null));
  on("shown folder tests-changed", debounced(check, 500));
}

async function check() {
  const key = JSON.stringify([state.name, state.text, state.page, state.kind, state.folder.pages]);
  if (key === asked?.key) return;
  const mine = (asked = { key });
  const applies = state.name && state.page && state.outline.kinds.length > 0;
  const answer = applies && (await call("drift", context()).catch((error) => ({ problem: error.message })));
  if (mine !== asked) return;
  const { findings = [], problem } = answer || {};
  $("drift").hidden = !findings.length && !problem;
  if (problem) return redraw($("drift"), icon("warning"), h("span", null, `Drift is not checked. ${problem}`));
  const names = [...new Set(findings.map((finding) => finding.field))];
  redraw(
    $("drift"),
    icon("warning"),
    h(
      "span",
      null,
      h("b", null, "This page no longer fits the spec."),
      ` ${count(names.length, "field")} drifted: ${names.join(", ")}`,
    ),
    button("See the repair…", () => offer(findings)),
  );
}

/** The repair of the text as it is when the answer comes. `from` is that text. */
async function currentRepair() {
  await checkDisk();
  const sent = context();
  const repair = await call("repair", sent);
  return sent.text === state.text ? { ...repair, from: sent.text } : currentRepair();
}

const changesOf = (repair) => repair.diff.filter((line) => /^[+-]/.test(line)).join("\n");

async function offer(findings) {
  let repair = await currentRepair();
  const body = h(".repair", null, describe(repair, findings));
  const apply = async () => {
    await checkDisk();
    if (repair.from !== state.text) {
      const seen = changesOf(repair);
      repair = await currentRepair();
      redraw(body, describe(repair, findings));
      if (changesOf(repair) !== seen) throw new Error("The spec has changed meanwhile, and so has its repair. Look again.");
    }
    const { text, breaks } = repair;
    await replaceText(text);
    const tests = breaks.length ? ` It makes ${count(breaks.length, "saved test")} fail: see Tests.` : "";
    toast(`The repair is applied.${tests} Check the results, then save.`);
  };
  const actions = repair.text === repair.from ? [] : [{ label: "Apply the repair", action: apply }];
  await ask("The site has changed", body, actions, { size: "wide", focusNext: $("text") });
}

function describe({ diff, outcomes, breaks, samples }, findings) {
  const item = (kind, name, what) =>
    h(`li.${kind}`, null, icon(kind === "fine" ? "check" : "warning"), h("b", null, name), h("span", null, what));
  const section = (title, items) => items.length > 0 && [h("h3", null, title), h("ul.findings", null, items)];
  const outcome = ({ field, mended, message }) => {
    const said = `${findings.find((finding) => finding.field === field)?.message}; `;
    return mended
      ? item("fine", field, message)
      : item("error", field, `is left as it is: ${message.replace(said, "")}`);
  };
  const diffLine = (line) => h("div", { class: { "+": "added", "-": "removed" }[line[0]] }, line);
  return [
    section(
      "Against the saved pages",
      findings.map(({ field, message }) => item("warning", field, message)),
    ),
    section(`The repair, from ${count(samples, "open page")}`, outcomes.map(outcome)),
    diff.length > 0 && h("pre.code.diff", null, diff.map(diffLine)),
    section(
      "Saved tests that fail after the repair",
      breaks.map(({ name, problems }) => item("warning", name, problems[0])),
    ),
    breaks.length > 0 && h("small", null, "They hold the site as it was. Save a new page as a test, and delete them under Tests."),
  ];
}
