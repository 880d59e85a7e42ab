// The pattern builder: a role for each node of the element that a pattern was drawn from.

import { checkbox, entryBox, h, select } from "./dom.js";
import { TAKES } from "./picker.js";
import { edit, emit, hover, keyOf, state } from "./store.js";

const ROLES = ["required", "optional", "captured", "ignored"];

export function patternSettings(field) {
  const drawing = state.drawings[keyOf(field.names)];
  const heading = h("h3", null, "Nodes of the pattern");
  if (drawing?.rule !== field.rule) {
    const hint = "This pattern is edited in the spec. To draw a new one, click an element and choose Pattern.";
    return h("section", null, heading, h("small", null, hint));
  }
  const isInView = drawing.page === state.page;
  const change = async (row, changed) => {
    const now = state.drawings[keyOf(field.names)];
    const { role, name, take, optional } = { ...now.rows.find((each) => each.node === row.node), ...changed };
    const roles = { ...now.roles, [row.node]: { role, name, take, optional } };
    await edit("pattern", { names: field.names, node: drawing.rows[0].node, from: drawing.page, roles }).catch(
      (error) => {
        emit("settings");
        throw error;
      },
    );
  };
  const part = (row, at) => {
    const what = `node ${at + 1}, ${row.label}`;
    const roles = (row.depth ? ROLES : ["required", "captured"]).map((role) => [role, role]);
    const takes = TAKES.filter(([take]) => row.takes.includes(take));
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
  return h("section", null, heading, h(".parts", null, drawing.rows.map(part)));
}
