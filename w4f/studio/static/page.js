// The page view: pointing, clicking and selecting in the frame, and the boxes that are drawn over it.

import { $, fill, h } from "./dom.js";
import { build, rectOf } from "./frame.js";
import { Layers, hideOverlay } from "./layers.js";
import { around, meant, parentOf, partOf, tagOf } from "./nodes.js";
import { colorOf, emit, hover, isDataPage, keyOf, on, selectedField, state } from "./store.js";

const DESKTOP_WIDTH = 1000;
const MAX_BOXES = 1500;

export const view = { styled: true, fitted: true };
let nodes = [];
let numbers = new Map();
let scale = 1;
let picked = null;
let drawing = 0;

const frameDocument = () => $("frame").contentDocument;

export async function startPage() {
  const frame = $("frame");
  if (!frame.contentDocument?.URL.endsWith("/frame") || frame.contentDocument.readyState !== "complete") {
    await new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
  }
  listen(frameDocument());
  new ResizeObserver(resize).observe($("stage"));
  on("tree", rebuild);
  on("shown selection hover", drawSoon);
  on("picked", (what) => {
    if (picked?.range && !what) frameDocument().getSelection().removeAllRanges();
    picked = what;
    drawSoon();
  });
}

export function rebuild() {
  const isShown = state.tree && !isDataPage();
  nodes = isShown ? build(frameDocument(), state.tree, view.styled) : [];
  numbers = new Map(nodes.map((node, number) => [node, number]));
  $("scaled").hidden = !isShown;
  $("frame").contentWindow.scrollTo(0, 0);
  resize();
}

export function resize() {
  const { clientWidth, clientHeight } = $("stage");
  if (!clientWidth) return;
  scale = view.fitted ? Math.min(1, Math.max(0.5, clientWidth / DESKTOP_WIDTH)) : 1;
  const { style } = $("scaled");
  Object.assign(style, { width: `${clientWidth / scale}px`, height: `${clientHeight / scale}px` });
  style.setProperty("--scale", scale);
  drawSoon();
}

function listen(page) {
  const every = (types, listener) => types.split(" ").forEach((type) => page.addEventListener(type, listener, true));
  every("click auxclick submit dragstart drop beforeinput", (event) => event.preventDefault());
  every("mousedown", (event) => /^(select|input|textarea)$/.test(event.target.localName) && event.preventDefault());
  every("pointermove", (event) => hover(event.buttons ? null : layersAt(event).node, "page"));
  every("scroll load error transitionend", drawSoon);
  every("dragover", (event) => event.preventDefault());
  every("drop", (event) => emit("files", [...event.dataTransfer.files]));
  every("keydown", (event) => emit("key", event));
  every("pointerup", (event) => {
    const layers = layersAt(event);
    const node = event.button === 0 ? layers.node : null;
    const { clientX, clientY, target } = event;
    const isBar = target === page.documentElement && (clientX >= target.clientWidth || clientY >= target.clientHeight);
    if (node === null || isBar) return;
    const { others, overlays } = layers;
    // The selection is settled only after the event.
    setTimeout(() => emit("pick", { node, ...selection(node), layers: [node, ...others], overlays }));
  });
  $("frame").addEventListener("pointerleave", () => hover(null));
}

const layersAt = ({ clientX, clientY }) => new Layers(frameDocument(), nodes, numbers, clientX, clientY);

export function hideOverlays(overlays) {
  for (const node of overlays) hideOverlay(nodes[node], nodes[0]);
}

/** The selected text, if the pointer was let go on it. */
function selection(pointed) {
  const selected = frameDocument().getSelection();
  if (!selected.toString().trim()) return null;
  const range = selected.getRangeAt(0).cloneRange();
  const common = numbers.get(range.commonAncestorContainer);
  if (common === undefined || !(around(pointed).includes(common) || around(common).includes(pointed))) return null;
  // A triple click ends at the start of the next block, and means the whole element.
  if (range.endOffset === 0 && range.endContainer.nodeType !== Node.TEXT_NODE) return null;
  const node = tagOf(common) === "pcdata" ? meant(common) : common;
  return { node, part: partOf(node, range, nodes), range };
}

/** Scrolls the page to a node, if that is out of sight. */
export function reveal(node) {
  if (isDataPage()) return emit("reveal", node);
  const { top, height, left, width } = rectOf(nodes[node]);
  const { innerHeight, innerWidth } = $("frame").contentWindow;
  if (!height || (top >= 0 && top + Math.min(height, 80) <= innerHeight && left + Math.min(width, 80) <= innerWidth))
    return;
  const element = nodes[tagOf(node) === "pcdata" ? parentOf(node) : node];
  Element.prototype.scrollIntoView.call(element, { block: height > innerHeight ? "start" : "center" });
}

/** A node's place in the studio's own window. */
export function placeOf(node) {
  if (isDataPage()) {
    const row = $("tree").querySelector(`[data-node="${node}"] :is(.tag, .text)`) ?? $("tree");
    return row.getBoundingClientRect();
  }
  const [rect, stage] = [rectOf(nodes[node]), $("stage").getBoundingClientRect()];
  const within = (y) => Math.min(stage.bottom, Math.max(stage.top, stage.top + y * scale));
  return { left: stage.left + Math.max(0, rect.left * scale), top: within(rect.top), bottom: within(rect.bottom) };
}

function drawSoon() {
  drawing ||= requestAnimationFrame(() => {
    drawing = 0;
    fill($("boxes"), nodes.length ? boxes() : []);
  });
}

function boxes() {
  const { innerHeight } = $("frame").contentWindow;
  const drawn = [];
  const add = (node, kind, { color, label, name, rect = rectOf(nodes[node]) } = {}) => {
    if (!rect.width || rect.bottom < 0 || rect.top > innerHeight) return;
    const px = Object.fromEntries(["left", "top", "width", "height"].map((side) => [side, `${rect[side]}px`]));
    const properties = { class: kind, style: { ...px, "--color": color ?? "" }, "data-node": node, "data-field": name };
    drawn.push(h(".box", properties, label && h("span", { class: rect.top < 20 ? "inside" : "" }, label)));
  };
  const selected = selectedField();
  const inRow = (position) => state.row?.every((at, depth) => position[depth] === at);
  const seen = new Set(); // A node that several fields read has the colour of one.
  for (const field of selected ? [selected, ...state.shown.fields] : state.shown.fields) {
    const name = field.names.at(-1);
    for (const [node, position] of field.hits) {
      const kind = `lit ${field.shape} ${inRow(position) ? "chosen" : field === selected ? "selected" : ""}`;
      const isNew = !seen.has(`${node} ${field.shape}`) || (inRow(position) && field !== selected);
      if (isNew && drawn.length < MAX_BOXES) add(node, kind, { color: colorOf(field), name });
      seen.add(`${node} ${field.shape}`);
    }
  }
  for (const [page, node, isWanted] of (selected && state.marks[keyOf(selected.names)]) || []) {
    if (!isWanted && page === state.page) add(node, "rejected", { label: "rejected" });
  }
  for (const node of selected?.fill?.lacking.slice(0, MAX_BOXES) ?? []) {
    add(node, "lacking", { label: `no ${selected.names.at(-1)}` });
  }
  if (state.hovered !== null) add(state.hovered, "hovered");
  if (picked) add(picked.node, "picked", { rect: picked.range?.getBoundingClientRect() });
  return drawn;
}
