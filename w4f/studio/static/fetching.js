// Gets a page for the workbench: it asks for what the site needs, and says so while the site keeps us waiting.

import { call } from "./api.js";
import { askPassword, askSecrets, isLoginFailure, wantsPassword } from "./credentials.js";
import { $, button, fill, h } from "./dom.js";
import { context, state } from "./store.js";

const SECOND = 1000;
// How each page was opened. An address may hold a password, so this stays out of the state that a reload keeps.
const sources = new Map();

/** What `open` takes to get a page once more, if there is a way. */
export function sourceOf(page) {
  if (sources.has(page.id)) return sources.get(page.id);
  return page.url ? { url: page.url } : null;
}

export async function fetchPage(source) {
  const sent = context(source);
  if (source.file) return call("open", sent);
  const spec = source.job ? { job: source.job } : { text: sent.text };
  await askSecrets(spec);
  for (;;) {
    try {
      const page = await whileWaiting(call(source.job ? "job/open" : "open", sent), source);
      if (source.rule || source.job) sources.set(page.id, source.job ? null : source);
      return page;
    } catch (error) {
      if (!(await askAgain(spec, error.message))) throw error;
    }
  }
}

/** Asks for other credentials if they are what the site refused. Such a message begins with the page's address. */
function askAgain(spec, message) {
  if (isLoginFailure(message)) return askSecrets(spec, { again: true, problem: message });
  const [url] = message.match(/^https?:\S+(?=: )/) ?? [];
  return Boolean(url) && wantsPassword(message) && askPassword(url);
}

export const changeSecrets = () => askSecrets({ text: state.text }, { again: true });

function whileWaiting(request, source) {
  return new Promise((resolve, reject) => {
    const what = source.url?.replace(/^(\w+:\/\/)?[^/]*@/, "$1") ?? "the page";
    const seconds = h("span.seconds");
    const stop = () => {
      end();
      request.then((page) => call("close", { pages: [page.id] })).catch(() => {});
      reject(new Error(`Stopped waiting for ${what}.`));
    };
    const bar = h(".waiting", { role: "status" }, h("span", null, `Waiting for ${what}…`), seconds, button("Stop", stop));
    const began = performance.now();
    const timer = setInterval(() => {
      fill(seconds, `${Math.round((performance.now() - began) / SECOND)} s`);
      if (!bar.isConnected) $("address").after(bar);
    }, SECOND);
    const end = () => {
      clearInterval(timer);
      bar.remove();
    };
    request.finally(end).then(resolve, reject);
  });
}
