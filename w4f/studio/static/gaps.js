// How many records and samples a field fills, and the notice of those that it leaves empty.

import { button, count, h, icon } from "./dom.js";
import { reveal } from "./page.js";
import { emit, state, turnTo } from "./store.js";

const ofAll = ([some, all], noun) => `${some.toLocaleString("en")} of ${count(all, noun)}`;

/** The figures in a field's row: its records in this page or else its matches, and its samples if there are several. */
export function fillPills(field) {
  if (!field.fill) return null;
  const { records, samples } = field.fill;
  const look = (some, all) => (some === all ? "" : field.required ? (some ? "gaps" : "none") : "partial");
  const share = ([some, all]) => [h("span.found", null, some), h("span.all", null, `/${all}`)];
  const own = records
    ? h("span.pill", { class: look(...records), title: `Fills ${ofAll(records, "record")} in this page` }, share(records))
    : h(
        "span.pill",
        { class: field.fill.found ? "" : "none", title: `${count(field.fill.found, "match", "matches")} in this page` },
        h("span.found", null, field.fill.found),
      );
  const title = `Fills ${ofAll(samples, "sample")}`;
  return [
    own,
    samples[1] > 1 && h("span.pill.samples", { class: look(...samples), title }, icon("file"), samples.join("/")),
  ];
}

/** What the selected field fills. A gap is pointed at, and only the user makes the field optional. */
export function fillNotice(field, makeOptional) {
  if (!field.fill) return null;
  const { records, samples, gaps, gap } = field.fill;
  const shares = [records && ofAll(records, "record"), (!records || samples[1] > 1) && ofAll(samples, "sample")];
  const filled = `Fills ${shares.filter(Boolean).join(" here, and ")}.`;
  if (!gap) return h("small.fill", null, filled);
  const page = state.pages.find((each) => each.id === gap.page);
  const record = gap.text ? h("i", null, gap.text) : `number ${gap.position.at(-1) + 1}`;
  const place = page?.id === state.page ? "this page" : h("i", null, page?.title);
  const example = records ? [record, " in ", place] : place;
  return [
    h("small.fill", null, filled),
    h(
      ".gap",
      { class: field.required ? "required" : "", role: "status" },
      h("p", null, h("b", null, `Missing in ${ofAll(gaps, records ? "record" : "sample")}`), ", such as ", example, "."),
      field.required && field.teachable && h("p", null, "If the value is there, click it to add it."),
      h(
        ".line",
        null,
        button("Show the gap", () => showGap(page, gap)),
        field.required && button("Make it optional", makeOptional),
      ),
    ),
  ];
}

async function showGap(page, { node, position }) {
  if (page.id !== state.page) await turnTo(page);
  if (node !== null) reveal(node);
  state.row = position.length ? position : null;
  emit("selection");
  emit("row");
}
