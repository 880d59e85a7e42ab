// The pattern builder: a role for each node of the element that a pattern was drawn from.

import { button, checkbox, entryBox, h, select } from "./dom.js";
import { reveal } from "./page.js";
import { edit, emit, fieldAt, hover, state } from "./store.js";
import { takeLabel } from "./takes.js";

const ROLES = ["required", "optional", "captured", "ignored"];

/** A pattern's drawing, with the roles and names that the spec has now. A pattern of a new shape has none. */
function drawingOf(field) {
  const drawing = state.drawings[field.pattern.shape];
  if (!drawing) return null;
  const roles = { ...drawing.roles };
  drawing.drawn.forEach((node, at) => (roles[node] = { ...roles[node], ...field.pattern.roles[at] }));
  return { ...drawing, roles, rows: drawing.rows.map((row) => ({ ...row, ...roles[row.node] })) };
}

export function patternSettings(field) {
  const drawing = drawingOf(field);
  const heading = h("h3", null, "Nodes of the pattern");
  if (!drawing) {
    const hint = "This pattern is edited in the spec. To draw a new one, click an element and choose Pattern.";
    return h("section", null, heading, h("small", null, hint));
  }
  const isInView = drawing.page === state.page;
  const change = async (row, changed) => {
    // The details are read when the edit has its turn, since the one before it may have changed the pattern.
    const details = () => {
      const { roles, drawn, page } = drawingOf(fieldAt(field.names));
      roles[row.node] = { ...roles[row.node], ...changed };
      return { names: field.names, node: drawn[0], from: page, roles, drawn };
    };
    await edit("pattern", details).catch((error) => {
      emit("settings");
      throw error;
    });
  };
  const part = (row, at) => {
    const what = `node ${at + 1}, ${row.label}`;
    const roles = (row.depth ? ROLES : ["required", "captured"]).map((role) => [role, role]);
    const takes = [...new Set([...row.takes, row.take])].map((take) => [take, take ? takeLabel(take) : "As written"]);
    return h(
      `.part.${row.role}`,
      {
        style: { "--depth": Math.min(row.depth, 5) },
        onpointerenter: () => isInView && hover(row.node, "page"),
        onpointerleave: () => hover(null),
      },
      h(
        ".line",
        null,
        h("span.what", { title: row.text }, h("code", null, row.label), " ", row.text),
        select(`Role of ${what}`, roles, row.role, (role) => change(row, { role })),
      ),
      row.role === "captured" &&
        h(
          ".line.capture",
          null,
          entryBox({ ariaLabel: `Name of ${what}`, value: row.name }, (name) => change(row, { name })),
          select(`Take of ${what}`, takes, row.take, (take) => change(row, { take })),
          row.depth > 0 && checkbox("optional", row.optional, (optional) => change(row, { optional })),
        ),
    );
  };
  return h("section", null, heading, isInView && missed(field, drawing), h(".parts", null, drawing.rows.map(part)));
}

/** A pattern passes over what lacks a required node, so the elements like its own that it misses are pointed at. */
function missed(field, { peers = [], rows }) {
  const found = new Set(field.hits.map(([node]) => node));
  const others = peers.filter((node) => !found.has(node));
  if (!others.length) return null;
  const share = `Misses ${others.length} of ${peers.length} elements`;
  const show = () => (reveal(others[0]), hover(others[0], "page"));
  return h(
    ".gap.required",
    { role: "status" },
    h("p", null, h("b", null, share), " like ", h("i", null, rows[0].label), "."),
    h("p", null, "If you want them, make the nodes that they lack optional, or ignore those."),
    h(".line", null, button("Show one", show)),
  );
}
