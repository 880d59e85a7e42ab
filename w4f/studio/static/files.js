// The spec as a file: open, save, keep a page as its test, download its package.

import { call, download } from "./api.js";
import { $, ask, button, checkbox, guarded, h, icon, labelled, menu, redraw, toast } from "./dom.js";
import { editJob } from "./jobform.js";
import { closePages, open } from "./opener.js";
import {
  begin,
  canRedo,
  canUndo,
  context,
  currentPage,
  emit,
  inTurn,
  isDirty,
  loadFolder,
  on,
  redo,
  replaceText,
  state,
  undo,
} from "./store.js";

export function startFiles() {
  on("text file shown", draw);
  on("open-spec", guarded(openSpec));
  on("open-failed", guarded(openFailed));
  addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());
  addEventListener("focus", guarded(followDisk));
}

let drawn;

function draw() {
  const isReady = state.outline.kinds.length > 0;
  const facts = JSON.stringify([state.name, isDirty(), canUndo(), canRedo(), isReady, Boolean(state.page)]);
  if (facts === drawn) return;
  drawn = facts;
  const chooser = button(state.name ?? "Untitled spec", offerSpecs, {
    icon: "file",
    class: "quiet spec-name",
    title: "Specs",
  });
  chooser.append(isDirty() ? h("span.unsaved", { title: "Not saved" }) : "", icon("down"));
  document.title = `${isDirty() ? "• " : ""}${state.name ?? "Untitled spec"} – W4F studio`;
  redraw(
    $("files"),
    chooser,
    button("", undo, { icon: "undo", title: "Undo", class: "quiet", disabled: !canUndo() }),
    button("", redo, { icon: "redo", title: "Redo", class: "quiet", disabled: !canRedo() }),
    button("Save", save, { disabled: !isDirty() }),
    h("span.grow"),
    button("Save page as test", saveTest, { icon: "flask", disabled: !isReady || !state.page }),
    button("Python package", downloadPackage, { icon: "download", disabled: !isReady }),
    button("Crawl…", crawl, { icon: "play", class: "primary", disabled: !isReady }),
  );
}

async function offerSpecs({ currentTarget }) {
  await loadFolder();
  const specs = state.folder.specs.map((name) => ({ label: name, icon: "file", action: () => openSpec(name) }));
  menu(currentTarget, [
    { label: "New spec", icon: "plus", action: () => openSpec(null) },
    { label: "Save as…", icon: "edit", action: saveAs },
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
async function openFailed({ spec, url, kind }) {
  await loadFolder();
  const name = [state.name, ...state.folder.specs].find((each) => each?.split("/").at(-1) === spec);
  if (!name) throw new Error(`${spec} is not in this folder.`);
  if (name !== state.name) await openSpec(name);
  if (name !== state.name) return;
  location.hash = "#workbench";
  await open({ url, kind });
}

async function write(name, version) {
  const { text } = state;
  const saved = await call("save", { name, text, version });
  Object.assign(state, { name: saved.name, version: saved.version, savedText: text });
  emit("file");
  toast(`Saved ${saved.name}.`);
  await loadFolder();
}

/** Gives whether the spec is now on disk. */
export const save = () => inTurn(saveNow);

async function saveNow() {
  if (!state.name) return saveAs();
  try {
    await write(state.name, state.version);
    return true;
  } catch (error) {
    if (error.status !== 409) throw error;
    const text =
      "The studio never writes over it. Keep your version under another name, or load the one on disk: Undo then brings yours back.";
    const choice = await ask(error.message, h("p", null, text), [
      { label: "Load from disk", action: () => "load" },
      { label: "Save as…", action: () => "copy" },
    ]);
    if (choice === "load") await reload();
    return choice === "copy" && saveAs();
  }
}

async function saveAs() {
  const host = URL.parse(state.pages[0]?.url ?? "")?.hostname.match(/([a-z][\w-]*)\.[a-z.]+$/)?.[1];
  const name = h("input", { value: state.name?.replace(/\.w4f$/i, "-2") ?? host ?? "site", required: true });
  const action = () => write(name.value.trim().replace(/(\.w4f)?$/i, ".w4f"), null);
  const hint = `It is saved as a .w4f file in ${state.folder.path}.`;
  return Boolean(await ask("Save the spec", labelled("Name", name, hint), [{ label: "Save", action }]));
}

async function reload() {
  const { text, version } = await call("read", { name: state.name });
  await replaceText(text, { version, savedText: text });
}

/** A spec that another program has changed is read again, if that loses nothing. */
async function followDisk() {
  if (!state.name || isDirty()) return;
  const { name, version } = state;
  const disk = await call("read", { name }).catch(() => null);
  if (!disk || disk.version === version || version !== state.version || isDirty()) return;
  await replaceText(disk.text, { version: disk.version, savedText: disk.text });
  toast(`${name} changed on disk, and was read again.`);
}

const isSaved = () => inTurn(() => (state.name && !isDirty()) || saveNow());

async function saveTest() {
  if (!(await isSaved())) return;
  const words = currentPage()
    .title.toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ["page"];
  const name = h("input", { value: words.slice(0, 4).join("-"), required: true });
  const replace = Object.assign(checkbox("Replace the saved page of this name", false), { hidden: true });
  const action = async () => {
    const sent = context({ as: name.value.trim(), replace: replace.control.checked });
    const { file } = await call("test", sent).catch((error) => {
      if (error.status === 409) replace.hidden = false;
      throw error;
    });
    toast(`Saved ${file} with its result.`);
    await loadFolder();
  };
  const hint =
    "The page is kept with its present result. w4fc test checks the spec against it, and drift and repair go by it.";
  await ask("Save this page as a test", [labelled("Name", name, hint), replace], [{ label: "Save test", action }]);
}

async function downloadPackage() {
  if (await isSaved()) await download("package", context());
}

async function crawl() {
  if (await isSaved()) await editJob(null, state.name);
}
