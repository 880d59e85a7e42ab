// The Download menu of the results. A document has the whole page, and any other format the table in view.

import { download } from "./api.js";
import { ask, labelled, menu, select } from "./dom.js";
import { context, state } from "./store.js";

const DOCUMENTS = ["json", "xml", "nsl"];
const DTD = { name: "dtd", label: "DTD alone" };
const NONE = "";

export function offerDownloads(anchor, view, table) {
  const { formats } = state.folder;
  const isWhole = ({ name }) => DOCUMENTS.includes(name) || (name === "jsonl" && view !== "table");
  const item = (action) => (format) => ({ label: format.label, detail: format.name, action: () => action(format) });
  const documents = [...(view === "dtd" ? [DTD] : []), ...formats.filter(isWhole)];
  const ofPage = ["The whole page", ...documents.map(item(({ name }) => download("data", context({ format: name }))))];
  const ofTable = [
    `The table “${table.name ?? "page"}”`,
    ...formats.filter((format) => !isWhole(format)).map(item((format) => downloadTable(format, table))),
  ];
  menu(anchor, view === "table" ? [...ofTable, ...ofPage] : [...ofPage, ...ofTable]);
}

/** Two formats hold only certain columns, and ask which those are. */
function downloadTable(format, table) {
  const names = table.name ? table.columns : table.rows.map((row) => row.name);
  const send = (columns) => download("data", context({ format: format.name, rows: table.name, columns }));
  const askFor = (body, read) => ask(format.label, body, [{ label: "Download", action: () => send(read()) }]);
  const options = names.map((name) => [name, name]);

  if (format.name === "list" && names.length > 1) {
    const column = select("Column", options, state.selected?.at(-1));
    return askFor(labelled("Column", column, "This format holds one column."), () => [[column.value, column.value]]);
  }
  if (format.name === "rss" && !names.some((name) => /^(title|description)$/i.test(name))) {
    const parts = ["Title", "Link", "Description", "Author", "Date"].map((label) => {
      const namesake = names.find((name) => name.toLowerCase() === label.toLowerCase());
      return [label, select(label, label === "Title" ? options : [[NONE, "none"], ...options], namesake)];
    });
    const read = () => parts.map(([label, { value }]) => [label.toLowerCase(), value]).filter(([, name]) => name !== NONE);
    return askFor(
      parts.map(([label, control]) => labelled(label, control)),
      read,
    );
  }
  return send(names.map((name) => [name, name]));
}
