// Starts the studio, and holds what belongs to no one pane: the views and the splitters.

import { startDisk } from "./disk.js";
import { $, guarded } from "./dom.js";
import { startDrift } from "./drift.js";
import { startEditor } from "./editor.js";
import { startElement } from "./element.js";
import { startFields } from "./fields.js";
import { startFiles } from "./files.js";
import { startJobs } from "./jobs.js";
import { startKeys } from "./keys.js";
import { startOpener } from "./opener.js";
import { startPage } from "./page.js";
import { startPicker } from "./picker.js";
import { startResults } from "./results.js";
import { restore } from "./session.js";
import { emit } from "./store.js";
import { startTests } from "./tests.js";
import { startTree } from "./tree.js";

function showView() {
  const view = location.hash.startsWith("#jobs") ? "jobs" : "workbench";
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== view;
  for (const link of document.querySelectorAll("#top nav a"))
    link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  $("files").hidden = view !== "workbench";
  emit("view");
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
    startTests,
    startKeys,
  ];
  parts.forEach((start) => start());
  document.querySelectorAll(".split").forEach(drag);
  addEventListener("hashchange", showView);
  emit("tree");
  await restore();
  await startDisk();
  startJobs();
  showView();
  document.body.dataset.ready = "";
})();
