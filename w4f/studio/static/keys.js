// The keys that work anywhere: Escape, save, undo and redo.

import { $, guarded } from "./dom.js";
import { save } from "./files.js";
import { close } from "./picker.js";
import { lastTurn, on, redo, selectField, undo } from "./store.js";
import { hasTyping, isTextBox, recordTyping, stepTyping } from "./typing.js";

const isOnWorkbench = () => !$("workbench").hidden && !document.querySelector("dialog, .menu");
const hasOwnHistory = (element) => isTextBox(element) && element !== $("text");

export function startKeys() {
  document.addEventListener("keydown", onKey);
  on("key", onKey);
  document.addEventListener("beforeinput", (event) => {
    // These two come from the browser's own menus.
    const direction = { historyUndo: "undo", historyRedo: "redo" }[event.inputType];
    if (direction) {
      event.preventDefault();
      guarded(step)(direction);
    } else if (hasOwnHistory(event.target)) recordTyping(event);
  });
}

function onKey(event) {
  if (event.key === "Escape" && isOnWorkbench()) return $("picker").hidden ? selectField(null) : close();
  if (event.altKey || !(event.ctrlKey || event.metaKey)) return;
  const action = {
    s: enterAndSave,
    y: () => step("redo"),
    z: () => step(event.shiftKey ? "redo" : "undo"),
  }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  guarded(action)();
}

/** Undoes or redoes in the box that has the focus, and else in the spec. */
function step(direction) {
  const focused = document.activeElement;
  if (hasOwnHistory(focused)) {
    // A box of the side panel shows a part of the spec, so what was entered there is a step of the spec.
    if (stepTyping(focused, direction) || !focused.closest("#fields")) return;
  }
  if (isOnWorkbench()) return direction === "undo" ? undo() : redo();
}

/** A name that is still being typed is entered first. If it is refused, nothing is saved. */
async function enterAndSave() {
  if (!isOnWorkbench()) return;
  const [focused, before] = [document.activeElement, lastTurn()];
  if (hasTyping(focused) && focused.closest("#fields, #picker")) {
    focused.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  }
  try {
    if (lastTurn() !== before) await lastTurn();
  } catch (error) {
    throw new Error(`Not saved. ${error.message}`);
  }
  await save();
}
