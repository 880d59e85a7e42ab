// The workbench's state. The spec's text is the single truth: all else that is shown is worked out from it.

import { call } from "./api.js";
import { debounced } from "./dom.js";

const TYPING_PAUSE = 700;
const COLORS = ["#2563eb", "#d97706", "#059669", "#db2777", "#7c3aed", "#0891b2", "#65a30d", "#c2410c"];

export const state = {
  name: null, // The spec's file, and what it held when it was last read or written.
  version: null,
  savedText: "",
  text: "",
  marks: {}, // For each field, the nodes that the user has wanted or rejected.
  drawings: {}, // For each pattern, its element and the roles of its nodes.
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
    pages,
    tree: state.tree?.key,
    ...more,
  };
}

export function selectField(names) {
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
  const answer = await call("show", context());
  if (mine === latest) show(answer);
}

function show({ outline, shown, tree }) {
  state.outline = outline;
  if (tree || (!state.page && state.tree)) {
    // Node numbers mean nothing once the spec's options have made another tree.
    if (tree && state.tree && tree.options !== state.tree.options) Object.assign(state, { marks: {}, drawings: {} });
    Object.assign(state, { tree: tree ?? null, hovered: null, pinned: null, row: null });
    state.shown = { ...state.shown, tables: [], fields: state.shown.fields.map((field) => ({ ...field, hits: [] })) };
    emit("tree");
  }
  if (shown) {
    state.shown = shown;
    for (const page of state.pages) if (!outline.kinds.includes(page.kind)) page.kind = outline.kinds[0] ?? null;
    state.kind = shown.kind;
  }
  emit("shown");
}

const refreshSoon = debounced(refresh, 140);

// Changing, by hand or by click, with one history

const [past, future] = [[], []];
let typedAt = -Infinity;
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

function snapshot() {
  const { text, marks, drawings, selected, kind } = state;
  return { text, marks, drawings, selected, kind, kinds: new Map(state.pages.map((page) => [page.id, page.kind])) };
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

export function replaceText(text, more) {
  change({ text, ...more }, "click");
  return refresh();
}

let queue = Promise.resolve();

/** Edits and saves wait for one another, since each works on the text and the version that the last one gave. */
export const inTurn = (action) => (queue = queue.then(action, action));

/** Has the server change the spec. */
export function edit(action, details, { isTyping = false } = {}) {
  const run = async () => {
    const sent = context({ action, marks: state.marks, ...details });
    const answer = await call("edit", sent);
    if (sent.text !== state.text || sent.page !== state.page) throw new Error("The spec changed meanwhile; try again.");
    const { text, marks, names } = answer;
    const key = [answer.shown?.kind, ...(names ?? [])].join(".");
    const drawings = answer.drawing ? { ...state.drawings, [key]: answer.drawing } : state.drawings;
    const next = { text, marks, drawings, selected: names, row: null };
    if (answer.parts) state.parts = { key, offered: answer.parts };
    if (text === state.text) Object.assign(state, next);
    else change(next, "click", isTyping);
    for (const page of state.pages)
      if (action === "rename-kind" && page.kind === sent.kind) page.kind = answer.shown.kind;
    show(answer);
    return answer;
  };
  return inTurn(run);
}

function travel(from, to) {
  if (!from.length) return;
  to.push(snapshot());
  const { kinds, kind, ...earlier } = from.pop();
  for (const page of state.pages) page.kind = kinds.get(page.id) ?? page.kind;
  Object.assign(state, earlier, { kind: currentPage()?.kind ?? kind });
  typedAt = -Infinity;
  emit("text", "history");
  return refresh();
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

/** Puts another spec on the bench. */
export function begin({ name = null, text = "", version = null }) {
  past.length = future.length = 0;
  Object.assign(state, { name, text, version, savedText: text, marks: {}, drawings: {}, selected: null, kind: null });
  state.shown = { fields: [], tables: [] };
  emit("text", "file");
  emit("file");
  return refresh();
}

export function turnTo(page) {
  Object.assign(state, { page: page?.id ?? null, kind: page?.kind ?? state.kind });
  return refresh();
}

// A reload of the browser's tab loses nothing but the history.

const KEPT = ["name", "version", "savedText", "text", "marks", "drawings", "pages", "page", "kind"];

function remember() {
  const kept = Object.fromEntries(KEPT.map((key) => [key, state[key]]));
  sessionStorage.setItem(state.folder.path, JSON.stringify(kept));
}

export async function loadFolder() {
  state.folder = await call("folder", { pages: state.pages.map((page) => page.id) });
  emit("folder");
}

export async function restore() {
  await loadFolder();
  Object.assign(state, JSON.parse(sessionStorage.getItem(state.folder.path)));
  if (state.pages.length) await loadFolder();
  state.pages = state.pages.filter((page) => state.folder.open.includes(page.id));
  addEventListener("pagehide", remember);
  on("text file shown", remember); // A tab that the browser discards gets no pagehide.
  emit("text", "file");
  emit("file");
  await turnTo(currentPage() ?? state.pages[0]);
}
