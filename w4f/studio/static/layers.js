// What lies under the pointer in the frame. A page may stack a backdrop, or a link as large as a card, over its values.

import { around, childrenOf, isTextNode, meant, tagOf } from "./nodes.js";

const PICTURES = /^(img|svg|video|canvas|input|select|textarea|button)$/;
const MAX_OTHER_LAYERS = 3;

/** The elements at a point, topmost first. `nodes` are the frame's by number, and `numbers` the reverse. */
export class Layers {
  constructor(page, nodes, numbers, x, y) {
    Object.assign(this, { nodes, x, y });
    for (const element of page.querySelectorAll("[data-w4f-passed]")) attribute("remove", element, "passed");
    const isDrawn = (element) => Element.prototype.checkVisibility.call(element, { opacityProperty: true });
    const elements = page.elementsFromPoint(x, y).filter((element) => numbers.has(element));
    this.stack = elements.map((element) => numbers.get(element));
    this.drawn = new Set(elements.filter(isDrawn).map((element) => numbers.get(element)));
    this.seen = this.topmostSeen();
    // The pointer passes through what covers that, so that its text can be selected too.
    for (const node of this.stack.slice(0, this.stack.indexOf(this.seen))) attribute("set", nodes[node], "passed");
  }

  /** The node that a click here means, or null. */
  get node() {
    if (this.seen === undefined) return null;
    const text = this.textIn(this.seen);
    return text === undefined ? this.seen : meant(text);
  }

  /** The innermost element of each other layer, above or beneath the one that is seen. */
  get others() {
    const taken = new Set(around(this.seen));
    const others = [];
    for (const node of this.stack) {
      if (!taken.has(node)) others.push(node);
      for (const each of around(node)) taken.add(each);
    }
    return others.slice(0, MAX_OTHER_LAYERS);
  }

  /** The elements that stay in place above the page, as a banner or a dialog's backdrop does, and cover another. */
  get overlays() {
    const isFixed = (node) => /^(fixed|sticky)$/.test(this.style(node).position);
    const overlays = new Set(this.stack.map((node) => around(node).findLast(isFixed)).filter(Boolean));
    const covers = (overlay) => this.stack.some((node) => !around(node).includes(overlay) && !around(overlay).includes(node));
    // One that covers nothing may hold the whole page.
    return [...overlays].filter(covers);
  }

  /** The topmost element that shows something here, or else the one that stands on no other layer. */
  topmostSeen() {
    const floor = this.stack.findIndex((node) => this.drawn.has(node) && isOpaque(this.style(node)));
    const inSight = floor < 0 ? this.stack : this.stack.slice(0, floor + 1);
    return inSight.find((node, at) => {
      const outer = around(node);
      return this.shows(node) || inSight.slice(at).every((below) => outer.includes(below));
    });
  }

  shows(node) {
    const isPicture = PICTURES.test(tagOf(node)) || this.style(node).backgroundImage.includes("url(");
    return this.drawn.has(node) && (isPicture || this.textIn(node) !== undefined);
  }

  /** The element's own text at this point. */
  textIn(element) {
    const holds = ({ left, right, top, bottom }) => this.x >= left && this.x <= right && this.y >= top && this.y <= bottom;
    return childrenOf(element)
      .filter(isTextNode)
      .find((text) => {
        const range = new Range();
        range.selectNodeContents(this.nodes[text]);
        return [...range.getClientRects()].some(holds);
      });
  }

  style(node) {
    return getComputedStyle(this.nodes[node]);
  }
}

/** Takes an overlay out of the view, and lets the page scroll again. The rules still see it. */
export function hideOverlay(element, root) {
  attribute("set", element, "hidden");
  attribute("set", root, "scrolls");
}

// A computed colour has a fourth figure only if it lets something through.
const isOpaque = ({ backgroundColor }) => !/^rgba|\//.test(backgroundColor);

/** Sets or removes one of the marks that the frame's own style sheet goes by. */
function attribute(verb, element, name) {
  Element.prototype[`${verb}Attribute`].call(element, `data-w4f-${name}`, "");
}
