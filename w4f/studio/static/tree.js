// The page's tree. Only the rows in sight are drawn, so its size does not matter.
// For a page of JSON or XML it moves up to where the page would be, and starts with every node open.

import { $, count, empty, fill, h, icon, whenReleased } from "./dom.js";
import { around, attributesOf, childrenOf, isTextNode, jsonOf, labelOf, parentOf, tagOf, textOf } from "./nodes.js";
import { reveal } from "./page.js";
import { colorOf, emit, hover, isDataPage, on, selectedField, state } from "./store.js";

const ROW_HEIGHT = 21;
const INDENT = 11;
const MAX_TEXT = 300;

let opened = new Set(); // By the user.
let followed = new Set(); // On the way to the node last pointed at in the page.
let rows = [];
let owners = new Map(); // The field that finds each node.
let lacking = new Set(); // The records in which the selected field has no value.
let hasOpenedCard = false;

export function startTree() {
  const tree = $("tree");
  const pane = tree.parentElement;
  tree.onscroll = draw;
  tree.onpointerleave = () => hover(null);
  tree.onpointermove = (event) => hover(nodeOf(event), "tree");
  tree.onclick = (event) => {
    const node = nodeOf(event);
    if (node !== null) (event.target.closest(".twist") ? toggle : choose)(node);
  };
  tree.onkeydown = move;
  new ResizeObserver(draw).observe(tree);
  on("tree", () => {
    const place = isDataPage() ? $("stage") : pane;
    if (tree.parentElement !== place) place.append(tree);
    $("workbench").classList.toggle("tree-only", isDataPage());
    opened = new Set(state.tree ? firstOpened() : []);
    followed = new Set();
    tree.scrollTo(0, 0);
    layOut();
  });
  on("hover", (origin) => (origin === "page" ? follow(state.hovered) : origin ? mark() : follow(state.pinned)));
  on("reveal", follow);
  on("pinned", () => follow(state.pinned));
  on("pick", () => (hasOpenedCard = document.activeElement === tree));
  on("picked", (picked) => {
    if (!picked && hasOpenedCard && $("picker").contains(document.activeElement)) tree.focus();
  });
  on("shown selection", () => {
    owners = new Map(state.shown.fields.flatMap((field) => field.hits.map(([node]) => [node, field])));
    lacking = new Set(selectedField()?.fill?.lacking);
    whenReleased(tree, draw);
  });
}

function firstOpened() {
  return isDataPage() ? state.tree.rows.keys() : [0, ...childrenOf(0).filter((node) => tagOf(node) === "body")];
}

function nodeOf(event) {
  const row = event.target.closest("[data-node]");
  return row ? Number(row.dataset.node) : null;
}

const isOpen = (node) => opened.has(node) || followed.has(node);
const hasOwnRows = (node) => childrenOf(node).some((child) => !isTextNode(child));

function toggle(node) {
  if (isOpen(node)) [opened, followed].forEach((nodes) => nodes.delete(node));
  else around(node).forEach((each) => opened.add(each));
  layOut();
}

function choose(node) {
  reveal(node);
  emit("pick", { node });
}

function move(event) {
  if (!state.tree) return;
  const node = state.pinned ?? 0;
  const at = rows.findIndex((row) => row.node === node);
  const screenful = Math.floor($("tree").clientHeight / ROW_HEIGHT) - 1;
  const steps = {
    Home: () => 0,
    End: () => rows.at(-1).node,
    PageDown: () => (rows[at + screenful] ?? rows.at(-1)).node,
    PageUp: () => rows[at - screenful]?.node ?? 0,
    ArrowDown: () => rows[at + 1]?.node,
    ArrowUp: () => rows[at - 1]?.node,
    ArrowRight: () => (isOpen(node) ? rows[at + 1]?.node : toggle(node)),
    ArrowLeft: () => (isOpen(node) && hasOwnRows(node) ? toggle(node) : Math.max(0, parentOf(node))),
    Enter: () => choose(node),
  };
  if (!steps[event.key]) return;
  event.preventDefault();
  state.pinned = steps[event.key]() ?? node;
  reveal(state.pinned);
  emit("pinned");
  hover(state.pinned, "tree");
}

function layOut() {
  rows = [];
  const visit = (node, depth) => {
    rows.push({ node, depth });
    if (isOpen(node) && hasOwnRows(node)) for (const child of childrenOf(node)) visit(child, depth + 1);
  };
  if (state.tree) visit(0, 0);
  draw();
}

function follow(node) {
  if (node === null) return mark();
  const tree = $("tree");
  if (!rows.some((row) => row.node === node)) {
    followed = new Set(around(node).slice(1));
    layOut();
  }
  const at = rows.findIndex((row) => row.node === node);
  const top = at * ROW_HEIGHT;
  if (at >= 0 && (top < tree.scrollTop || top + 2 * ROW_HEIGHT > tree.scrollTop + tree.clientHeight)) {
    tree.scrollTop = top - tree.clientHeight / 2;
  }
  draw();
  if (at >= 0 && !tree.matches(":hover")) tree.scrollLeft = Math.max(0, rows[at].depth * INDENT - tree.clientWidth / 4);
}

function draw() {
  const tree = $("tree");
  const list = tree.firstChild;
  list.style.height = state.tree ? `${rows.length * ROW_HEIGHT + 6}px` : "100%";
  if (!state.tree) return fill(list, empty("pattern", "No page is open"));
  const first = Math.max(0, Math.floor(tree.scrollTop / ROW_HEIGHT) - 4);
  const inSight = rows.slice(first, first + Math.ceil(tree.clientHeight / ROW_HEIGHT) + 8);
  list.style.width = `calc(100% + ${Math.max(0, ...inSight.map((row) => row.depth * INDENT - tree.clientWidth / 4))}px)`;
  fill(
    list,
    inSight.map((row, at) => drawRow(row, first + at)),
  );
  mark();
}

function drawRow({ node, depth }, at) {
  const [branches, owner] = [hasOwnRows(node), owners.get(node)];
  const color = { "--color": owner ? colorOf(owner) : "" };
  return h(
    ".node",
    {
      role: "treeitem",
      ariaLevel: depth + 1,
      ariaExpanded: branches ? isOpen(node) : null,
      "data-node": node,
      style: { top: `${at * ROW_HEIGHT + 3}px`, "padding-left": `${depth * INDENT + 4}px`, ...color },
    },
    branches ? h("span.twist", null, icon(isOpen(node) ? "down" : "right")) : h("span.leaf"),
    owner && !isDataPage() && h("span.dot"),
    state.tree.format === "json" ? jsonLabel(node) : markupLabel(node, branches),
    state.tree.leftOut[node] && h("span.remark", null, `the last ${state.tree.leftOut[node].toLocaleString("en")} are not shown`),
    isDataPage() && owner && h("span.owner", null, owner.names.at(-1)),
    isDataPage() && lacking.has(node) && h("span.owner.lacking", null, `no ${state.selected.at(-1)}`),
  );
}

function markupLabel(node, branches) {
  const tag = tagOf(node);
  const attributes = attributesOf(node).map(([name, value]) => ` ${name}="${value.slice(0, MAX_TEXT)}"`);
  const details = isDataPage() ? attributes.join("") : labelOf(node).slice(tag.length);
  return [
    !isTextNode(node) && [h("span.tag", null, tag), h("span.classes", null, details)],
    !branches && h("span.text", null, textOf(node).slice(0, MAX_TEXT)),
  ];
}

function jsonLabel(node) {
  const [type, text] = jsonOf(node);
  const shown = {
    object: () => `{ ${count(text, "key")} }`,
    array: () => `[ ${count(text, "item")} ]`,
    string: () => `"${text.slice(0, MAX_TEXT)}"`,
    null: () => "null",
  }[type];
  return [h("span.tag", null, tagOf(node)), h(`span.text.${type}`, null, shown?.() ?? text)];
}

function mark() {
  for (const row of $("tree").querySelectorAll(".node")) {
    row.classList.toggle("hovered", Number(row.dataset.node) === state.hovered);
    row.ariaSelected = Number(row.dataset.node) === state.pinned;
  }
}
