// The node under the pointer, or else the one last clicked: its paths, attributes and source.

import { call } from "./api.js";
import { $, button, debounced, empty, fill, h, toast } from "./dom.js";
import { attributesOf, labelOf } from "./nodes.js";
import { context, on, state } from "./store.js";

let shownNode = null;

export function startElement() {
  on("tree", () => ((shownNode = null), draw(null)));
  on("hover pinned", debounced(describe, 25));
  draw(null);
}

async function describe() {
  const [node, tree] = [state.hovered ?? state.pinned, state.tree];
  if (node === null || node === shownNode) return;
  shownNode = node;
  const described = await call("node", context({ node, text: "" }));
  if (node === shownNode && tree === state.tree) draw(node, described);
}

function draw(node, described) {
  const header = h("header", null, h("h2", null, "Element"), node !== null && h("code", null, labelOf(node)));
  if (node === null) return fill($("element"), header, empty("pointer", "Point at the page", "Click to keep it here."));
  const copyable = (label, text) => {
    const copy = async () => (await navigator.clipboard.writeText(text), toast(`${label} copied.`));
    const control = button("", copy, { icon: "copy", title: `Copy ${label}`, class: "quiet small" });
    return [h("dt", null, label), h("dd.path", null, h("code", { title: text }, h("bdi", null, text)), control)];
  };
  const facts = h(
    "dl",
    null,
    copyable("HEL", described.hel),
    described.xpath && copyable("XPath", described.xpath),
    described.css && copyable("CSS", described.css),
    attributesOf(node).map(([name, value]) => [h("dt.attribute", { title: name }, name), h("dd", null, value)]),
  );
  fill($("element"), header, h(".scroll", null, facts, h("pre.source", null, described.source)));
}
