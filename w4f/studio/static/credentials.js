// Asks for a spec's secrets and for a site's password. Only the studio's server keeps them, and only in memory.

import { call } from "./api.js";
import { ask, h, labelled } from "./dom.js";

const KEPT_IN_MEMORY = "The studio keeps them in memory until it stops, and writes them to no file.";

export const isLoginFailure = (message) => message.startsWith("the login failed");
export const wantsPassword = (message) => !isLoginFailure(message) && message.includes("answered 401");

const secretInput = (properties) => h("input", { type: "password", autocomplete: "off", ...properties });

/**
 * Asks for the secrets that a spec lacks, or with `again` for all of them, and tells whether any were given.
 * `spec` is `{text}`, `{spec}` for a file or `{job}`. `problem` says what was wrong with the last ones.
 */
export async function askSecrets(spec, { again = false, problem } = {}) {
  const { secrets, sites } = await call("secrets/list", spec);
  const asked = secrets.filter((each) => again || !each.known);
  if (!asked.length) return false;
  const inputs = asked.map(({ name, known }) =>
    secretInput({ name, required: !known, placeholder: known ? "as before" : "" }),
  );
  const body = [
    problem && h("p.problem", null, problem),
    h("p", null, `The spec sends these to ${sites.join(", ") || "the site that you open"}. ${KEPT_IN_MEMORY}`),
    inputs.map((input) => labelled(input.name, input)),
  ];
  const action = () => {
    const typed = inputs.filter((input) => input.value).map((input) => [input.name, input.value]);
    return call("secrets/set", { ...spec, values: Object.fromEntries(typed) });
  };
  return Boolean(await ask("Secrets", body, [{ label: "Continue", action }]));
}

/** Asks for the user and the password of a site that has answered 401, and tells whether they were given. */
export async function askPassword(url) {
  const user = h("input", { required: true, autocomplete: "off", spellcheck: false });
  const password = secretInput();
  const body = [
    h("p", null, `${new URL(url).origin} asks for a user and a password. ${KEPT_IN_MEMORY}`),
    labelled("User", user),
    labelled("Password", password),
  ];
  const action = () => call("secrets/password", { url, user: user.value, password: password.value });
  return Boolean(await ask("Log in", body, [{ label: "Continue", action }]));
}
