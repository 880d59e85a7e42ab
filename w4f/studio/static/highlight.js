// Cuts a spec, JSON, XML or a DTD into tokens for colouring. What is right or wrong is for the compiler to say.

import { h } from "./dom.js";
import words from "./vocabulary.js";

const STRING = /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/;
const NAME = /[\p{L}_][\p{L}\p{M}\p{N}_]*(?:-[\p{L}\p{N}_]+)*/u;
const TYPES = words.types.map(({ name }) => name).join("|");

const LANGUAGES = {
  w4f: {
    comment: /\/\/.*/,
    string: STRING,
    regex: /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^\/\\\n\[])+\/[a-z]*/,
    keyword: new RegExp(
      String.raw`\b(?:${words.keywords.join("|")})\b|\b(?:${words.clauses.join("|")})(?=:)|(?<![.\w-])call(?= +[\p{L}_])`,
      "u",
    ),
    name: new RegExp(String.raw`(?<![.\[]|[:|] ?)${NAME.source}(?= *(?::|=(?![=~])))`, "u"),
    type: new RegExp(String.raw`(?<![.(\w-])(?:${TYPES}|\p{Lu}[\p{L}\p{N}_]*)(?![\w-])`, "u"),
    call: new RegExp(String.raw`\b(?:${words.calls.join("|")}|env)(?=\()`),
    value: new RegExp(String.raw`(?<=\.)(?:${words.values.join("|")})\b|\b(?:${words.operators.join("|")})\b|(?<=, ?)html\b`),
    plain: NAME,
    number: /\d+(?:\.\d+)?/,
    mark: /->|\[\*\]|[#|?]/,
  },
  json: { name: /"(?:[^"\\]|\\.)*"(?=:)/, string: STRING, number: /-?\d[\d.e+-]*/, keyword: /true|false|null/ },
  xml: { keyword: /<[!?]\w+|#[A-Z]+|\?>/, call: /<\/?[^\s>\/]+>?|\/?>/, string: /(?<==)"[^"]*"/ },
};

const patterns = Object.fromEntries(
  Object.entries(LANGUAGES).map(([language, kinds]) => {
    const groups = Object.entries(kinds).map(([kind, pattern]) => `(?<${kind}>${pattern.source})`);
    return [language, new RegExp(groups.join("|"), "gu")];
  }),
);

/** A line as nodes. `ranges` are `{span, className}`, counted from the `offset` of the line. */
export function paintLine(line, language, offset = 0, ranges = []) {
  const spans = [...line.matchAll(patterns[language])].map((found) => ({
    span: [offset + found.index, offset + found.index + found[0].length],
    className: `t-${Object.keys(found.groups).find((kind) => found.groups[kind] !== undefined)}`,
  }));
  const end = offset + line.length;
  const marked = ranges.filter(({ span }) => span[0] < end && span[1] > offset);
  const edges = [...spans, ...marked].flatMap(({ span }) => span).filter((at) => at > offset && at < end);
  const cuts = [...new Set([offset, ...edges, end])].sort((a, b) => a - b);
  let next = 0;
  return cuts.slice(1).map((to, at) => {
    const from = cuts[at];
    while (spans[next]?.span[1] <= from) next++;
    const covering = [spans[next], ...marked].filter((each) => each && each.span[0] <= from && each.span[1] >= to);
    const text = line.slice(from - offset, to - offset);
    return covering.length ? h("span", { class: covering.map((each) => each.className).join(" ") }, text) : text;
  });
}

export function paint(text, language) {
  const lines = text.trimEnd().split("\n");
  return h(
    "pre.code",
    null,
    lines.map((line, at) => h("div", null, at < 1500 ? paintLine(line, language) : line)),
  );
}
