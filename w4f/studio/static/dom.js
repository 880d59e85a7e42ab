// Building blocks of the interface. Strings always become text nodes: nothing here parses markup.

import { bookmark, holdKeys, refocus } from "./focus.js";
import { carryTyping, forgetTyping, hasTyping } from "./typing.js";

export const $ = (id) => document.getElementById(id);

/** An element from `tag.class.class`, its properties, and its children. */
export function h(what, properties, ...children) {
  const [tag, ...classes] = what.split(".");
  const element = document.createElement(tag || "div");
  element.className = classes.join(" ");
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (value === undefined || value === null) continue;
    if (key === "class") element.classList.add(...value.split(" ").filter(Boolean));
    else if (key === "style") for (const name in value) element.style.setProperty(name, value[name]);
    else if (key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, ...children);
}

/** Replaces an element's children. What is false or absent is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** A key handler that acts on Enter. It returns nothing, because an `onkeydown` that returns false cancels the key. */
export function onEnter(action) {
  return (event) => {
    if (event.key === "Enter" && !event.isComposing) action(event);
  };
}

/** A text box that hands what was typed to `enter`, on Enter and when it is left. */
export function entryBox(properties, enter) {
  const box = h("input", { spellcheck: false, ...properties });
  let entered = box.value;
  const commit = guarded(() => {
    const isChanged = hasTyping(box) && box.value !== entered;
    forgetTyping(box);
    entered = box.value;
    if (isChanged) return enter(box.value);
  });
  return Object.assign(box, { onblur: commit, onkeydown: onEnter(commit) });
}

const ICONS = {
  plus: "M8 3v10M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3 8.500l3.200 3.200L13 4.800",
  down: "M4 6l4 4 4-4",
  right: "M6 4l4 4-4 4",
  undo: "M5.500 3 2.500 6l3 3M2.500 6H10a3.500 3.500 0 0 1 0 7H7",
  redo: "M10.500 3l3 3-3 3M13.500 6H6a3.500 3.500 0 0 0 0 7h3",
  refresh: "M13.500 8a5.500 5.500 0 1 1-1.800-4.100M12.200 1.300v3h-3",
  download: "M8 2.500v8M4.500 7.500 8 11l3.500-3.500M3 13.500h10",
  file: "M4 1.800h5l3.500 3.500v8.900H4zM9 1.800v3.500h3.500",
  folder: "M1.800 3.500h4.400l1.500 1.700h6.500v7.600H1.800z",
  copy: "M5.500 5.500h8v8h-8zM10.500 5.500v-3h-8v8h3",
  trash: "M2.800 4.300h10.400M6 4.300V2.500h4v1.800M4.200 4.300l.600 9.200h6.400l.600-9.200",
  play: "M4.500 2.800v10.400L13 8z",
  pause: "M5.500 3v10M10.500 3v10",
  stop: "M4 4h8v8H4z",
  edit: "M2.500 13.500l.700-3.200 7.600-7.600 2.500 2.500-7.600 7.600z",
  link: "M6.800 9.200l2.400-2.400M7 4.500l1-1a3.200 3.200 0 0 1 4.500 4.500l-1 1M9 11.500l-1 1A3.200 3.200 0 0 1 3.500 8l1-1",
  open: "M9 2.500h4.500V7M13.500 2.500l-6 6M11.500 9.500v4h-9v-9h4",
  next: "M2.500 8h10M9 4l4 4-4 4",
  form: "M2 3h12v4H2zM2 10h6v3H2z",
  pattern: "M6 2h4v3.500H6zM2 10.500h4V14H2zM10 10.500h4V14h-4zM8 5.500V8M4 10.500V8h8v2.500",
  rows: "M2 3h12v10H2zM2 6.500h12M2 9.800h12M6 3v10",
  list: "M6 4h8M6 8h8M6 12h8M2.500 4h.500M2.500 8h.500M2.500 12h.500",
  scissors: "M6 2.500H3.500v11H6M10 2.500h2.500v11H10",
  wand: "M2.500 13.500l8-8M12.500 2v3M11 3.500h3M6.500 2v2M5.500 3h2M13 8.500v2M12 9.500h2",
  warning: "M8 2.200l6.300 11.300H1.700zM8 6.500v3.200M8 11.500v.200",
  flask: "M6 2h4M6.700 2v4L3 13.500h10L9.300 6V2M4.800 10h6.400",
  pointer: "M3.500 2.500l9.500 4.200-4.200 1.900L7 13z",
  globe: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM2 8h12M8 2c-3 3.500-3 8.500 0 12M8 2c3 3.500 3 8.500 0 12",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** `action`, with whatever goes wrong in it shown to the user. */
export function guarded(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      toast(error.message, "error");
    }
  };
}

/** Without a label, `title` names the button. It is busy while its action runs. */
export function button(label, action, { icon: name, ...properties } = {}) {
  const element = h("button", { type: "button", ...properties }, name && icon(name), label && h("span", null, label));
  if (!label) element.ariaLabel = properties.title;
  if (!label) element.classList.add("square");
  element.onclick = async (event) => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await guarded(action)(event);
    element.ariaBusy = null;
  };
  return element;
}

/** `options` are `[value, label]` pairs. */
export function select(label, options, chosen, action) {
  const choices = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", { ariaLabel: label, onchange: guarded((event) => action?.(event.target.value)) }, choices);
}

/** A row of buttons of which one is pressed. An option is `[value, label, disabled]`. */
export function segments(label, options, chosen, action) {
  const one = ([value, text, disabled]) =>
    button(text, () => action(value), { ariaPressed: value === chosen, disabled });
  return h(".segments", { role: "group", ariaLabel: label }, options.map(one));
}

export function labelled(label, control, hint) {
  return h("label.labelled", null, h("span", null, label), control, hint && h("small", null, hint));
}

export function checkbox(label, checked, action) {
  const onchange = guarded((event) => action?.(event.target.checked));
  return h("label.check", null, h("input", { type: "checkbox", checked, onchange }), h("span", null, label));
}

export function empty(name, title, ...more) {
  return h(
    ".empty",
    null,
    icon(name),
    h("strong", null, title),
    more.map((each) => h("p", null, each)),
  );
}

// How long it takes to read a character.
const READING_MS = 60;

export function toast(message, kind = "done") {
  const element = h(`.toast.${kind}`, null, icon(kind === "error" ? "warning" : "check"), h("span", null, message));
  element.onclick = () => element.remove();
  fill($("toasts"), element);
  setTimeout(() => element.remove(), Math.max(kind === "error" ? 9000 : 3500, message.length * READING_MS));
}

/** Items are `{label, icon, detail, action}`; a string is a heading. */
export function menu(anchor, items) {
  const item = (each) => {
    if (typeof each === "string") return h("h3", null, each);
    const choose = () => (element.hidePopover(), each.action());
    const control = button(each.label, choose, { icon: each.icon, role: "menuitem" });
    return fill(control, [...control.children], each.detail && h("small", null, each.detail));
  };
  const element = h(".menu", { popover: "auto", role: "menu" }, items.filter(Boolean).map(item));
  element.ontoggle = (event) => event.newState === "closed" && element.remove();
  element.onkeydown = (event) => {
    const [all, step] = [[...element.querySelectorAll("button")], { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (event.key === "Tab") element.hidePopover();
    if (!step) return;
    event.preventDefault();
    all.at((all.indexOf(document.activeElement) + step) % all.length).focus();
  };
  document.body.append(element);
  element.showPopover();
  const { left, bottom, top } = anchor.getBoundingClientRect();
  const fits = bottom + element.offsetHeight + 12 < innerHeight;
  element.style.left = `${Math.min(left, innerWidth - element.offsetWidth - 8)}px`;
  element.style.top = `${fits ? bottom + 4 : Math.max(8, top - element.offsetHeight - 4)}px`;
  element.querySelector("button")?.focus();
}

/**
 * Asks, and gives what the chosen action gave, or `undefined`. An action is `{label, action, class}`, and the last
 * is the default. If it throws, the dialog stays open and shows why. Afterwards the focus is where it was, or after
 * an action on `focusNext`, and a text area there gets what was typed while the action ran.
 */
export function ask(title, body, actions, { size, focusNext, dismiss = actions.length ? "Cancel" : "Close" } = {}) {
  return new Promise((resolve) => {
    const problem = h("p.problem", { role: "alert" });
    const opener = document.activeElement;
    const findOpener = bookmark(opener, opener.parentElement.closest("[id], dialog") ?? document.body);
    const finish = (answer, next = findOpener()) => {
      if (!dialog.isConnected) return;
      dialog.close();
      dialog.remove();
      if (next) refocus(next);
      resolve(answer);
    };
    const run = async (each) => {
      if (!form.reportValidity()) return;
      const releaseKeys = holdKeys(dialog);
      try {
        finish((await each.action?.()) ?? true, focusNext);
        const typed = releaseKeys();
        if (typed && document.activeElement.matches("textarea")) document.execCommand("insertText", false, typed);
      } catch (error) {
        releaseKeys();
        fill(problem, error.message);
      }
    };
    const last = actions.at(-1);
    const buttons = actions.map((each) =>
      button(each.label, () => run(each), { class: each.class ?? (each === last ? "primary" : "") }),
    );
    const form = h(
      "form",
      { onkeydown: onEnter((event) => event.target.matches("input") && submit(event)) },
      h("h2", null, title),
      h(".body", null, body),
      problem,
      h(
        "footer",
        null,
        button(dismiss, () => finish()),
        buttons,
      ),
    );
    const submit = (event) => (event.preventDefault(), buttons.at(-1)?.click());
    const dialog = h("dialog", { class: size, ariaLabel: title }, form);
    dialog.onclose = () => finish();
    document.body.append(dialog);
    dialog.showModal();
    dialog.querySelector("input")?.select();
  });
}

export function debounced(action, delay) {
  let timer;
  return (...given) => {
    clearTimeout(timer);
    timer = setTimeout(guarded(action), delay, ...given);
  };
}

export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

const waiting = new Map();

/** Draws a panel once nothing in it is held down, since a control that goes away under a press gets no click. */
export function whenReleased(panel, draw) {
  clearTimeout(waiting.get(panel));
  // A list that has opened takes the release for itself.
  if (panel.matches(":active:not(:has(select:active))")) waiting.set(panel, setTimeout(whenReleased, 20, panel, draw));
  else draw();
}

export const redraw = (panel, ...children) => whenReleased(panel, () => refill(panel, children));

/** Fills a panel anew, and leaves the keyboard where it was: on the control with the same label, with its typing. */
export function refill(panel, ...children) {
  const active = panel.contains(document.activeElement) ? document.activeElement : null;
  const findTwin = active && bookmark(active, panel);
  const scrolled = [...panel.querySelectorAll(".scroll")].map((each) => [each.scrollLeft, each.scrollTop]);
  const onblur = active?.onblur;
  if (active) active.onblur = null; // Taking a box away would count as leaving it.
  fill(panel, children);
  if (active?.isConnected) active.onblur = onblur;
  panel.querySelectorAll(".scroll").forEach((each, at) => each.scrollTo(...(scrolled[at] ?? [0, 0])));
  const twin = findTwin?.();
  twin?.focus({ preventScroll: true });
  if (twin?.type !== "text") return;
  if (twin.dataset.of === active.dataset.of) carryTyping(active, twin);
  else twin.setSelectionRange(twin.value.length, twin.value.length);
}

/** Scrolls to the panel's part that matches, once the panel is drawn. */
export function bringIntoView(panel, selector) {
  const scroll = () => panel.querySelector(selector)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  requestAnimationFrame(scroll);
}
