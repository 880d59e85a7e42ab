// Reads a JSON array of specs from standard input. For each it prints its tokens as [text, scope], as VS Code finds them.

const fs = require("node:fs");
const path = require("node:path");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const GRAMMAR = path.join(__dirname, "..", "w4f.tmLanguage.json");

function tokens(grammar, spec) {
  let state = textmate.INITIAL;
  return spec.split("\n").flatMap((line) => {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    return result.tokens.map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes[1] ?? ""]);
  });
}

async function main() {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(GRAMMAR, "utf8"), GRAMMAR),
  });
  const grammar = await registry.loadGrammar("source.w4f");
  const specs = JSON.parse(fs.readFileSync(0, "utf8"));
  console.log(JSON.stringify(specs.map((spec) => tokens(grammar, spec))));
}

main();
