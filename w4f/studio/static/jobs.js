// The jobs page. It keeps nothing of its own: what it shows is read from the job files, again and again.

import { call, download } from "./api.js";
import { askPassword, askSecrets, isLoginFailure } from "./credentials.js";
import {
  $,
  ask,
  button,
  checkbox,
  count,
  empty,
  fill,
  guarded,
  h,
  icon,
  labelled,
  menu,
  onEnter,
  redraw,
  segments,
  select,
  whenReleased,
} from "./dom.js";
import { editJob } from "./jobform.js";
import { emit, on, state } from "./store.js";
import { dataTable } from "./table.js";

const [LIVELY, IDLE] = [600, 3000];
const SECONDS_AN_HOUR = 3600;
const parts = {
  list: h("aside"),
  head: h("header"),
  counts: h("section.counts"),
  controls: h(".controls.bar"),
  rows: h("section.rows"),
};
const drawn = new Map();
let view = {}; // The job in view, and which of its tables.
let known = []; // The jobs as the studio last told of them.
let timer;
let latest = 0;

export function startJobs() {
  fill($("jobs"), parts.list, h("article", null, parts.head, parts.counts, parts.controls, parts.rows));
  on("view", poll);
}

const poll = guarded(async () => {
  clearTimeout(timer);
  const mine = ++latest;
  const { jobs, error } = await call("job/list").catch((error) => ({ error }));
  if (mine !== latest) return;
  if (error) return showSilence(error);
  known = jobs;
  const name = decodeURIComponent(location.hash.slice("#jobs/".length));
  const job = jobs.find((each) => each.name === name) ?? jobs.find((each) => each.name === view.name) ?? jobs[0];
  if (job?.name !== view.name) view = { name: job?.name, tab: "rows", with_parents: true };
  const isInView = !$("jobs").hidden;
  const details = isInView && job && !job.problem && (await call("job/details", view).catch((error) => ({ error })));
  if (mine !== latest) return;
  const running = jobs.filter((each) => each.state === "running").length;
  fill($("running"), `${running} running`).hidden = !running;
  if (isInView) whenReleased($("jobs"), () => draw(jobs, job, details));
  if (isInView || running) timer = setTimeout(poll, running && isInView ? LIVELY : IDLE);
});

/** Without an answer from the studio, nothing may go on saying that a crawl runs. */
function showSilence(error) {
  const silence = `${error.message} A studio pauses its crawls when it stops; start it again to resume them.`;
  const jobs = known.map((job) => ({
    ...job,
    state: job.state === "running" ? "disconnected" : job.state,
    waiting: [],
    silence,
  }));
  const job = jobs.find((each) => each.name === view.name);
  $("running").hidden = true;
  if (job) whenReleased($("jobs"), () => drawStatus(jobs, job));
  else update(parts.rows, silence, () => h(".scroll", null, empty("warning", "No answer", error.message)));
  timer = setTimeout(poll, IDLE);
}

/** A part is drawn again only if its facts have changed, so that no button goes away under the pointer. */
function update(part, facts, content) {
  const key = JSON.stringify(facts);
  if (drawn.get(part) !== key) redraw(part, content());
  drawn.set(part, key);
}

function drawStatus(jobs, job) {
  update(parts.list, [jobs.map((each) => each.name), job?.name], () => list(jobs, job));
  parts.list.querySelectorAll("a").forEach((link, at) => fill(link, summary(jobs[at])));
  update(
    parts.head,
    [job?.name, job?.state, job?.cancelled, job?.failed > 0, job?.queued > 0, job?.settings, job?.silence, job?.changed_spec, job?.fetched_at],
    () => job && head(job),
  );
  update(parts.counts, job, () => job && !job.problem && counts(job));
}

function draw(jobs, job, details) {
  const isRead = Boolean(details && !details.error);
  drawStatus(jobs, job);
  update(
    parts.controls,
    isRead && [
      [view, details.kinds, details.kind, details.lists, details.list, details.table.keys],
      [job.failed, job.skipped, job.done > 0, job.pass_number > 1],
    ],
    () => isRead && controls(job, details),
  );
  update(parts.rows, [view, details?.error?.message ?? details, job?.problem], () =>
    h(".scroll", null, table(job, details)),
  );
}

function list(jobs, chosen) {
  const link = (job) => h("a", { href: `#jobs/${encodeURIComponent(job.name)}`, ariaCurrent: job === chosen });
  const add = button("New crawl", async () => (await editJob(null), poll()), { icon: "plus", class: "primary" });
  return [h("header", null, h("h2", null, "Crawls"), add), h(".scroll", null, jobs.map(link))];
}

const stateOf = (job) => (job.problem ? "unreadable" : job.cancelled ? "cancelled" : job.state);
const badge = (job) => h(`span.state.${stateOf(job)}`, null, stateOf(job));

function summary(job) {
  const numbers = job.problem ? "" : count(job.done, "page") + (job.failed ? ` · ${job.failed} failed` : "");
  return [
    h(".line", null, h("b", null, job.name), badge(job)),
    !job.problem && progress(job),
    h("small", null, numbers),
  ];
}

function progress({ done, failed, queued }) {
  const share = (kind, number) =>
    h(`span.${kind}`, { style: { width: `${(100 * number) / (done + failed + queued || 1)}%` } });
  return h(".progress", { ariaHidden: true }, share("done", done), share("failed", failed));
}

async function startLike(job) {
  await editJob(null, job.changed_spec, job);
  poll();
}

/** Starts or resumes a job, once the user knows which spec it runs and has given what the site asks for. */
async function run(name, label, how = {}) {
  const job = (await call("job/list")).jobs.find((each) => each.name === name);
  if (job.changed_spec) {
    const text = `${job.changed_spec} has changed since ${name} was made. A job’s rows never mix two specs.`;
    const choice = await ask("The spec has changed", h("p", null, text), [
      { label: `${label} with the old spec`, action: () => "old" },
      { label: "New crawl with the new spec", action: () => "new" },
      { label: "Update the spec", action: () => updateSpec(job).then(() => "updated") },
    ]);
    if (choice === "new") await startLike(job);
    if (choice !== "old" && choice !== "updated") return;
  }
  const again = isLoginFailure(job.reason);
  await askSecrets({ job: name }, { again, problem: again && job.reason });
  const { url } = await call("job/unauthorized", { name });
  if (url) await askPassword(url);
  await call("job/start", { name, ...how });
  poll();
}

const updateSpec = (job) => call("job/update", { name: job.name, spec: job.changed_spec });

async function offerUpdate(job) {
  const text =
    `The stored pages are extracted anew with ${job.changed_spec}, and only what it newly links to is fetched. ` +
    "Rows that it no longer reaches are dropped.";
  const update = { label: "Update the spec", action: () => updateSpec(job) };
  if (await ask(`Update the spec of ${job.name}?`, h("p", null, text), [update])) await run(job.name, "Resume");
}

async function offerRefresh(job) {
  const hours = h("input", { type: "number", min: 0, step: "any", placeholder: "all pages" });
  const body = [
    h("p", null, "The site is crawled again from the start. Afterwards, Changes shows the rows that differ."),
    labelled("Only pages older than, hours", hours),
  ];
  if (!(await ask(`Refresh ${job.name}?`, body, [{ label: "Refresh" }]))) return;
  await run(job.name, "Refresh", { refresh: true, older_than: hours.value ? hours.value * SECONDS_AN_HOUR : null });
}

function origin(job) {
  const start = `${job.spec} · from ${/^https?:/.test(job.start) ? "" : "the rule "}${job.start}`;
  const style = { dateStyle: "medium", timeStyle: "short" };
  return job.fetched_at ? `${start} · fetched ${new Date(job.fetched_at * 1000).toLocaleString("en", style)}` : start;
}

function head(job) {
  const order = (verb) => async () => (await call(`job/${verb}`, { name: job.name }), poll());
  const confirmed = (verb, title, text, label) => () =>
    ask(title, h("p", null, text), [{ label, class: "danger", action: order(verb) }], { dismiss: "Keep it" });
  const cancel = confirmed(
    "cancel",
    `Cancel ${job.name}?`,
    "No more pages are fetched. The rows so far are kept.",
    "Cancel the crawl",
  );
  const remove = confirmed(
    "delete",
    `Delete ${job.name}?`,
    "The job file is deleted with all of its rows. This cannot be undone.",
    "Delete",
  );
  const isRunning = job.state === "running";
  const isOver = job.state === "done" && !job.failed && !job.queued;
  const isRetry = job.state === "failed" && job.failed > 0 && !job.queued && !job.cancelled;
  const go = job.state === "ready" ? "Start" : isRetry ? "Retry the failed" : "Resume";
  return [
    h(
      ".title",
      null,
      h(".line", null, h("h1", null, job.name), badge(job)),
      h("small", null, job.spec && origin(job)),
    ),
    !job.problem && !job.silence && [
      isRunning
        ? button("Pause", order("pause"), { icon: "pause" })
        : !isOver && button(go, () => run(job.name, go), { icon: "play", class: "primary" }),
      !isRunning && job.changed_spec && button("Update the spec", () => offerUpdate(job), { icon: "file" }),
      ["done", "failed"].includes(job.state) && button("Refresh", () => offerRefresh(job), { icon: "refresh" }),
      (isRunning || job.state === "paused") && button("Cancel", cancel, { icon: "stop" }),
      button("Edit", async () => (await editJob(job), poll()), { icon: "edit", disabled: isRunning }),
      button("Delete", remove, { icon: "trash", disabled: isRunning }),
    ],
  ];
}

function counts(job) {
  const tile = (label, number, kind = "") =>
    h(".tile", { class: kind, "data-count": label }, h("b", null, number), h("small", null, label));
  const remarks = [
    job.silence,
    ...job.waiting.map(([url, seconds]) => `Waiting for ${url}… ${Math.round(seconds)} s`),
    !job.cancelled && job.reason,
    job.hint,
    ...job.alarms.map((alarm) => `${alarm}.`),
    job.alarms.length > 0 && "The site may have been redesigned. Mend the spec on the workbench, and update it here.",
    job.changed_spec && `${job.changed_spec} has changed. This job still uses the old spec, as it was when the job was made.`,
    ...job.notes,
  ].filter(Boolean);
  return [
    h(
      ".tiles",
      null,
      tile("done", job.done.toLocaleString("en")),
      tile("queued", job.queued.toLocaleString("en")),
      tile("failed", job.failed.toLocaleString("en"), job.failed ? "bad" : ""),
      tile("pages a second", job.state === "running" ? job.rate.toFixed(job.rate < 10 ? 1 : 0) : "–"),
    ),
    progress(job),
    remarks.length > 0 &&
      h(
        ".remarks",
        null,
        remarks.map((remark) => h("p", null, icon("warning"), remark)),
      ),
  ];
}

function controls(job, details) {
  const set = (changed) => ((view = { ...view, ...changed }), poll());
  const tabs = [
    ["rows", "Rows"],
    ...(job.pass_number > 1 ? [["changes", "Changes"]] : []),
    ["failures", `Failures · ${job.failed}`],
    ["skipped", `Skipped · ${job.skipped}`],
  ];
  const lists = [["", "page"], ...details.lists.map((name) => [name, `item of ${name}`])];
  const isChanges = view.tab === "changes";
  const { keys = [], key } = details.table;
  const keyOptions = [["", "its page"], ...keys.map((name) => [name, name])];
  const item = ({ name, label }) => ({
    label,
    detail: name,
    action: () => download("job/export", { ...view, kind: details.kind, list: details.list, key, format: name }),
  });
  const offer = (event) =>
    menu(event.currentTarget, [
      `All ${isChanges ? "changes" : "rows"} of ${details.kind}`,
      ...state.folder.formats.filter(({ name }) => !(isChanges && name === "nsl")).map(item),
    ]);
  return [
    segments("Table", tabs, view.tab, (tab) => set({ tab })),
    h("span.grow"),
    (view.tab === "rows" || isChanges) && [
      h(
        "label",
        null,
        "Kind",
        select(
          "Kind",
          details.kinds.map((kind) => [kind, kind]),
          details.kind,
          (kind) => set({ kind, list: undefined }),
        ),
      ),
      lists.length > 1 &&
        h(
          "label",
          null,
          "A row for each",
          select("A row for each", lists, details.list, (list) => set({ list })),
        ),
      isChanges
        ? h(
            "label",
            null,
            "A row is known by",
            select("A row is known by", keyOptions, key ?? "", (key) => set({ key })),
          )
        : checkbox("With the records that led here", view.with_parents, (with_parents) => set({ with_parents })),
      button("Download", offer, { icon: "download", disabled: !job.done }),
    ],
  ];
}

function table(job, details) {
  if (!job)
    return empty(
      "globe",
      "No crawls yet",
      "A crawl follows the links of a spec, and keeps every row in one job file.",
      "It can be paused, and resumed here or with w4fc crawl.",
    );
  if (job.problem || details.error)
    return empty("warning", "This job cannot be read", job.problem ?? details.error.message);
  if (view.tab === "changes") return changes(details.table);
  const { columns, rows, more } = details.table;
  const nothing = {
    rows: ["rows", "No rows yet"],
    failures: ["check", "No page has failed"],
    skipped: ["check", "No page was skipped"],
  };
  if (!rows.length) return empty(...nothing[view.tab]);
  const caption = more && `The first ${rows.length} are shown.`;
  if (view.tab === "rows") return dataTable(columns, rows, { caption });
  const rowProperties = (at) => {
    const [url, kind] = rows[at].map((each) => each.text);
    const open = guarded(() => openFailed(job, url, kind, at));
    const onclick = () => getSelection().isCollapsed && open();
    return { title: "Open this page on the workbench", class: "opens", tabIndex: 0, onclick, onkeydown: onEnter(open) };
  };
  return dataTable(columns, rows, { caption, className: "causes", rowProperties: view.tab === "failures" ? rowProperties : null });
}

function changes({ columns, rows, more, unconfirmed, problem, is_pending: isPending }) {
  if (isPending) return empty("refresh", "The pass is under way", "Its changes are shown when it stops.");
  if (problem) return empty("warning", "The passes cannot be compared", problem);
  const withheld = `${count(unconfirmed, "missing row")} may lie behind pages that were not fetched, and so cannot count as removed.`;
  const caption = [more && `The first ${rows.length} are shown.`, unconfirmed && withheld].filter(Boolean).join(" ");
  if (!rows.length) return empty("check", "No row has changed since the pass before", caption);
  return dataTable(columns, rows, { caption, className: "changes", rowProperties: (at) => ({ class: rows[at][0].text }) });
}

/** Opens the stored page, or else asks for it as the crawl did. A POST may change something on the site, so the user decides. */
async function openFailed(job, url, kind, failure) {
  const { sends_form: sendsForm } = await call("job/failure", { name: job.name, failure });
  const text = `This page is the answer to a form. Opening it sends that form to ${url} once more.`;
  if (sendsForm && !(await ask("Send the form again?", h("p", null, text), [{ label: "Send it again" }]))) return;
  emit("open-failed", { spec: job.spec, source: { job: job.name, failure, url, kind } });
}
