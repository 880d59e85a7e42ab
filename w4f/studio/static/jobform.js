// The dialog in which a crawl is set up or changed.

import { call } from "./api.js";
import { argumentInputs } from "./arguments.js";
import { askSecrets } from "./credentials.js";
import { ask, checkbox, fill, h, labelled, select } from "./dom.js";
import { loadFolder, state } from "./store.js";

// Starts that are no retrieval rule. No rule can have these names.
const ADDRESSES = "";
const SITEMAPS = "(sitemaps)";
const NUMBERS = [
  ["limit", "Page limit", "no limit", 1, 1],
  ["depth", "Depth limit", "no limit", 0, 1],
  ["delay", "Delay, seconds", "default", 0, "any"],
  ["concurrency", "Requests at once", "default", 1, 1],
];

// The guards against endless pagination. They are shown once a job is there to be stopped by them.
const GUARDS = [
  ["max_similar", "Similar pages allowed", "Pages of a series that differ only in numbers"],
  ["max_empty", "Empty pages allowed", "Pages in a row whose lists are empty"],
];

/** Edits `job`, or without one makes a new crawl, of the spec `chosen` at first, that starts as the job `like`. */
export async function editJob(job, chosen, like) {
  await loadFolder();
  const { specs } = state.folder;
  if (!job && !specs.length)
    throw new Error("There is no spec in this folder yet. Make one on the workbench, and save it.");
  const settings = (job ?? like)?.settings ?? {};
  const name = h("input", { required: true, oninput: () => (name.dataset.own = "true") });
  const start = h(".start");
  let spec;
  let readStart = () => ({});
  const takeSpec = async (file) => {
    const outline = await call("job/outline", { spec: file, like: like?.name }).catch((error) => ({ error }));
    spec = file;
    if (!name.dataset.own) name.value = outline.name ?? "";
    if (outline.error) fill(start, h("p.problem", null, outline.error.message));
    readStart = outline.error ? () => ({}) : await startInputs(start, outline, file);
  };
  if (!job) await takeSpec(chosen ?? (specs.includes(state.name) ? state.name : specs[0]));

  const numbers = NUMBERS.map(([key, , placeholder, min, step]) =>
    h("input", { type: "number", name: key, value: settings[key] ?? "", placeholder, min, step }),
  );
  const guards = GUARDS.map(([key]) => h("input", { type: "number", name: key, value: settings[key] ?? "", min: 1 }));
  const hosts = h("input", { value: settings.allow_hosts?.join(", ") ?? "", placeholder: "none", spellcheck: false });
  const files = h("input", { value: settings.files ?? "", placeholder: "no downloads", spellcheck: false });
  const skips = checkbox("Skip a value that does not fit, instead of failing its page", settings.errors === "skip");
  const body = [
    job
      ? h("p", null, "A job keeps its spec and its start. To change those, make a new crawl.")
      : [
          h(
            ".line",
            null,
            labelled(
              "Spec",
              select(
                "Spec",
                specs.map((each) => [each, each]),
                spec,
                takeSpec,
              ),
            ),
            labelled("Job name", name),
          ),
          start,
        ],
    h(
      ".line",
      null,
      numbers.map((input, at) => labelled(NUMBERS[at][1], input)),
    ),
    labelled("Other hosts to allow", hosts, "A crawl stays on the hosts that it starts from, and on these."),
    labelled("Folder for files", files, "Fields of the type File are downloaded into this folder."),
    job &&
      h(
        ".line",
        null,
        guards.map((input, at) => labelled(GUARDS[at][1], input, GUARDS[at][2])),
      ),
    skips,
  ];
  const save = async (run) => {
    const values = Object.fromEntries(
      numbers.map((input) => [input.name, input.value === "" ? null : input.valueAsNumber]),
    );
    const errors = skips.control.checked ? "skip" : "raise";
    const changed = { ...values, errors, allow_hosts: hosts.value.split(/[\s,]+/).filter(Boolean) };
    changed.files = files.value.trim() || null;
    if (run) await askSecrets({ spec });
    for (const input of guards) if (input.value) changed[input.name] = input.valueAsNumber;
    const saved = job
      ? await call("job/change", { name: job.name, settings: changed })
      : await call("job/create", { name: name.value.trim(), spec, start: readStart(), settings: changed, run });
    location.hash = `#jobs/${encodeURIComponent(saved.name)}`;
  };
  const actions = job
    ? [{ label: "Save", action: () => save(false) }]
    : [
        { label: "Create", action: () => save(false) },
        { label: "Start", action: () => save(true) },
      ];
  await ask(job ? `Edit ${job.name}` : "New crawl", body, actions, { size: "medium" });
}

/** Fills `place` with the choice of a start, and gives a function that reads it. */
async function startInputs(place, { rules, kinds, start: preset }, spec) {
  const details = h(".start");
  let read;
  let wanted;
  const choose = async (chosen) => {
    wanted = chosen;
    const rule = rules.find((each) => each.name === chosen);
    if (rule) {
      const [controls, readArguments] = await argumentInputs(rule, { spec }, preset?.arguments);
      if (chosen !== wanted) return;
      read = () => ({ rule: rule.name, arguments: readArguments() });
      return fill(details, controls);
    }
    const first = spec === state.name && state.pages.find((page) => page.url && page.kind === kinds[0]);
    const value =
      chosen === SITEMAPS ? (preset?.sitemaps?.join("\n") ?? "") : (preset?.urls?.join("\n") ?? first?.url ?? "");
    const urls = h("textarea", { rows: 3, required: true, value, spellcheck: false });
    const kind = select(
      "Kind of these pages",
      kinds.map((each) => [each, each]),
      preset?.kind ?? kinds[0],
    );
    const addresses = () => urls.value.split(/\s+/).filter(Boolean);
    if (chosen === SITEMAPS) {
      const match = h("input", { value: preset?.match ?? "", placeholder: "all", spellcheck: false });
      read = () => ({ sitemaps: addresses(), match: match.value || null, kind: kind.value });
      return fill(
        details,
        labelled("Sitemaps, one a line", urls, "A sitemap, an index of them, or a site whose robots.txt names them."),
        labelled("Only addresses that match", match, "A regular expression, such as /product/"),
        kinds.length > 1 && labelled("Kind of their pages", kind),
      );
    }
    read = () => ({ urls: addresses(), kind: kind.value });
    fill(details, labelled("Addresses, one a line", urls), kinds.length > 1 && labelled("Their kind", kind));
  };
  const options = [
    ...rules.map((rule) => [
      rule.name,
      `${rule.name}(${rule.parameters.map((each) => each.name).join(", ")}), a retrieval rule`,
    ]),
    [ADDRESSES, "Addresses"],
    [SITEMAPS, "Sitemaps"],
  ];
  const presetName = preset?.sitemaps ? SITEMAPS : preset?.urls ? ADDRESSES : preset?.rule;
  const [initial] = options.find(([name]) => name === presetName) ?? options[0];
  await choose(initial);
  fill(place, labelled("Start from", select("Start from", options, initial, choose)), details);
  return () => read();
}
