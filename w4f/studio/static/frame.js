// Builds the engine's tree in the sandboxed frame, node by node, so that node n there is node n of the engine.
//
// The sandbox and the frame's content policy are what keep a page from acting. What is left out here is a second
// line of defence, and keeps the browser from trying.

import words from "./vocabulary.js";

const NAMESPACES = { svg: "http://www.w3.org/2000/svg", math: "http://www.w3.org/1998/Math/MathML" };
const HTML = "http://www.w3.org/1999/xhtml";
const HOLDS_HTML = new Set(["foreignobject", "desc", "title", "mtext", "mi", "mo", "mn", "ms"]);
const SVG_NAMES = ["foreignObject", "linearGradient", "radialGradient", "clipPath", "textPath"];
const UNSEEN = new Set(["script", "meta", "base", "link", "style", "template", "animate", "set"]);
const STAND_INS = { iframe: "img", frame: "img", embed: "img", fencedframe: "img", object: "span", frameset: "body" };
// A `name` would let the page hide properties of its document from us.
const LEFT_OUT =
  /^(on|form|data-w4f-)|^(name|is|inert|action|target|ping|download|autofocus|srcdoc|referrerpolicy|integrity|crossorigin)$/;
const OWN_STYLE = `
  * { user-select: text !important; -webkit-user-drag: none !important; cursor: default !important;
      scroll-behavior: auto !important; }
  * { pointer-events: auto !important; }
  ::before, ::after, [data-w4f-passed] { pointer-events: none !important; }
  [data-w4f-hidden], [data-w4f-hidden] * { visibility: hidden !important; }
  [data-w4f-scrolls], [data-w4f-scrolls] > body { overflow: visible !important; position: static !important; }
  :where(html) { background: white; }`;
// A saved page lacks the style sheet that hides these, and a click on one would miss its cell's value.
const HIDE_SORT_KEYS = `:where(td, th) :where(${words.sortKeys}) { display: none; }`;

export const isText = (row) => row.length === 2;

/** Gives the frame's nodes, by number. Without `styled`, the page's own styles are left out. */
export function build(frameDocument, { rows, base }, styled) {
  const create = (tag, namespace = HTML) => frameDocument.createElementNS(namespace, tag);
  const nodes = [create("html")];
  const inner = [HTML]; // The namespace of each element's children.
  frameDocument.documentElement.replaceWith(nodes[0]);
  // An address is resolved when its attribute is set, so the base comes first.
  nodes[0].append(Object.assign(create("base"), { href: base }));
  rows.forEach((row, number) => {
    if (isText(row)) nodes[number] = frameDocument.createTextNode(row[1]);
    else {
      const [parent, tag, attributes] = row;
      const namespace = NAMESPACES[tag] ?? inner[parent] ?? HTML;
      inner[number] = HOLDS_HTML.has(tag) ? HTML : namespace;
      const shownAs = tagFor(tag, attributes, namespace, styled);
      nodes[number] ??= create(shownAs, namespace);
      const kept = (name) => (shownAs === tag || !/^(src|href|data)/.test(name)) && (styled || name !== "style");
      for (const [name, value] of attributes) if (kept(name)) copy(nodes[number], name, value);
    }
    if (number) Node.prototype.appendChild.call(nodes[row[0]], nodes[number]);
  });
  nodes[0].append(Object.assign(create("style"), { textContent: OWN_STYLE + (styled ? HIDE_SORT_KEYS : "") }));
  return nodes;
}

function tagFor(tag, attributes, namespace, styled) {
  const isSheet = ([name, value]) => name === "rel" && /^\s*stylesheet\s*$/i.test(value);
  if (styled && (tag === "style" || (tag === "link" && attributes.some(isSheet)))) return tag;
  if (UNSEEN.has(tag)) return "template";
  if (namespace === NAMESPACES.svg) tag = SVG_NAMES.find((name) => name.toLowerCase() === tag) ?? tag;
  if (Object.hasOwn(STAND_INS, tag)) return STAND_INS[tag];
  return /^[a-z][\w-]*$/.test(tag) ? tag : "span";
}

function copy(element, name, value) {
  const plain = name === "xlink:href" ? "href" : name;
  if (/^[a-z_][\w-]*$/i.test(plain) && !LEFT_OUT.test(plain.toLowerCase())) {
    Element.prototype.setAttribute.call(element, plain, value);
  }
}

/** A node's place in the frame's viewport. A form's controls can hide its methods, so they are taken from ours. */
export function rectOf(node) {
  if (node.nodeType !== Node.TEXT_NODE) {
    const rect = Element.prototype.getBoundingClientRect.call(node);
    if (rect.width && rect.height) return rect;
  }
  const range = new Range();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}
