// Tables of values, for a page's results and a job's rows. A cell is `{text, number, error, was}`.

import { h, icon } from "./dom.js";

/** `rowProperties` gives those of the row with that number. */
export function dataTable(headings, rows, { caption, className, rowProperties } = {}) {
  const isNumber = headings.map((_, at) => rows.some((cells) => cells[at].number));
  const heading = (content, at) => h("th", { class: isNumber[at] ? "number" : "" }, content);
  const row = (cells, at) => {
    const drawn = cells.map((each, column) => cell(each, isNumber[column]));
    return h("tr", rowProperties?.(at), h("td.index", null, at + 1), drawn);
  };
  return h(
    "table.data",
    { class: className },
    caption && h("caption", null, caption),
    h("thead", null, h("tr", null, h("th.index", null, "#"), headings.map(heading))),
    h("tbody", null, rows.map(row)),
  );
}

export function cell({ text, error, was }, isNumber) {
  if (error) return h("td.bad", { title: error }, icon("warning"), text || "missing");
  if (was) {
    const both = [h("del", null, was), " ", h("ins", null, text ?? "none")];
    return h("td", { class: isNumber ? "number" : "", title: `${was} → ${text ?? "none"}` }, both);
  }
  return h("td", { class: `${isNumber ? "number" : ""} ${text === null ? "none" : ""}`, title: text }, text ?? "none");
}
