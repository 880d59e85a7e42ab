// The results of the spec on the page in view: as tables, JSON, XML and DTD.

import { $, bringIntoView, button, count, empty, h, icon, onEnter, redraw, refill, segments } from "./dom.js";
import { offerDownloads } from "./downloads.js";
import { settleGaps } from "./gaps.js";
import { paint } from "./highlight.js";
import { reveal } from "./page.js";
import { colorOf, emit, fieldAt, on, state } from "./store.js";
import { cell, dataTable } from "./table.js";

const VIEWS = [
  ["table", "Table"],
  ["json", "JSON"],
  ["xml", "XML"],
  ["dtd", "DTD"],
];
// A table is drawn as far as it has been scrolled, since each click draws it anew.
const ROWS_AT_A_TIME = 40;
let view = "table";
let tableName;
let rowsDrawn = ROWS_AT_A_TIME;

export function startResults() {
  on("shown", () => (followSelection(), draw()));
  on("selection", () => (followSelection(), draw()));
  on("tree", () => (rowsDrawn = ROWS_AT_A_TIME));
  on("row", () => bringIntoView($("results"), "tr[aria-selected=true]"));
}

/** Shows the table that holds the selected field. The link to the next page is no reason to leave the records. */
function followSelection() {
  if (!state.selected || state.row) return;
  if (state.selected.length === 1 && fieldAt(state.selected)?.type === "Link") return;
  tableName = state.shown.tables.find((table) => table.name === state.selected[0])?.name ?? null;
}

function draw() {
  const { tables, problem, json } = state.shown;
  const table = tables.find((each) => each.name === tableName) ?? tables.at(-1);
  const label = (each) => (each.name ? `${each.name} · ${each.count.toLocaleString("en")}` : "page");
  const header = h(
    "header",
    null,
    h("h2", null, "Results"),
    segments("View", VIEWS, view, (chosen) => ((view = chosen), draw())),
    h("span.grow"),
    button("Download", () => download(table), {
      id: "download",
      icon: "download",
      class: "quiet",
      disabled: !(json || problem) || state.outline.broken,
    }),
  );
  const choices = tables.map((each) => [each.name, label(each)]);
  const hasSwitch = view === "table" && tables.some((each) => each.name);
  const choose = (name) => ((tableName = name), draw());
  $("results").classList.toggle("stale", state.outline.broken);
  redraw(
    $("results"),
    header,
    hasSwitch && h(".switch", null, segments("Table", choices, table.name, choose)),
    problem && h("p.problem", { role: "alert" }, icon("warning"), h("span", null, withRows(problem))),
    h(".scroll", { onscroll: (event) => drawMore(event.target, table) }, body(table)),
  );
  bringIntoView($("results"), ".switch [aria-pressed=true]");
}

/** A message counts a list's items from 0, and a table its rows from 1: `teas[0].price` is "price in row 1 of teas". */
function withRows(message) {
  const isTable = (name) => state.shown.tables.some((table) => table.name === name);
  return message.replace(/(?<![\w.])([\p{L}\d_-]+)\[(\d+)\]\.([\p{L}\d_-]+(?:\[\d+\])?)/gu, (place, list, at, field) =>
    isTable(list) ? `${field} in row ${Number(at) + 1} of ${list}` : place,
  );
}

/** A page that gives no result has nothing to download, until its gaps are settled. */
async function download(table) {
  if (state.shown.problem && !(await settleGaps())) return;
  if (state.shown.problem) throw new Error(`This page gives no result to download: ${withRows(state.shown.problem)}`);
  offerDownloads($("download"), view, table);
}

function drawMore(scroller, table) {
  const isNearEnd = scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight;
  if (view !== "table" || !table?.name || !isNearEnd || rowsDrawn >= table.rows.length) return;
  rowsDrawn *= 2;
  // The scroller itself stays, since its bar may be held.
  refill(scroller, records(table));
}

function body(table) {
  const { shown } = state;
  if (view !== "table" && shown[view]) return paint(shown[view], view === "json" ? "json" : "xml");
  if (view === "table" && table) return table.name ? records(table) : values(table);
  if (shown.problem) return empty("warning", "This page gives no result", "The table shows each value that fails.");
  if (shown.fields.length) return empty("rows", "Open a page to see what the spec takes from it");
  return empty("rows", "Nothing is taken yet", "The values that you pick appear here.");
}

const dot = (names) => fieldAt(names) && h("span.dot", { style: { "--color": colorOf(fieldAt(names)) } });

function records({ name, columns, rows, count: all }) {
  const headings = columns.map((column) => [dot([name, column]), column]);
  rowsDrawn = Math.max(rowsDrawn, (state.row?.[1] ?? 0) + ROWS_AT_A_TIME);
  const cells = rows.slice(0, rowsDrawn).map((row) => row.cells);
  const caption = all > rows.length && `The first ${rows.length} of ${count(all, "row")}`;
  return dataTable(headings, cells, { caption, rowProperties: (at) => choosable(rows[at]) });
}

function values({ rows }) {
  const row = (each) => h("tr", choosable(each), h("th", null, dot([each.name]), each.name), cell(each.cells[0]));
  return h("table.data.values", null, h("tbody", null, rows.map(row)));
}

/** Choosing a row lights its place in the page. */
function choosable({ position }) {
  const isChosen = String(position) === String(state.row);
  const choose = () => {
    state.row = isChosen ? null : position;
    const hits = state.shown.fields.flatMap((field) => field.hits);
    const hit = hits.find(([, place]) => position.every((at, depth) => place[depth] === at));
    if (hit && state.row) reveal(hit[0]);
    emit("selection");
  };
  const onkeydown = onEnter(choose);
  return { ariaSelected: isChosen, ariaLabel: `Row ${position.at(-1) + 1}`, tabIndex: 0, onclick: choose, onkeydown };
}
