// What has been typed into each text box, for its undo. The browser keeps one history for all boxes of a page, so its
// own Ctrl-Z reaches into boxes that do not have the focus.

/** Keys that follow each other within this many milliseconds are one step to undo. */
export const TYPING_PAUSE = 700;

const histories = new WeakMap();

export const isTextBox = (element) => element.matches("textarea, input:not([type=checkbox], [type=radio])");
export const hasTyping = (box) => histories.get(box)?.past.length > 0;
export const forgetTyping = (box) => histories.delete(box);

/** Takes a `beforeinput` event. */
export function recordTyping({ target: box, timeStamp }) {
  if (!histories.has(box)) histories.set(box, { past: [], future: [], typedAt: -Infinity });
  const history = histories.get(box);
  if (timeStamp - history.typedAt > TYPING_PAUSE) history.past.push(box.value);
  history.typedAt = timeStamp;
  history.future = [];
}

/** `direction` is "undo" or "redo". Gives whether the box had such a step. */
export function stepTyping(box, direction) {
  const history = histories.get(box);
  if (!history) return false;
  const [from, to] = direction === "undo" ? [history.past, history.future] : [history.future, history.past];
  if (!from.length) return false;
  to.push(box.value);
  box.value = from.pop();
  history.typedAt = -Infinity;
  box.dispatchEvent(new Event("input"));
  return true;
}

/** Hands a box's caret, and what was typed but not yet entered, to the box that is drawn in its place. */
export function carryTyping(old, box) {
  if (hasTyping(old) && box.value !== old.value) {
    box.value = old.value;
    histories.set(box, histories.get(old));
  }
  box.setSelectionRange(old.selectionStart, old.selectionEnd);
}
