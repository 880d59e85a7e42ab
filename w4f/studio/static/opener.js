// Sample pages: their tabs, the address bar, and the ways to open one.

import { call } from "./api.js";
import { argumentInputs } from "./arguments.js";
import { $, ask, bringIntoView, button, fill, guarded, h, icon, menu, onEnter, redraw, toast } from "./dom.js";
import { changeSecrets, fetchPage } from "./fetching.js";
import { rebuild, resize, view } from "./page.js";
import { currentPage, edit, emit, loadFolder, on, state, turnTo } from "./store.js";
import { forgetTyping } from "./typing.js";

const address = h("input", {
  ariaLabel: "Address of a page",
  placeholder: "Paste the address of a page",
  spellcheck: false,
});

export function startOpener() {
  const go = button("Open", () => address.value.trim() && open({ url: address.value.trim() }));
  address.onkeydown = onEnter(() => go.click());
  address.onfocus = () => address.select();
  const toggle = (label, title, key, apply) => {
    const flip = () => ((control.ariaPressed = view[key] = !view[key]), apply());
    const control = button(label, flip, { title, ariaPressed: view[key], class: "quiet looks" });
    return control;
  };
  fill(
    $("address"),
    h(".field-with-icon", null, icon("globe"), address),
    go,
    button("", offerSources, { icon: "folder", title: "Open a saved file or a retrieval rule" }),
    toggle("Styles", "Turn the page's styles off to reach what they hide", "styled", rebuild),
    toggle("Fit", "Shrink the page to its desktop width", "fitted", resize),
  );
  on("shown folder", draw);
  on("tree", () => {
    address.value = currentPage()?.url ?? currentPage()?.name ?? "";
    forgetTyping(address);
  });
  const stage = $("page");
  stage.ondragover = (event) => event.preventDefault();
  stage.ondrop = (event) => (event.preventDefault(), emit("files", [...event.dataTransfer.files]));
  on("files", guarded(upload));
}

async function arrive(request) {
  $("page").ariaBusy = "true";
  try {
    const page = await request;
    page.kind ??= state.kind;
    state.pages.push(page);
    await turnTo(page);
    if (page.fault) toast(page.fault, "error");
  } finally {
    $("page").ariaBusy = null;
  }
}

export const open = (source) => arrive(fetchPage(source));

/** Opens the page that a node leads to: as the kind that its field names, or else as this page's. */
export const openLink = (node) => open({ link: node });

async function upload(files) {
  for (const file of files) await arrive(call(`upload?name=${encodeURIComponent(file.name)}`, file));
}

function chooseFiles() {
  const input = h("input", { type: "file", accept: ".html,.htm,.xhtml,.mhtml,.mht,.har,.json,.xml,.rss,.atom", multiple: true });
  input.onchange = guarded(() => upload(input.files));
  input.click();
}

async function openRule(rule) {
  if (!rule.parameters.length) return open({ rule: rule.name, arguments: {} });
  const [controls, read] = await argumentInputs(rule, { text: state.text });
  return ask(`Open ${rule.name}(…)`, controls, [
    { label: "Open", action: () => open({ rule: rule.name, arguments: read() }) },
  ]);
}

/** From now on the spec fetches its pages in a real browser. What is shown of them still runs nothing. */
async function openInBrowser() {
  const url = address.value.trim();
  await edit("browser");
  await open({ url });
}

function sources() {
  const tests = state.name ? state.name.replace(/\.w4f$/i, ".pages/") : "\0";
  const rules = state.outline.rules.map((rule) => ({
    label: `${rule.name}(${rule.parameters.map((each) => each.name).join(", ")})`,
    icon: "play",
    detail: rule.kind,
    action: () => openRule(rule),
  }));
  const files = state.folder.pages
    .toSorted((a, b) => b.startsWith(tests) - a.startsWith(tests))
    .map((file) => ({
      label: file,
      icon: "file",
      detail: file.startsWith(tests) && "test",
      action: () => open({ file }),
    }));
  return { rules, files, computer: { label: "A file on this computer…", icon: "folder", action: chooseFiles } };
}

async function offerSources({ currentTarget }) {
  await loadFolder();
  const { rules, files, computer } = sources();
  menu(currentTarget, [
    computer,
    /^https?:/.test(address.value) && {
      label: "This address, after its scripts have run",
      icon: "globe",
      action: openInBrowser,
    },
    /\benv\s*\(/.test(state.text) && { label: "Secrets…", icon: "edit", action: changeSecrets },
    rules.length && "Retrieval rules",
    ...rules,
    files.length && "In this folder",
    ...files,
  ]);
}

export async function closePages(pages) {
  const at = state.pages.indexOf(currentPage());
  state.pages = state.pages.filter((page) => !pages.includes(page));
  await turnTo(currentPage() ?? state.pages[Math.min(at, state.pages.length - 1)]);
  await call("close", { pages: pages.map((page) => page.id) });
}

function draw() {
  const tab = (page) =>
    h(
      ".tab",
      { class: page.id === state.page ? "current" : "" },
      h(
        "button",
        {
          type: "button",
          role: "tab",
          ariaSelected: page.id === state.page,
          title: page.url ?? page.name,
          onclick: guarded(() => turnTo(page)),
        },
        state.outline.kinds.length > 1 && h("span.pill", null, page.kind),
        h("span.title", null, page.title),
      ),
      button("", () => closePages([page]), { icon: "close", title: `Close ${page.title}`, class: "quiet small" }),
    );
  redraw($("tabs"), state.pages.length ? state.pages.map(tab) : h("h2", null, "Page"));
  bringIntoView($("tabs"), ".current");
  $("welcome").hidden = Boolean(state.page);
  if (!state.page) welcome();
}

function welcome() {
  const { rules, files, computer } = sources();
  const link = ({ label, icon: name, action }) => button(label, action, { icon: name, class: "quiet" });
  const group = (title, items) =>
    items.length > 0 && h("section", null, h("h3", null, title), items.slice(0, 5).map(link));
  const specs = state.text.trim() ? [] : state.folder.specs;
  redraw(
    $("welcome"),
    h("h1", null, "Start with a page"),
    h("p", null, "Paste its address above, or drop a saved page here. Then click the values that you want."),
    button(computer.label, computer.action, { icon: computer.icon }),
    h(
      ".groups",
      null,
      group(
        "Specs in this folder",
        specs.map((name) => ({ label: name, icon: "file", action: () => emit("open-spec", name) })),
      ),
      group("Retrieval rules", rules),
      group("Pages in this folder", files),
    ),
  );
}
