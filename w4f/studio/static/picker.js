// What can be done with a clicked node: the card that opens beside it.

import { call } from "./api.js";
import { $, button, checkbox, fill, guarded, h, onEnter, refill, segments, toast } from "./dom.js";
import { sourceOf } from "./fetching.js";
import { around, childrenOf, labelOf, parentOf, tagOf } from "./nodes.js";
import { closePages, open as openPage, openLink } from "./opener.js";
import { placeOf } from "./page.js";
import { context, currentPage, edit, emit, fieldAt, hover, on, selectedField, state } from "./store.js";

export const TAKES = [
  ["text", "Text"],
  ["link", "Link"],
  ["image", "Image"],
  ["source", "Source"],
];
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
  const facts = await call("pick", context({ node: picked.node, part: picked.part }));
  if (mine !== latest) return;
  const take = TAKES.find(([each]) => facts.takes[each]?.value && each !== "link")[0];
  draw({ ...picked, part: facts.part ? picked.part : null }, facts, { take, name: null, within: true });
  const card = $("picker");
  card.hidden = false;
  const { left, top, bottom } = placeOf(picked.node);
  const { offsetWidth: width, offsetHeight: height } = card;
  // Over the page if it fits there, so that the results stay in sight.
  const [below, above, stage] = [bottom + 8, top - height - 8, $("stage").getBoundingClientRect()];
  const isBelow = below + height <= (above >= stage.top ? stage.bottom : innerHeight);
  card.style.left = `${Math.max(8, Math.min(left, innerWidth - width - 8))}px`;
  card.style.top = `${isBelow ? below : Math.max(8, above)}px`;
  const first = card.querySelector(".teach .primary") ?? card.querySelector("input");
  first?.focus();
  first?.select?.();
}

function draw(picked, facts, choice) {
  const { node, part } = picked;
  const taken = facts.takes[choice.take];
  const value =
    part && choice.take === "text" ? [facts.part[0], h("mark", null, facts.part[1]), facts.part[2]] : taken.value;
  const top = [
    h(
      "header",
      null,
      crumbs(node),
      facts.clickable &&
        button("", () => openLink(node), {
          icon: "open",
          title: "Open this link as a sample page",
          class: "quiet small",
        }),
      button("", close, { icon: "close", title: "Close", class: "quiet small" }),
    ),
    h("p.value", null, value),
  ];
  if (facts.refusal) return fill($("picker"), top, h("p.problem", null, facts.refusal));

  const teaching = teachings(picked, facts);
  const name = h("input", { ariaLabel: "Name of the new field", value: choice.name ?? taken.name, spellcheck: false });
  const add = button(
    "Add field",
    () => act("add", { node, part, name: name.value, take: choice.take, within: choice.within ? facts.within : null }),
    { class: teaching.some((each) => each.matches(".primary")) ? "" : "primary" },
  );
  name.oninput = () => (choice.name = name.value);
  name.onkeydown = onEnter(() => add.click());
  const takes = TAKES.map(([each, label]) => [each, label, !facts.takes[each]]);
  refill(
    $("picker"),
    top,
    teaching.length > 0 && h(".teach", null, teaching),
    h(
      ".new",
      null,
      h(".line", null, name, add),
      segments("Take", takes, choice.take, (take) => draw(picked, facts, { ...choice, take })),
      facts.within &&
        checkbox(["From each of the ", h("b", null, facts.within.at(-1))], choice.within, (on) => (choice.within = on)),
    ),
    h("footer", null, others(node, facts, choice)),
    h("footer.steps", { role: "group", ariaLabel: "Steps in a browser" }, browserSteps(node)),
  );
}

/** The way up from the node, and to its text: a click may have hit more or less than was meant. */
function crumbs(node) {
  const [only, ...more] = childrenOf(node);
  const down = only !== undefined && !more.length && tagOf(only) !== "pcdata" ? [only] : [];
  const texts = more.length ? childrenOf(node).filter((child) => tagOf(child) === "pcdata") : [];
  const way = [...around(node).slice(0, 4).reverse(), ...down, ...(texts.length === 1 ? texts : [])];
  const crumb = (each) =>
    button(each === node ? labelOf(each) : tagOf(each), () => open({ node: each }), {
      title: labelOf(each),
      ariaCurrent: each === node,
      onpointerenter: () => hover(each, "picker"),
      onpointerleave: () => hover(null),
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

const hitAround = (field, node) => around(node).find((each) => field.hits.some(([hit]) => hit === each));

/** The ways in which the node can teach a field that is there already. */
function teachings({ node, part }, facts) {
  const selected = selectedField();
  const values = [selected, ...state.shown.fields].filter((field) => field?.shape === "value" && field.teachable);
  const near = around(node).slice(0, 3);
  const owner = values.find((field) => near.includes(hitAround(field, node)));
  const list = fieldAt(facts.within);
  const teach = (field, how, label, icon, look) => {
    const details = { names: field.names, node, how };
    return button(label, () => act("teach", details), { icon, class: look });
  };
  const nameOf = (field) => `“${field.names.at(-1)}”`;
  const offers = [];
  if (part && owner?.take === "text" && hitAround(owner, node) === node) {
    const cut = () => act("part", { names: owner.names, node, part });
    offers.push(button(`Keep only this part in ${nameOf(owner)}`, cut, { icon: "scissors", class: "primary" }));
  }
  if (selected?.teachable && hitAround(selected, node) === undefined && !part && !owner) {
    const look = isAlike(selected, node) || !selected.hits.length ? "primary" : "quiet";
    const parent = fieldAt(selected.names.slice(0, -1));
    const item = parent && hitAround(parent, node);
    const hasOne = parent ? selected.hits.some(([hit]) => around(hit).includes(item)) : selected.hits.length > 0;
    if (selected.shape !== "value") {
      if (selected.many) offers.push(teach(selected, "add", `Add to ${nameOf(selected)}`, "plus", ""));
    } else if (selected.many || !hasOne) {
      offers.push(teach(selected, "add", `Add to ${nameOf(selected)}`, "plus", look));
    } else {
      if (!parent) offers.push(teach(selected, "records", `Another ${nameOf(selected)}: make records`, "rows", look));
      offers.push(teach(selected, "list", `List of ${nameOf(selected)}`, "list", parent ? look : "quiet"));
      offers.push(teach(selected, "instead", `Use as ${nameOf(selected)}`, "check", "quiet"));
    }
  }
  if (list?.teachable && !part)
    offers.push(teach(list, "reject", `Not one of ${nameOf(list)}`, "close", owner ? "" : "quiet"));
  if (owner && !part) offers.push(teach(owner, "reject", `Wrong ${nameOf(owner)}`, "close"));
  return offers;
}

/** Whether the node stands as the field's own nodes do. This only decides which button is the default. */
function isAlike(field, node) {
  const shape = (each) => [labelOf(each).replace(/#[^.]*/, ""), ...around(each).map(tagOf)].join();
  const column = (each) =>
    around(each)
      .filter((cell) => tagOf(cell) === "td")
      .map((cell) => childrenOf(parentOf(cell)).indexOf(cell));
  const own = shape(node) + column(node);
  return field.hits.slice(0, 50).some(([hit]) => shape(hit) + column(hit) === own);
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

function others(node, facts, choice) {
  const follow = async () => {
    await act("follow", { node, within: choice.within ? facts.within : null });
    await openLink(node);
  };
  return [
    (facts.clickable || facts.scripted) &&
      small("Next page", "next", "A crawl goes on through this link", () => act("next", { node })),
    facts.clickable && small("Detail link", "link", "Open this link, and take fields from its page too", follow),
    facts.form && small("Form", "form", "Write a retrieval rule that sends this form", () => act("form", { node })),
    small("Pattern", "pattern", "Find all that has the shape of this element", () =>
      act("pattern", { node, roles: {} }),
    ),
  ];
}
