// Starts the studio, and holds what belongs to no one pane: the views, the keys and the splitters.

import { $, guarded } from "./dom.js";
import { startDrift } from "./drift.js";
import { startEditor } from "./editor.js";
import { startElement } from "./element.js";
import { startFields } from "./fields.js";
import { save, startFiles } from "./files.js";
import { startJobs } from "./jobs.js";
import { startOpener } from "./opener.js";
import { startPage } from "./page.js";
import { close, startPicker } from "./picker.js";
import { startResults } from "./results.js";
import { emit, on, redo, restore, selectField, undo } from "./store.js";
import { startTree } from "./tree.js";

function showView() {
  const view = location.hash.startsWith("#jobs") ? "jobs" : "workbench";
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== view;
  for (const link of document.querySelectorAll("#top nav a"))
    link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  $("files").hidden = view !== "workbench";
  emit("view");
}

function onKey(event) {
  if ($("workbench").hidden || document.querySelector("dialog, .menu")) return;
  if (event.key === "Escape") return $("picker").hidden ? selectField(null) : close();
  if (!event.ctrlKey && !event.metaKey) return;
  const history = event.target.localName === "input" ? {} : { z: event.shiftKey ? redo : undo, y: redo };
  const action = { s: save, ...history }[event.key.toLowerCase()];
  if (action) event.preventDefault();
  if (action) guarded(action)();
}

function drag(split) {
  split.onpointerdown = (event) => {
    const [side, axis] = split.matches(".rows") ? ["offsetHeight", "clientY"] : ["offsetWidth", "clientX"];
    const pane = $(split.dataset.of);
    const [size, sign] = [pane[side], pane === split.previousElementSibling ? 1 : -1];
    const most = split.parentElement[side] * 0.7;
    split.setPointerCapture(event.pointerId);
    split.onpointermove = (moved) => {
      const wanted = size + sign * (moved[axis] - event[axis]);
      $("workbench").style.setProperty(split.dataset.size, `${Math.max(120, Math.min(most, wanted))}px`);
    };
    split.onlostpointercapture = () => (split.onpointermove = null);
    event.preventDefault();
  };
}

await guarded(async () => {
  await startPage();
  const parts = [
    startTree,
    startElement,
    startEditor,
    startResults,
    startFields,
    startPicker,
    startOpener,
    startFiles,
    startDrift,
  ];
  parts.forEach((start) => start());
  document.querySelectorAll(".split").forEach(drag);
  document.addEventListener("keydown", onKey);
  on("key", onKey);
  addEventListener("hashchange", showView);
  emit("tree");
  await restore();
  startJobs();
  showView();
  document.body.dataset.ready = "";
})();
