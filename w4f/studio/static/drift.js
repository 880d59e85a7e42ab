// Holds the page in view against the spec's saved pages, and offers the repair.

import { call } from "./api.js";
import { $, ask, button, count, debounced, h, icon, redraw, toast } from "./dom.js";
import { context, on, replaceText, state } from "./store.js";

let asked;

export function startDrift() {
  on("tree", () => (($("drift").hidden = true), (asked = null)));
  on("shown folder", debounced(check, 500));
}

async function check() {
  const key = JSON.stringify([state.name, state.text, state.page, state.kind, state.folder.pages]);
  if (key === asked) return;
  asked = key;
  const applies = state.name && state.page && state.outline.kinds.length > 0;
  const { findings } = applies ? await call("drift", context()) : { findings: [] };
  if (key !== asked) return;
  const names = [...new Set(findings.map((finding) => finding.field))];
  $("drift").hidden = !findings.length;
  redraw(
    $("drift"),
    icon("warning"),
    h(
      "span",
      null,
      h("b", null, "This page no longer fits the spec."),
      ` ${count(names.length, "field")} drifted: ${names.join(", ")}`,
    ),
    button("See the repair…", () => offer(findings)),
  );
}

async function offer(findings) {
  const sent = context();
  const { text, diff, outcomes } = await call("repair", sent);
  const item = (kind, name, what) =>
    h(`li.${kind}`, null, icon(kind === "fine" ? "check" : "warning"), h("b", null, name), h("span", null, what));
  const outcome = ({ field, mended, message }) => {
    const said = `${findings.find((finding) => finding.field === field)?.message}; `;
    return mended
      ? item("fine", field, message)
      : item("error", field, `is left as it is: ${message.replace(said, "")}`);
  };
  const body = [
    h("h3", null, "Against the saved pages"),
    h(
      "ul.findings",
      null,
      findings.map(({ field, message }) => item("warning", field, message)),
    ),
    h("h3", null, "The repair"),
    h("ul.findings", null, outcomes.map(outcome)),
    diff.length > 0 &&
      h(
        "pre.code.diff",
        null,
        diff.map((line) => h("div", { class: { "+": "added", "-": "removed" }[line[0]] }, line)),
      ),
  ];
  const apply = async () => {
    await replaceText(text);
    toast("The repair is applied. Check the results, then save.");
  };
  await ask("The site has changed", body, text === sent.text ? [] : [{ label: "Apply the repair", action: apply }], {
    size: "wide",
  });
}
