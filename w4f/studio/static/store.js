// The workbench's state. The spec's text is the single truth: all else that is shown is worked out from it.

import { call } from "./api.js";
import { debounced, toast } from "./dom.js";
import { TYPING_PAUSE } from "./typing.js";

const COLORS = ["#2563eb", "#d97706", "#059669", "#db2777", "#7c3aed", "#0891b2", "#65a30d", "#c2410c"];

export const state = {
  name: null, // The spec's file, and what it held when it was last seen. Both are null for a file that is gone.
  savedText: "",
  savedVersion: null,
  text: "",
  // The version of the file that the text grew from, and so may replace. All steps of the history since the file was
  // last read share this object, so that a save moves them on together.
  base: { version: null },
  kinds: [], // Those of the last text that compiled.
  tests: [],
  marks: {}, // For each field, the nodes that the user has wanted or rejected.
  drawings: {}, // For each shape of a pattern, the element that it was drawn from and the roles of its nodes.
  parts: null, // The regexes on offer for the part of a text that was last selected.
  pages: [],
  page: null,
  kind: null,
  selected: null, // The names that lead to a field.
  row: null, // A position in the page's NSL.
  outline: { broken: false, diagnostics: [], kinds: [], rules: [] },
  shown: { fields: [], tables: [] },
  tree: null,
  hovered: null,
  pinned: null,
  folder: { specs: [], pages: [], formats: [] },
};

const events = new EventTarget();
export const emit = (topic, detail) => events.dispatchEvent(new CustomEvent(topic, { detail }));
export function on(topics, listener) {
  for (const topic of topics.split(" ")) events.addEventListener(topic, (event) => listener(event.detail));
}

export const currentPage = () => state.pages.find((page) => page.id === state.page);
export const keyOf = (names) => [state.shown.kind, ...names].join(".");
export const fieldAt = (names) => names && state.shown.fields.find((field) => keyOf(field.names) === keyOf(names));
export const selectedField = () => fieldAt(state.selected);
/** Whether the page in view is JSON or XML, which is shown as a tree alone. */
export const isDataPage = () => Boolean(state.tree) && state.tree.format !== "html";
export const isDirty = () => state.text !== state.savedText;

export function colorOf(field) {
  const values = state.shown.fields.filter((each) => each.shape === "value");
  return field.shape === "value" ? COLORS[values.indexOf(field) % COLORS.length] : "#64748b";
}

/** What the server needs to know of the workbench for any call. */
export function context(more) {
  const pages = state.pages.filter((page) => page.kind === state.kind).map((page) => page.id);
  return {
    name: state.name,
    text: state.text,
    page: state.page,
    kind: state.kind,
    kinds: state.kinds,
    pages,
    tree: state.tree?.key,
    ...more,
  };
}

let selections = 0; // How often the user has selected a field.

export function selectField(names) {
  selections++;
  Object.assign(state, { selected: names, row: null });
  emit("selection");
}

export function hover(node, origin) {
  if (node === state.hovered) return;
  state.hovered = node;
  emit("hover", origin);
}

// Showing

let latest = 0;

export async function refresh() {
  const mine = ++latest;
  try {
    const answer = await call("show", context());
    if (mine === latest) await show(answer);
  } catch (error) {
    if (mine !== latest) return;
    emit("unchecked");
    if (error.status !== 404 || !(await dropClosedPages())) throw error;
  }
}

/** The server keeps only so many pages. Gives whether any were gone. */
async function dropClosedPages() {
  await loadFolder();
  const closed = state.pages.filter((page) => !state.folder.open.includes(page.id));
  if (!closed.length) return false;
  state.pages = state.pages.filter((page) => !closed.includes(page));
  toast(`No longer open: ${closed.map((page) => page.title).join(", ")}.`, "error");
  await turnTo(currentPage() ?? state.pages[0]);
  return true;
}

/** Pages and marks follow a kind that is renamed. Pages whose kind is gone wait in the first kind for its return. */
function followKinds(kinds, renamed) {
  for (const [key, marks] of Object.entries(state.marks)) {
    const [kind, ...names] = key.split(".");
    if (renamed.has(kind)) state.marks = { ...state.marks, [[renamed.get(kind), ...names].join(".")]: marks };
  }
  for (const page of state.pages) {
    page.kind = renamed.get(page.kind) ?? page.kind;
    if (kinds.includes(page.lostKind)) Object.assign(page, { kind: page.lostKind, lostKind: null });
    if (kinds.includes(page.kind)) continue;
    if (state.kinds.includes(page.kind)) {
      toast(`The spec has no kind ${page.kind} any more. Its pages are shown as ${kinds[0]}.`);
      page.lostKind ??= page.kind;
    }
    page.kind = kinds[0];
  }
  const wanted = currentPage()?.kind ?? renamed.get(state.kind) ?? state.kind;
  Object.assign(state, { kinds, kind: kinds.includes(wanted) ? wanted : kinds[0] });
}

function show({ outline, shown, tree, renamed }) {
  state.outline = outline;
  if (tree || (!state.page && state.tree)) {
    // Node numbers mean nothing once the spec's options have made another tree.
    if (tree && state.tree && tree.options !== state.tree.options) Object.assign(state, { marks: {}, drawings: {} });
    Object.assign(state, { tree: tree ?? null, hovered: null, pinned: null, row: null });
    const fields = state.shown.fields.map((field) => ({ ...field, hits: [], fill: null }));
    state.shown = { ...state.shown, tables: [], fields };
    emit("tree");
  }
  if (shown?.kind) {
    followKinds(outline.kinds, new Map(renamed));
    if (shown.kind !== state.kind) return refresh();
  }
  if (shown) state.shown = shown;
  emit("shown");
}

const refreshSoon = debounced(refresh, 140);

// Changing, by hand or by click, with one history

const [past, future] = [[], []];
let typedAt = -Infinity;
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

function snapshot() {
  const { text, base, marks, drawings, selected } = state;
  return { text, base, marks, drawings, selected };
}

function change(next, origin, isTyping) {
  if (!isTyping || performance.now() - typedAt > TYPING_PAUSE) past.push(snapshot());
  typedAt = isTyping ? performance.now() : -Infinity;
  future.length = 0;
  latest++;
  Object.assign(state, next);
  emit("text", origin);
}

export function type(text) {
  change({ text }, "editor", true);
  refreshSoon();
}

/** What is typed next is another step to undo, however soon it comes. */
export function endTyping() {
  typedAt = -Infinity;
}

export function replaceText(text, more) {
  change({ text, ...more }, "click");
  return refresh();
}

let queue = Promise.resolve();

/** Edits and saves wait for one another, since each works on the text and the version that the last one gave. */
export const inTurn = (action) => (queue = queue.then(action, action));
export const lastTurn = () => queue;

/** Has the server change the spec. `details` may be a function that gives them. */
export function edit(action, details, { isTyping = false } = {}) {
  const selectionsBefore = selections;
  const run = async () => {
    const sent = context({ action, marks: state.marks, ...(details instanceof Function ? details() : details) });
    const answer = await call("edit", sent);
    if (sent.text !== state.text || sent.page !== state.page) throw new Error("The spec changed meanwhile; try again.");
    const { text, marks, names } = answer;
    const key = [answer.shown?.kind, ...(names ?? [])].join(".");
    const drawings = answer.drawing ? { ...state.drawings, [answer.drawing.shape]: answer.drawing } : state.drawings;
    // A field that the user has selected while the answer was on its way stays selected.
    const isOwn = (field) => String(field.names) === String(state.selected);
    const selected = selections > selectionsBefore && answer.shown?.fields.some(isOwn) ? state.selected : names;
    const next = { text, marks, drawings, selected, row: null };
    if (answer.parts) state.parts = { key, offered: answer.parts };
    if (text === state.text) Object.assign(state, next);
    else change(next, "click", isTyping);
    await show(answer);
    return answer;
  };
  return inTurn(run);
}

/** Waits for the edits that are on their way, since the last of them is the step that is meant. */
async function travel(from, to) {
  await inTurn(() => {
    if (!from.length) return;
    to.push(snapshot());
    Object.assign(state, from.pop());
    endTyping();
    emit("text", "history");
  });
  await refresh();
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

/** Puts another spec on the bench. */
export function begin({ name = null, text = "", version = null }) {
  past.length = future.length = 0;
  Object.assign(state, { name, text, savedText: text, savedVersion: version, base: { version } });
  Object.assign(state, { marks: {}, drawings: {}, selected: null, kind: null, kinds: [], tests: [] });
  for (const page of state.pages) Object.assign(page, { kind: null, lostKind: null });
  state.shown = { fields: [], tables: [] };
  emit("text", "file");
  emit("file");
  return refresh();
}

export function turnTo(page) {
  Object.assign(state, { page: page?.id ?? null, kind: page?.kind ?? state.kind });
  return refresh();
}

export async function loadFolder() {
  state.folder = await call("folder", { pages: state.pages.map((page) => page.id) });
  emit("folder");
}
