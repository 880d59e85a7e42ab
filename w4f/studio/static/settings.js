// The settings of one field. Each control changes the spec; none keeps a state of its own.

import { call } from "./api.js";
import { $, button, checkbox, count, debounced, entryBox, guarded, h, labelled, onEnter, refill, select } from "./dom.js";
import { fillNotice, furtherNotice } from "./gaps.js";
import { paintLine } from "./highlight.js";
import { letters } from "./nodes.js";
import { openLink } from "./opener.js";
import { patternSettings } from "./pattern.js";
import { context, edit, emit, keyOf, state } from "./store.js";
import { takeLabel, takeRows } from "./takes.js";
import words from "./vocabulary.js";

const TYPES = words.types.filter(({ label }) => label).map(({ name, label }) => [name, label]);
const DETAIL_LABELS = { locale: "Locale", format: "Format" };
const DETAILS = Object.fromEntries(words.types.map(({ name, detail }) => [name, DETAIL_LABELS[detail]]));
const PLURALS = {
  int: "whole numbers",
  Decimal: "decimal numbers",
  Money: "money",
  date: "dates",
  datetime: "dates with times",
  timedelta: "durations",
  bool: "yes or no",
  Url: "addresses",
};

let candidates = { key: null };
let regexProblem = "";

/** A change that is refused leaves the control as the spec has it. */
async function change(field, details, options) {
  try {
    const answer = await edit("set", { names: field.names, ...details }, options);
    // The click that ends the typing of a new name falls on a control that was drawn for the old one.
    field.names.splice(0, Infinity, ...answer.names);
  } catch (error) {
    if (!options) emit("settings");
    throw error;
  }
}

function input(field, label, value, key, { placeholder, also } = {}) {
  const properties = { ariaLabel: label, value, placeholder, "data-of": keyOf(field.names) };
  return entryBox(properties, (typed) => change(field, { [key]: typed, ...also }));
}

export function settings(shown) {
  const field = { ...shown, names: [...shown.names] };
  const remove = () => edit("remove", { names: field.names });
  return [
    h(
      "section",
      null,
      h(
        ".line",
        null,
        input(field, "Name", field.names.at(-1), "to"),
        button("", remove, { icon: "trash", title: "Remove this field" }),
      ),
      fillNotice(field, () => change(field, { required: false })),
      furtherNotice(field),
      field.shape === "value" ? valueSettings(field) : field.many && required(field),
    ),
    field.shape === "pattern" && patternSettings(field),
    field.shape === "value" && field.teachable && field.type !== "Link" && field.text && partSettings(field),
    field.teachable && field.path && field.hits.length > 0 && otherRules(field),
  ];
}

function required(field) {
  const label = field.list || field.many ? "Needs at least one item" : "Required";
  return checkbox(label, field.required, (isOn) => change(field, { required: isOn }));
}

const suggestion = (label, action) => button(label, action, { icon: "wand", class: "suggestion" });

function valueSettings(field) {
  const links = state.outline.kinds.map((kind) => [`Link ${kind}`, `Link to ${kind}`]);
  const current = field.type === "Link" ? `Link ${field.target}` : field.type;
  const own = [...TYPES, ...links].some(([type]) => type === current) ? [] : [[current, current]];
  const retype = (chosen) => {
    const [type, target] = chosen.split(" ");
    return change(field, { type, target, ...field.types.find((offer) => offer.type === type) });
  };
  const detail = DETAILS[field.type];
  const placeholder = detail === "Locale" ? "en" : field.type === "timedelta" ? "%H:%M" : "%d/%m/%Y";
  const readAs = (offer) =>
    suggestion(`Read as ${PLURALS[offer.type]}${offer.detail ? ` (${offer.detail})` : ""}`, () => change(field, offer));
  return [
    h(
      ".line",
      null,
      labelled("Type", select("Type", [...own, ...TYPES, ...links], current, retype)),
      detail &&
        labelled(detail, input(field, detail, field.detail, "detail", { placeholder, also: { type: field.type } })),
    ),
    field.types.map(readAs),
    field.fullText &&
      suggestion(`Take the full text, from “${takeLabel(field.fullText)}”`, () => change(field, { take: field.fullText })),
    field.teachable && field.type !== "Link" && takeRows(field.takes, field.take, (take) => change(field, { take })),
    required(field),
    field.type === "Link" &&
      field.hits.length > 0 &&
      button(`Open as a ${field.target} page`, () => openLink(field.hits[0][0]), { icon: "link" }),
  ];
}

// Part of a text

function partSettings(field) {
  const sample = h("p.sample", { ariaLabel: "The field's text" }, field.text);
  sample.onpointerup = guarded(async () => {
    const range = getSelection().rangeCount && getSelection().getRangeAt(0);
    if (!range || range.collapsed || range.startContainer !== sample.firstChild) return;
    const end = range.endContainer === sample.firstChild ? range.endOffset : undefined;
    const part = [letters(field.text.slice(0, range.startOffset)), letters(field.text.slice(range.startOffset, end))];
    await edit("part", { names: field.names, node: field.hits[0][0], part });
  });
  const regex = regexBox(field);
  const problem = h("small.problem", null, regex.ariaLabel === document.activeElement.ariaLabel && regexProblem);
  const offer = ({ pattern, how, values }) =>
    option(pattern === field.match, () => change(field, { match: pattern }), `/${pattern}/`, how, values);
  const clear = () => change(field, { match: "" });
  return h(
    "section",
    null,
    h("h3", null, "Part of the text", h("small", null, "select it below")),
    sample,
    state.parts?.key === keyOf(field.names) &&
      h(".options", { role: "radiogroup", ariaLabel: "Ways to find the part" }, state.parts.offered.map(offer)),
    h(".line.regex", null, regex, field.match && button("", clear, { icon: "close", title: "Take the whole text" })),
    problem,
  );
}

/** It changes the spec while it is typed in, and keeps a regex that is refused. */
function regexBox(field) {
  let tried = field.match;
  const apply = async () => {
    if (box.value === tried) return;
    tried = box.value;
    regexProblem = "";
    await change(field, { match: tried }, { isTyping: true }).catch((error) => (regexProblem = error.message));
    emit("settings");
  };
  const box = h("input", {
    ariaLabel: "Regex",
    value: field.match,
    placeholder: "or type a regex",
    spellcheck: false,
    "data-of": keyOf(field.names),
    oninput: debounced(apply, 200),
    onkeydown: onEnter(apply),
  });
  return box;
}

// The other candidate rules

function otherRules(field) {
  const list = h(".options", { role: "radiogroup", ariaLabel: "Candidate rules" });
  const marks = state.marks[keyOf(field.names)] ?? [];
  const key = JSON.stringify([keyOf(field.names), state.tree.key, marks]);
  const draw = () => {
    const offer = ({ path, found, values }) => {
      const choose = () => edit("choose", { names: field.names, path });
      return option(path === field.path, choose, path, count(found, "match", "matches"), values);
    };
    refill(
      list,
      candidates.key === key && candidates.offered ? candidates.offered.map(offer) : h("small", null, "Looking…"),
    );
  };
  const isKnown =
    candidates.key === key && (!candidates.offered || candidates.offered.some(({ path }) => path === field.path));
  const ofValue = JSON.stringify([field.take, field.match, field.many]);
  if (!state.outline.broken && (!isKnown || candidates.ofValue !== ofValue)) {
    candidates = { key, ofValue };
    lookUp(field, candidates);
  }
  candidates.draw = draw;
  draw();
  return h("section", null, h("h3", null, "Rules that fit"), list);
}

// The result of a click comes first, and so does the next click.
const lookUp = debounced(async (field, mine) => {
  if (!$("picker").hidden) return lookUp(field, mine);
  const answer = await call("candidates", context({ names: field.names, marks: state.marks })).catch(() => ({
    offered: [],
  }));
  mine.offered = answer.offered;
  if (mine === candidates) mine.draw();
}, 400);

function option(isChosen, choose, code, remark, values) {
  return h(
    "button.option",
    { type: "button", role: "radio", ariaChecked: isChosen, onclick: guarded(choose) },
    h("code", null, paintLine(code, "w4f")),
    h(
      "small",
      null,
      h("b", null, remark),
      values.length > 0 && ` · ${values.map((value) => value || "none").join(", ")}`,
    ),
  );
}
