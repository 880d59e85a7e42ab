// What can be done with a clicked node: the card that opens beside it.

import { call } from "./api.js";
import { $, button, checkbox, fill, guarded, h, onEnter, refill, segments, toast } from "./dom.js";
import { sourceOf } from "./fetching.js";
import { around, childrenOf, isTextNode, labelOf, tagOf, textOf } from "./nodes.js";
import { closePages, open as openPage, openLink } from "./opener.js";
import { hideOverlays, placeOf } from "./page.js";
import { context, currentPage, edit, emit, fieldAt, hover, isDataPage, on, state } from "./store.js";
import { choiceRow, isTextTake, takeLabel, takeRows, typeLabel } from "./takes.js";

let latest = 0;

export function startPicker() {
  on("pick", guarded(open));
  on("tree text", close);
  document.addEventListener("pointerdown", (event) => event.target.closest("#picker, #element") || close());
}

export function close() {
  latest++;
  $("picker").hidden = true;
  emit("picked", null);
}

async function open(picked) {
  const mine = ++latest;
  state.pinned = picked.node;
  emit("pinned");
  emit("picked", picked);
  const { node, part } = picked;
  const facts = await call("pick", context({ node, part, selected: state.selected, marks: state.marks }));
  if (mine !== latest) return;
  // A selection is one of the text that is shown.
  const take = facts.part && !isTextTake(facts.take) ? "text" : facts.take;
  draw({ ...picked, part: facts.part ? part : null }, facts, { take, type: facts.type, name: null, within: true });
  const card = $("picker");
  card.hidden = false;
  const { left, top, bottom } = placeOf(node);
  const { offsetWidth: width, offsetHeight: height } = card;
  // Over the page if it fits there, so that the results stay in sight.
  const [below, above, stage] = [bottom + 8, top - height - 8, $("stage").getBoundingClientRect()];
  const isBelow = below + height <= (above >= stage.top ? stage.bottom : innerHeight);
  // If it fits on neither side, it keeps clear of where the node begins.
  const start = isBelow || above >= 8 ? left : Math.max(left, stage.right - width);
  card.style.left = `${Math.max(8, Math.min(start, innerWidth - width - 8))}px`;
  card.style.top = `${isBelow ? below : Math.max(8, above)}px`;
  const first = card.querySelector(".teach .primary") ?? card.querySelector("input");
  focusOn(first ?? card.querySelector("[aria-current=true]"));
}

function focusOn(control) {
  control.focus();
  control.select?.();
}

function draw(picked, facts, choice) {
  const { node, part } = picked;
  const { unlabelled } = facts.takes[choice.take];
  const isUnlabelled = unlabelled && (choice.isUnlabelled ?? unlabelled.default);
  const taken = { ...facts.takes[choice.take], ...(isUnlabelled && unlabelled) };
  const isPart = part && isTextTake(choice.take);
  const marked = isPart ? facts.part : isUnlabelled && [`${taken.label} `, taken.value, ""];
  const value = marked ? [marked[0], h("mark", null, marked[1]), marked[2]] : taken.value;
  const owner = facts.teachings.find(({ how, names }) => how === "reject" && !isRecord(names));
  const top = [
    h(
      "header",
      null,
      crumbs(picked),
      facts.clickable &&
        button("", () => openLink(node), {
          icon: "open",
          title: "Open this link as a sample page",
          class: "quiet small",
        }),
      button("", close, { icon: "close", title: "Close", class: "quiet small" }),
    ),
    h("p.value", { class: value ? "" : "none" }, value || "Empty here"),
    facts.fullText === choice.take &&
      h("p.remark", null, `The text is cut short. Its attribute “${takeLabel(choice.take)}” has it all.`),
    owner && h("p.remark", null, `The field “${owner.names.at(-1)}” has this already.`),
    layers(picked),
  ];
  if (facts.refusal) return fill($("picker"), top, h("p.problem", null, facts.refusal));

  const name = h("input", { ariaLabel: "Name of the new field", value: choice.name ?? taken.name, spellcheck: false });
  const { types } = taken;
  const isTaught = facts.teachings.some((each) => each.default);
  // Whoever has chosen what to take of the link wants a field.
  const leadsOn = facts.isNextLink && !isTaught && !choice.isChanged;
  const add = button(
    "Add field",
    () => {
      const within = choice.within ? facts.within : null;
      const type = types.find((each) => each.type === choice.type);
      return act("add", { node, part, label: taken.label, name: name.value, take: choice.take, within, ...type });
    },
    { class: isTaught || leadsOn ? "" : "primary" },
  );
  name.oninput = () => (choice.name = name.value);
  // The box of a closed card keeps the focus until the next frame.
  name.onkeydown = onEnter(() => $("picker").hidden || add.click());
  // The focus goes back to the name, so that Enter adds the field as it is now chosen.
  const change = (changed) => {
    draw(picked, facts, { ...choice, ...changed, isChanged: true });
    keepInWindow();
    focusOn($("picker").querySelector("input"));
  };
  const typeOptions = [{ type: "str" }, ...types].map((each) => [each.type, typeLabel(each)]);
  const newField = [
    h(".line", null, name, add),
    takeRows(Object.keys(facts.takes), choice.take, (take) => change({ take, type: "str" })),
    types.length > 0 && choiceRow("Read as", typeOptions, choice.type, (type) => change({ type })),
    unlabelled &&
      checkbox(`Without “${unlabelled.label}”`, isUnlabelled, (on) => change({ isUnlabelled: on, type: "str" })),
    facts.within &&
      checkbox(["From each of the ", h("b", null, facts.within.at(-1))], choice.within, (on) => (choice.within = on)),
  ];
  refill(
    $("picker"),
    top,
    (leadsOn || facts.teachings.length > 0) &&
      h(
        ".teach",
        null,
        leadsOn && nextButton(node, "primary"),
        facts.teachings.map((each) => teachButton(picked, each)),
      ),
    h(".new", null, facts.noField ? h("small", null, facts.noField) : newField),
    (facts.clickable || !isDataPage()) && h("footer", null, others(node, facts, choice, leadsOn)),
    !isDataPage() && h("footer.steps", { role: "group", ariaLabel: "Steps in a browser" }, browserSteps(node)),
  );
}

function keepInWindow() {
  const { style, offsetTop, offsetHeight } = $("picker");
  style.top = `${Math.max(8, Math.min(offsetTop, innerHeight - offsetHeight - 8))}px`;
}

const hovering = (node) => ({ onpointerenter: () => hover(node, "picker"), onpointerleave: () => hover(null) });

/** What else lies at the clicked point, above or beneath the node, and a way to get an overlay out of sight. */
function layers(picked) {
  const others = picked.layers?.filter((node) => !around(node).includes(picked.node) && !around(picked.node).includes(node));
  if (!others?.length) return null;
  const layer = (node) =>
    button(textOf(node).slice(0, 80).trim() || labelOf(node), () => moveTo(picked, node), {
      title: labelOf(node),
      ...hovering(node),
    });
  const hide = () => (hideOverlays(picked.overlays), close());
  return h(
    ".layers",
    { role: "group", ariaLabel: "Also at this point" },
    h("span", null, "Also here"),
    others.map(layer),
    picked.overlays.length > 0 && button("Hide overlay", hide, { class: "hide", title: "The rules still see it" }),
  );
}

const moveTo = ({ layers, overlays }, node) => open({ node, layers, overlays });

/** The way up from the node, and to its text: a click may have hit more or less than was meant. */
function crumbs(picked) {
  const { node } = picked;
  const [only, ...more] = childrenOf(node);
  const down = only !== undefined && !more.length && !isTextNode(only) ? [only] : [];
  const texts = more.length ? childrenOf(node).filter(isTextNode) : [];
  const way = [...around(node).slice(0, 4).reverse(), ...down, ...(texts.length === 1 ? texts : [])];
  const crumb = (each) =>
    button(each === node ? labelOf(each) : tagOf(each), () => moveTo(picked, each), {
      title: labelOf(each),
      ariaCurrent: each === node,
      ...hovering(each),
    });
  return h("nav.crumbs", { ariaLabel: "Around this node" }, way.map(crumb));
}

async function act(action, details) {
  const answer = await edit(action, details);
  close();
  if (answer.note) toast(answer.note);
  if (answer.reopen) await reopen(currentPage());
  return answer;
}

/** Replaces a page with what the spec now fetches for it. A file stays as it is. */
async function reopen(page) {
  const source = sourceOf(page);
  if (!source) return;
  await openPage(source);
  await closePages([page]);
}

// For each way in which a node can teach a field: its button's label, its icon, and its look unless it is the default.
const TEACHINGS = {
  part: [(name) => `Keep only this part in ${name}`, "scissors", ""],
  add: [(name) => `Add to ${name}`, "plus", "quiet"],
  records: [(name) => `Another ${name}: make records`, "rows", "quiet"],
  list: [(name) => `List of ${name}`, "list", "quiet"],
  instead: [(name) => `Use as ${name}`, "check", "quiet"],
  reject: [(name) => `Wrong ${name}`, "close", ""],
  rejectItem: [(name) => `Not one of ${name}`, "close", "quiet"],
};

const isRecord = (names) => fieldAt(names).shape !== "value";

function teachButton({ node, part }, { action, how, names, default: isDefault }) {
  const [label, icon, look] = TEACHINGS[how === "reject" && isRecord(names) ? "rejectItem" : (how ?? action)];
  const teach = () => act(action, { names, node, part, how });
  return button(label(`“${names.at(-1)}”`), teach, { icon, class: isDefault ? "primary" : look });
}

const small = (label, icon, title, action) => button(label, action, { icon, title, class: "quiet" });

/** A script can make a control of any element, so these are offered for all. */
function browserSteps(node) {
  const add = (step) => () => act("step", { node, step });
  return [
    small("Click for more", null, "In a browser, click this until nothing more comes", add("CLICK")),
    small("Scroll for more", null, "In a browser, scroll down until nothing more comes", add("SCROLL")),
    small("Wait for this", null, "In a browser, wait until this is on the page", add("WAIT")),
  ];
}

const nextButton = (node, look) =>
  button("Next page", () => act("next", { node }), { icon: "next", title: "A crawl goes on through this link", class: look });

function others(node, facts, choice, leadsOn) {
  const follow = async () => {
    await act("follow", { node, within: choice.within ? facts.within : null });
    await openLink(node);
  };
  const drawPattern = () => act("pattern", { node, roles: {} });
  return [
    (facts.clickable || facts.scripted) && !leadsOn && nextButton(node, "quiet"),
    facts.clickable && small("Detail link", "link", "Open this link, and take fields from its page too", follow),
    facts.form && small("Form", "form", "Write a retrieval rule that sends this form", () => act("form", { node })),
    !isDataPage() && small("Pattern", "pattern", "Find all that has the shape of this element", drawPattern),
  ];
}
