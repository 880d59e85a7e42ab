// Follows the spec's file, which other programs may change or delete at any time.

import { call } from "./api.js";
import { $, fill, icon, toast } from "./dom.js";
import { emit, isDirty, lastTurn, on, replaceText, state } from "./store.js";

/** Milliseconds between looks at the file: an editor beside the browser saves without the tab losing the focus. */
const INTERVAL = 2000;

let problem = null;

export async function startDisk() {
  on("text file", draw);
  addEventListener("focus", look);
  setInterval(() => document.hidden || look(), INTERVAL);
  await look();
}

/** What goes wrong here stands above the editor, and is not said again at each look. */
async function look() {
  problem = await checkDisk().then(
    () => null,
    (error) => error.message,
  );
  draw();
}

/** Notes what the file holds now, and reads it into the editor if that loses nothing. */
export async function checkDisk() {
  const turn = lastTurn();
  await Promise.allSettled([turn]);
  const { name, base } = state;
  if (!name) return;
  const disk = await call("read", { name }).catch((error) => {
    if (error.status === 404) return { text: null, version: null };
    throw error;
  });
  const isOutdated = turn !== lastTurn() || base !== state.base;
  if (isOutdated || disk.version === state.savedVersion) return;
  if (disk.text !== null && disk.text !== state.text && !isDirty()) {
    toast(`${name} changed on disk, and was read again.`);
    return takeFromDisk(disk);
  }
  Object.assign(state, { savedText: disk.text, savedVersion: disk.version });
  if (!isDirty()) base.version = disk.version;
  emit("file");
}

/** One step of the history. The texts before it keep their own base, so that saving one of them is a conflict. */
export function takeFromDisk({ text, version }) {
  return replaceText(text, { base: { version }, savedText: text, savedVersion: version });
}

function warning() {
  const { name, savedText, savedVersion, base } = state;
  if (!name) return null;
  if (problem) return `${name} cannot be checked. ${problem}`;
  if (savedText === null) return `${name} was deleted or moved. Save writes it again.`;
  if (savedVersion !== base.version && isDirty()) return `Another program has changed ${name}. Save asks what to keep.`;
  return null;
}

function draw() {
  const text = warning() ?? "";
  if (text === $("disk").textContent) return;
  fill($("disk"), icon("warning"), text).hidden = !text;
}
