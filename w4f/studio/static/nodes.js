// Questions about the engine's tree, whose nodes are numbers.

import { isText } from "./frame.js";
import { state } from "./store.js";

const BREAKS = /^(br|hr|div|p|ul|ol|dl|table|h[1-6]|section|form|blockquote|pre)$/;
// What the engine counts as whitespace.
const SPACE = /[\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/gu;
// What `.txt` leaves out: characters that nobody sees, and these elements below its node.
const INVISIBLE = /[\xad\u200b\u2060\ufeff\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;
const LEFT_OUT = /^(script|style|rp|rt|rtc)$/;
const LEFT_OUT_OF_SVG = /^(desc|metadata|title)$/;

export const parentOf = (node) => state.tree.rows[node][0];
export const tagOf = (node) => (isText(state.tree.rows[node]) ? "pcdata" : state.tree.rows[node][1]);
export const isTextNode = (node) => isText(state.tree.rows[node]);
/** The type of a value of a JSON page, and its text, or the length of an object or an array. */
export const jsonOf = (node) => state.tree.rows[node].slice(3);
export const attributesOf = (node) => state.tree.rows[node][2] ?? [];
export const letters = (text) => [...text.replace(SPACE, "").replace(INVISIBLE, "")].length;

/** The elements below a node, and the texts that are more than whitespace. */
export function childrenOf(node) {
  const { tree } = state;
  if (!tree.children) {
    tree.children = tree.rows.map(() => []);
    tree.rows.forEach((row, at) => at && (!isText(row) || row[1].replace(SPACE, "")) && tree.children[row[0]].push(at));
  }
  return tree.children[node];
}

/** The node and its ancestors, nearest first. */
export function around(node) {
  const chain = [];
  for (let each = node; each >= 0; each = parentOf(each)) chain.push(each);
  return chain;
}

export function textOf(node) {
  return isTextNode(node) ? state.tree.rows[node][1].trim() : childrenOf(node).map(textOf).join(" ");
}

/** An element as `div#id.class`. */
export function labelOf(node) {
  const { id, class: classes = "" } = Object.fromEntries(attributesOf(node));
  const first = classes.split(/\s+/).filter(Boolean).slice(0, 2);
  return tagOf(node) + (id ? `#${id}` : "") + first.map((name) => `.${name}`).join("");
}

/** What a click on a text means: its element, unless it stands loose after a label or between lines. */
export function meant(text) {
  const siblings = childrenOf(parentOf(text));
  const before = siblings[siblings.indexOf(text) - 1];
  const isLabelled = before && (tagOf(before) === "label" || /[:：]$/.test(textOf(before)) || /^[:：]/.test(textOf(text)));
  const isLoose = isLabelled || siblings.some((each) => BREAKS.test(tagOf(each)));
  return isLoose && siblings.includes(text) ? text : parentOf(text);
}

function isLeftOut(node) {
  const tag = tagOf(node);
  return LEFT_OUT.test(tag) || (LEFT_OUT_OF_SVG.test(tag) && around(node).some((each) => tagOf(each) === "svg"));
}

/** How many letters a range of the frame skips and takes, of the text of a node. */
export function partOf(node, range, nodes) {
  const part = [0, 0];
  const visit = (each) => {
    if (tagOf(each) !== "pcdata") return (each !== node && isLeftOut(each)) || childrenOf(each).forEach(visit);
    const text = nodes[each];
    if (range.comparePoint(text, 0) > 0) return;
    const before = range.comparePoint(text, text.length) < 0;
    const start = before ? text.length : text === range.startContainer ? range.startOffset : 0;
    part[0] += letters(text.data.slice(0, start));
    part[1] += letters(text.data.slice(start, text === range.endContainer ? range.endOffset : text.length));
  };
  visit(node);
  return part;
}
