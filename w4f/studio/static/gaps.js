// How many records and samples a field fills, and the notice of those that it leaves empty.

import { ask, button, count, h, icon } from "./dom.js";
import { reveal } from "./page.js";
import { edit, emit, selectField, state, turnTo } from "./store.js";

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
    field.further && h("span.pill.gaps", { title: "Takes one value where the page has several" }, "+"),
  ];
}

/** What the selected field fills. A gap is pointed at, and only the user makes the field optional. */
export function fillNotice(field, makeOptional) {
  if (!field.fill) return null;
  const { records, samples, gap } = field.fill;
  const shares = [records && ofAll(records, "record"), (!records || samples[1] > 1) && ofAll(samples, "sample")];
  const filled = `Fills ${shares.filter(Boolean).join(" here, and ")}.`;
  if (!gap) return h("small.fill", null, filled);
  return [
    h("small.fill", null, filled),
    h(
      ".gap",
      { class: field.required ? "required" : "", role: "status" },
      h("p", null, h("b", null, `Missing in ${missing(field.fill)}`), example(field.fill)),
      field.required && field.teachable && h("p", null, remedy(field)),
      h(
        ".line",
        null,
        button("Show the gap", () => showGap(gap)),
        field.required && button("Make it optional", makeOptional),
      ),
    ),
  ];
}

/** Points at a value that stands beside the field's own, and that only a list would take. */
export function furtherNotice({ names, further }) {
  if (!further) return null;
  const show = () => showGap({ ...further, position: [] });
  const makeList = async () => {
    await show();
    await edit("teach", { names, node: further.node, how: "list" });
  };
  return h(
    ".gap",
    { role: "status" },
    h("p", null, h("b", null, "Takes one of several"), ", and not ", h("i", null, further.text), " in ", placeName(further), "."),
    h(".line", null, button("Show it", show), button("Make it a list", makeList)),
  );
}

/**
 * Asks about the required fields that the page in view lacks, and gives whether to go on.
 * With `anyway`, the label of a button that leaves them as they are, the gaps of all samples count.
 */
export async function settleGaps(anyway) {
  const isLacking = ({ required, fill }) => required && fill?.gap && (anyway || fill.gap.page === state.page);
  const lacking = state.shown.fields.filter(isLacking);
  if (!lacking.length) return true;
  const makeOptional = async () => {
    for (const { names } of lacking) await edit("set", { names, required: false });
  };
  const advice = `A page that lacks a required value gives no result. ${remedy(lacking[0])}`;
  const line = ({ names, fill }) => h("p", null, h("b", null, names.at(-1)), ` is missing in ${missing(fill)}`, example(fill));
  const answer = await ask(
    "Required values are missing",
    [lacking.map(line), h("small", null, advice)],
    [
      { label: "Show the gap", action: () => "show" },
      anyway && { label: anyway },
      { label: lacking.length > 1 ? "Make them optional" : "Make it optional", action: makeOptional },
    ].filter(Boolean),
  );
  if (answer === "show") {
    selectField(lacking[0].names);
    await showGap(lacking[0].fill.gap);
  }
  return answer === true;
}

const pageOf = (gap) => state.pages.find((each) => each.id === gap.page);
const placeName = (gap) => (gap.page === state.page ? "this page" : h("i", null, pageOf(gap)?.title));
const missing = ({ records, gaps }) => ofAll(gaps, records ? "record" : "sample");

function remedy({ names }) {
  const reject = names.length > 1 ? ` If the record is a total or an advertisement, click it and choose Not one of “${names.at(-2)}”.` : "";
  return `If the value is there, click it to add it.${reject}`;
}

function example({ records, gap }) {
  const record = gap.text ? h("i", null, gap.text) : `number ${gap.position.at(-1) + 1}`;
  return [", such as ", records && [record, " in "], placeName(gap), "."];
}

async function showGap(gap) {
  const { page, node, position } = gap;
  if (page !== state.page) await turnTo(pageOf(gap));
  if (node !== null) reveal(node);
  state.row = position.length ? position : null;
  emit("selection");
  emit("row");
}
