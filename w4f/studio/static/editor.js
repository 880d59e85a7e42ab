// The spec's editor: a transparent text area over its coloured copy.

import { $, count, fill, h, icon, redraw } from "./dom.js";
import { paintLine } from "./highlight.js";
import { endTyping, keyOf, on, selectField, selectedField, state, type } from "./store.js";

let checked = null; // The text that the spans of diagnostics and fields point into.
let lines = [];
let isPassing = false; // Tab has brought the focus here, and no other key has been pressed since.

export function startEditor() {
  const area = $("text");
  area.oninput = () => type(area.value);
  area.onkeydown = indent;
  area.onclick = area.onkeyup = followCaret;
  area.onfocus = area.onblur = endTyping;
  area.addEventListener("pointerdown", () => (isPassing = false));
  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Shift") isPassing = key === "Tab" && (isPassing || target !== area);
  });
  on("unchecked", () => (fill($("verdict"), icon("warning"), "Not checked").className = "warning"));
  on("text", (origin) => {
    if (origin !== "editor") takeText(origin);
    paintAll();
  });
  on("shown", () => ((checked = state.text), paintAll(), drawDiagnostics()));
  on("selection", () => (paintAll(), document.activeElement === area || showLine(".own")));
}

/** Shows a text that came from elsewhere, with the caret after what changed. */
function takeText(origin) {
  const area = $("text");
  const [old, text] = [area.value, state.text];
  let [start, kept] = [0, 0];
  while (start < text.length && old[start] === text[start]) start++;
  while (kept < Math.min(old.length, text.length) - start && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  area.value = text;
  const caret = origin === "file" ? 0 : text.length - kept;
  area.setSelectionRange(caret, caret);
  requestAnimationFrame(() => showLine(`:nth-child(${text.slice(0, caret).split("\n").length})`));
}

function showLine(selector) {
  $("painted").querySelector(`:scope > ${selector}`)?.scrollIntoView({ block: "nearest" });
}

function paintAll() {
  const isCurrent = checked === state.text;
  const faults = isCurrent ? state.outline.diagnostics : [];
  const ranges = faults.map(({ span: [start, end], severity }) => {
    const from = Math.min(start, state.text.trimEnd().length - 1);
    return { span: [from, Math.max(end, from + 1)], className: `fault ${severity}` };
  });
  const own = isCurrent && !state.outline.broken && selectedField()?.span;
  const reusable = new Map(lines);
  let offset = 0;
  lines = state.text.split("\n").map((text, at) => {
    const [start, end] = [offset, offset + text.length];
    offset = end + 1;
    const marked = ranges.filter(({ span }) => span[0] < end && span[1] > start);
    const key = JSON.stringify([text, marked.length && start, marked]);
    const line = reusable.get(key) ?? h("div", null, paintLine(text, "w4f", start, marked));
    reusable.delete(key);
    line.className = faults.find((fault) => fault.line === at + 1)?.severity ?? "";
    line.classList.toggle("own", Boolean(own) && own[0] <= end && own[1] > start);
    return [key, line];
  });
  fill(
    $("painted"),
    lines.map(([, line]) => line),
  );
}

function drawDiagnostics() {
  const { diagnostics, kinds } = state.outline;
  const errors = diagnostics.filter((each) => each.severity === "error").length;
  const [kind, verdict] = errors
    ? ["error", count(errors, "error")]
    : diagnostics.length
      ? ["warning", count(diagnostics.length, "warning")]
      : ["fine", "Compiles"];
  $("verdict").className = kind;
  fill($("verdict"), (kinds.length > 0 || errors > 0) && [icon(kind === "fine" ? "check" : "warning"), verdict]);
  const row = ({ severity, line, message, hint, span }) =>
    h(
      `button.${severity}`,
      {
        type: "button",
        onclick: () => ($("text").focus(), $("text").setSelectionRange(...span), showLine(`:nth-child(${line})`)),
      },
      h("b", null, `Line ${line}`),
      h("span", null, message, hint && h("small", null, hint)),
    );
  redraw($("diagnostics"), diagnostics.map(row));
}

/** The field in which the caret stands lights up. */
function followCaret() {
  if (checked !== state.text || state.outline.broken) return;
  const at = $("text").selectionStart;
  const field = state.shown.fields.findLast(({ span }) => span[0] <= at && at <= span[1]);
  if (field && keyOf(field.names) !== keyOf(state.selected ?? [])) selectField(field.names);
}

/**
 * Tab and Shift-Tab indent, and a new line keeps the indent. Both move on while the focus is only passing through, as
 * does Shift-Tab where there is no indent to take away. Escape always leaves.
 */
function indent(event) {
  const area = event.target;
  if (event.key === "Escape") return $("tree").focus();
  if (event.isComposing || !["Tab", "Enter"].includes(event.key)) return;
  if (event.key === "Tab" && isPassing) return;
  const { value, selectionStart: start, selectionEnd: end } = area;
  const lineStart = start && value.lastIndexOf("\n", start - 1) + 1;
  const before = value.slice(lineStart, start);
  if (event.key === "Enter") {
    area.setRangeText(`\n${before.match(/^\s*/)[0]}${/[{(<]\s*$/.test(before) ? "  " : ""}`, start, end, "end");
  } else if (start === end && !event.shiftKey) {
    area.setRangeText("  ", start, end, "end");
  } else {
    const block = value.slice(lineStart, end);
    const moved = event.shiftKey ? block.replace(/^ {1,2}/gm, "") : block.replace(/^(?=.)/gm, "  ");
    if (moved === block) return;
    area.setRangeText(moved, lineStart, end, start === end ? "end" : "select");
  }
  event.preventDefault();
  type(area.value);
  showLine(`:nth-child(${area.value.slice(0, area.selectionEnd).split("\n").length})`);
}
