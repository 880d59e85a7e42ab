// A reload of the browser's tab loses nothing but the history.

import { call } from "./api.js";
import { currentPage, emit, loadFolder, on, state, turnTo } from "./store.js";

const KEPT = ["name", "savedText", "savedVersion", "text", "base", "marks", "drawings", "pages", "page", "kind", "kinds"];

/** `isLeft` says that no tab uses these pages any more. A tab that is duplicated hands on a state that is not left. */
function remember(isLeft) {
  const kept = Object.fromEntries(KEPT.map((key) => [key, state[key]]));
  sessionStorage.setItem(state.folder.path, JSON.stringify({ ...kept, isLeft }));
}

/** Gives this tab pages of its own, which another cannot close or parse with other options. */
async function copyPages() {
  const { copies } = await call("copy", { pages: state.pages.map((page) => page.id) });
  const own = (id) => copies[id] ?? id;
  for (const page of state.pages) page.id = own(page.id);
  for (const mark of Object.values(state.marks).flat()) mark[0] = own(mark[0]);
  for (const drawing of Object.values(state.drawings)) drawing.page = own(drawing.page);
  state.page = own(state.page);
}

export async function restore() {
  await loadFolder();
  const { isLeft, ...kept } = JSON.parse(sessionStorage.getItem(state.folder.path)) ?? {};
  Object.assign(state, kept);
  if (state.pages.length) {
    if (!isLeft) await copyPages();
    await loadFolder();
  }
  state.pages = state.pages.filter((page) => state.folder.open.includes(page.id));
  addEventListener("pagehide", () => remember(true));
  on("text file shown", () => remember(false)); // A tab that the browser discards gets no pagehide.
  emit("text", "file");
  emit("file");
  await turnTo(currentPage() ?? state.pages[0]);
}
