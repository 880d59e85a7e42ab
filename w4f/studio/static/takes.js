// The choices that the card and the side panel share: what to take of a node, and what to read it as.

import { h, segments } from "./dom.js";
import words from "./vocabulary.js";

const TAKE_LABELS = {
  text: "Text",
  visible: "Visible text",
  link: "Link",
  image: "Picture",
  markdown: "Markdown",
  source: "Source",
};
const TYPE_LABELS = Object.fromEntries(words.types.map(({ name, label }) => [name, label]));

export const isAttribute = (take) => take.startsWith("@");
export const isTextTake = (take) => take === "text" || take === "visible";
export const takeLabel = (take) => TAKE_LABELS[take] ?? take.slice(1);
export const typeLabel = ({ type, detail }) => TYPE_LABELS[type] + (detail ? ` (${detail})` : "");

/** A row of buttons for the node's own values, and one for its attributes. A row without a choice is left out. */
export function takeRows(takes, chosen, action) {
  const row = (label, own) => own.length > 0 && choiceRow(label, own.map(option), chosen, action);
  const option = (take) => [take, takeLabel(take)];
  const values = takes.filter((take) => !isAttribute(take));
  return takes.length > 1 && [row("Take", values), row("Attribute", takes.filter(isAttribute))];
}

export function choiceRow(label, options, chosen, action) {
  return h(".choice", null, h("span", null, label), segments(label, options, chosen, action));
}
