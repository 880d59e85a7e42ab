// The side panel: the fields of the page's kind, and the settings of the selected one.

import { $, ask, bringIntoView, button, guarded, h, icon, labelled, redraw, select, toast } from "./dom.js";
import { fillPills } from "./gaps.js";
import { reveal } from "./page.js";
import { settings } from "./settings.js";
import { colorOf, currentPage, edit, on, refresh, selectField, selectedField, state } from "./store.js";

export function startFields() {
  on("shown selection settings", draw);
  on("shown selection", () => bringIntoView($("fields"), ".field[aria-pressed=true]"));
}

function draw() {
  const { fields } = state.shown;
  const selected = selectedField();
  $("fields").classList.toggle("stale", state.outline.broken);
  redraw(
    $("fields"),
    h("header", null, h("h2", null, "Fields"), h("span.grow"), state.outline.kinds.length > 0 && kinds()),
    fields.length > 0 &&
      h(
        ".list.scroll",
        null,
        fields.map((field) => row(field, field === selected)),
      ),
    h(".settings.scroll", null, selected ? settings(selected) : [state.shown.proposable && proposal(), guide()]),
  );
}

function kinds() {
  const choose = (kind) => {
    state.kind = kind;
    if (currentPage()) Object.assign(currentPage(), { kind, lostKind: null });
    return refresh();
  };
  const rename = () => {
    const name = h("input", { value: state.kind, required: true });
    const action = async () => {
      await edit("rename-kind", { to: name.value });
    };
    return ask("Rename this kind of page", labelled("Name", name, "It names the page's class in the wrapper."), [
      { label: "Rename", action },
    ]);
  };
  const options = state.outline.kinds.map((kind) => [kind, kind]);
  return [
    select("The kind of this page", options, state.kind, choose),
    button("", rename, { icon: "edit", title: "Rename this kind of page", class: "quiet small" }),
  ];
}

function row(field, isSelected) {
  const isValue = field.shape === "value";
  const type = field.type === "Link" ? `→ ${field.target}` : field.list ? `[${field.type}]` : field.type;
  const choose = () => {
    selectField(isSelected ? null : field.names);
    if (!isSelected && field.hits.length) reveal(field.hits[0][0]);
  };
  // Afterwards the focus is on the row that has moved up, so that a proposal is quickly weeded out.
  const remove = () => edit("remove", { names: field.names });
  const style = { "--color": colorOf(field), "--depth": field.names.length - 1 };
  return h(
    "button.field",
    {
      type: "button",
      ariaPressed: isSelected,
      ariaLabel: `Field ${field.names.join(".")}`,
      style,
      onclick: guarded(choose),
      onkeydown: guarded((event) => event.key === "Delete" && !event.repeat && remove()),
    },
    isValue ? h("span.dot") : icon(field.shape === "pattern" ? "pattern" : "rows"),
    h("span.name", null, field.names.at(-1)),
    isValue && h("span.type", null, type),
    fillPills(field),
  );
}

function proposal() {
  const propose = async () => toast((await edit("propose")).note);
  return h(
    "section.proposal",
    null,
    button("Propose fields", propose, { icon: "wand", class: "primary" }),
    h("small", null, "Finds the lists, tables and values of the open pages. Or pick your own:"),
  );
}

function guide() {
  const { fields } = state.shown;
  const steps = [
    [state.pages.length > 0, "Open a page", "From an address, a saved file or a retrieval rule."],
    [fields.length > 0, "Click a value and name it", "Select part of a text to take only that."],
    [
      fields.some((field) => field.many),
      "In a list, click a second one",
      "Two clicks make records. Then click their other values.",
    ],
    [
      state.outline.kinds.length > 1 || fields.some((field) => field.type === "Link"),
      "Mark the links to follow",
      "The next page, and each item's detail page.",
    ],
    [false, "Crawl, or download", "Rows as a spreadsheet, or the spec as a Python package."],
  ];
  const step = ([isDone, title, text], at) =>
    h(
      "li",
      { class: isDone ? "done" : "" },
      h("span", null, isDone ? icon("check") : at + 1),
      h("p", null, h("b", null, title), text),
    );
  return h("ol.guide", null, steps.map(step));
}
