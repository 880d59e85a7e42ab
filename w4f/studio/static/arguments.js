// The controls for the arguments of a retrieval rule.

import { call } from "./api.js";
import { h, labelled, select } from "./dom.js";
import { state } from "./store.js";

// The choices may have to be read from the form's page. A slow site does not hold up the dialog for longer than this.
const CHOICES_PATIENCE = 3000;
const BOOLEANS = [
  ["true", "true"],
  ["false", "false"],
];

/**
 * A control for each parameter, and a function that reads them. A parameter that fills a form's `select`, radio
 * buttons or boxes offers their choices. `spec` is `{text}`, or `{spec}` for a file.
 */
export async function argumentInputs(rule, spec, given = {}) {
  const late = new Promise((resolve) => setTimeout(resolve, CHOICES_PATIENCE, {}));
  const pages = state.pages.map((page) => page.id);
  const choices = await Promise.race([call("choices", { ...spec, rule: rule.name, pages }), late]);
  const inputs = rule.parameters.map(({ name, type, default: preset }) => {
    const value = given[name] ?? preset ?? "";
    const offered = Object.hasOwn(choices, name) ? choices[name] : type === "bool" && BOOLEANS;
    if (!offered) return h("input", { name, value });
    // A form takes an option's label for its value, and a default that it lacks must stay in sight.
    const chosen = offered.find(([own]) => own === value) ?? offered.find(([, label]) => label === value);
    const options = chosen || !value ? offered : [[value, value], ...offered];
    return Object.assign(select(name, options, chosen?.[0] ?? value), { name });
  });
  const controls = rule.parameters.map(({ name, type }, at) =>
    labelled([name, " ", h("small", null, type)], inputs[at]),
  );
  return [controls, () => Object.fromEntries(inputs.map((input) => [input.name, input.value]))];
}
