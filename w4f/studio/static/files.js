// The spec as a file: open, save, rename, download its package.

import { call, download } from "./api.js";
import { checkDisk, takeFromDisk } from "./disk.js";
import { $, ask, button, guarded, h, icon, labelled, menu, redraw, toast } from "./dom.js";
import { settleGaps } from "./gaps.js";
import { editJob } from "./jobform.js";
import { closePages, open } from "./opener.js";
import {
  begin,
  canRedo,
  canUndo,
  context,
  emit,
  endTyping,
  inTurn,
  isDirty,
  loadFolder,
  on,
  redo,
  state,
  undo,
} from "./store.js";
import { failing, saveTest, showTests } from "./tests.js";

const DEFAULT_NAME = "my_site";

export function startFiles() {
  on("text file shown tests", draw);
  on("open-spec", guarded(openSpec));
  on("open-failed", guarded(openFailed));
  addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());
}

let drawn;

function draw() {
  const isReady = state.outline.kinds.length > 0;
  const [all, failed] = [state.tests.length, failing(state.tests).length];
  const facts = JSON.stringify([state.name, isDirty(), canUndo(), canRedo(), isReady, Boolean(state.page), all, failed]);
  if (facts === drawn) return;
  drawn = facts;
  const chooser = button(state.name ?? "Untitled spec", offerSpecs, {
    icon: "file",
    class: "quiet spec-name",
    title: "Specs",
  });
  chooser.append(isDirty() ? h("span.unsaved", { title: "Not saved" }) : "", icon("down"));
  const tests = button("Tests", showTests, { ariaLabel: "Tests", disabled: !state.name });
  if (all) tests.append(failed ? h("span.pill.bad", null, `${failed} failing`) : h("span.pill", null, all));
  document.title = `${isDirty() ? "• " : ""}${state.name ?? "Untitled spec"} – W4F studio`;
  redraw(
    $("files"),
    chooser,
    button("", undo, { icon: "undo", title: "Undo", class: "quiet", disabled: !canUndo() }),
    button("", redo, { icon: "redo", title: "Redo", class: "quiet", disabled: !canRedo() }),
    button("Save", save, { disabled: !isDirty() }),
    h("span.grow"),
    button("Save page as test", savePage, { icon: "flask", disabled: !isReady || !state.page }),
    tests,
    button("Python package", downloadPackage, { icon: "download", disabled: !isReady }),
    button("Crawl…", crawl, { icon: "play", class: "primary", disabled: !isReady }),
  );
}

async function offerSpecs({ currentTarget }) {
  await loadFolder();
  const specs = state.folder.specs.map((name) => ({ label: name, icon: "file", action: () => openSpec(name) }));
  menu(currentTarget, [
    { label: "New spec", icon: "plus", action: () => openSpec(null) },
    { label: "Save as…", icon: "edit", action: () => inTurn(saveAs) },
    state.name && { label: "Rename…", icon: "edit", action: () => rename() },
    specs.length && state.folder.name,
    ...specs,
  ]);
}

async function openSpec(name) {
  const actions = [
    { label: "Discard", class: "danger" },
    { label: "Save", action: save },
  ];
  const question = h("p", null, `${state.name ?? "This spec"} has changes that are not saved.`);
  if (isDirty() && !(await ask("Save the changes?", question, actions))) return;
  const spec = name ? await call("read", { name }) : {};
  const wasBlank = !state.text.trim();
  await begin({ name, ...spec });
  if (!wasBlank) await closePages(state.pages);
}

/** Shows a page that failed in a crawl, beside the spec as it is now. A job knows its spec by the file's name only. */
async function openFailed({ spec, source }) {
  await loadFolder();
  const name = [state.name, ...state.folder.specs].find((each) => each?.split("/").at(-1) === spec);
  if (!name) throw new Error(`${spec} is not in this folder.`);
  if (name !== state.name) await openSpec(name);
  if (name !== state.name) return;
  location.hash = "#workbench";
  await open(source);
}

/** Under another name, the spec takes a copy of its saved tests along. */
async function write(name, version) {
  const { text, base } = state;
  endTyping();
  const saved = await call("save", { name, text, version, from: state.name });
  base.version = saved.version;
  Object.assign(state, { name: saved.name, savedText: text, savedVersion: saved.version });
  emit("file");
  emit("tests-changed");
  toast(`Saved ${saved.name}.`);
  await loadFolder();
}

/** Gives whether the spec is now on disk. */
export const save = () => inTurn(saveNow);

async function saveNow() {
  if (!state.name) return saveAs();
  try {
    await write(state.name, state.base.version);
    return true;
  } catch (error) {
    if (error.status !== 409) throw error;
    return settleConflict(error.message);
  }
}

async function settleConflict(title) {
  const { name } = state;
  const read = () => call("read", { name });
  const { version } = await read(); // Overwrite replaces this one, and none that is written while the user thinks.
  const text =
    "Keep your version under another name, write it over the one on disk, or load that one: Undo then brings yours back.";
  const choice = await ask(title, h("p", null, text), [
    { label: "Overwrite", class: "danger", action: () => write(name, version).then(() => "saved") },
    { label: "Load from disk", action: async () => takeFromDisk(await read()).then(() => "loaded") },
    { label: "Save as…", action: () => "copy" },
  ]);
  return choice === "copy" ? saveAs() : choice === "saved";
}

const stemOf = (name) => name.replace(/\.w4f$/i, "");

function freeName() {
  const stem = state.name ? stemOf(state.name) : (state.pages[0]?.specName ?? DEFAULT_NAME);
  const taken = [state.name, ...state.folder.specs];
  let name = stem;
  for (let number = 2; taken.includes(`${name}.w4f`); number++) name = `${stem}-${number}`;
  return name;
}

/** Asks for a spec's name, and gives whether `action` took it. */
async function askName({ title, value, hint, label }, action) {
  const name = h("input", { value, required: true, pattern: ".*\\S.*" });
  const take = () => action(`${stemOf(name.value.trim())}.w4f`);
  return Boolean(await ask(title, labelled("Name", name, hint), [{ label, action: take }]));
}

function saveAs() {
  const hint = `It is saved as a .w4f file in ${state.folder.path}.`;
  return askName({ title: "Save the spec", value: freeName(), hint, label: "Save" }, (name) => write(name, null));
}

function rename(hint = "Its saved tests move with it.") {
  const move = async (to) => {
    const { name } = await call("rename", { name: state.name, to });
    state.name = name;
    emit("file");
    toast(`Renamed to ${name}.`);
    await loadFolder();
  };
  return inTurn(() => askName({ title: "Rename the spec", value: stemOf(state.name), hint, label: "Rename" }, move));
}

/** Saves if need be, and gives whether the file now holds the editor's text. */
async function isSaved() {
  await checkDisk();
  return inTurn(() => (state.name && !isDirty()) || saveNow());
}

async function savePage() {
  if (await isSaved()) await saveTest();
}

async function downloadPackage() {
  if (!(await isSaved())) return;
  try {
    await download("package", context());
  } catch (error) {
    const isBadName = error.status === 422;
    if (!isBadName) throw error;
    if (await rename(error.message)) await downloadPackage();
  }
}

async function crawl() {
  if ((await settleGaps("Crawl anyway")) && (await isSaved())) await editJob(null, state.name);
}
