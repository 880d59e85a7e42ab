// Runs the extension against stand-ins for VS Code and its language client, and prints what it asked of them.

const Module = require("node:module");

const calls = [];
const settings = { command: "w4fc" };
let onChange;

class LanguageClient {
  constructor(id, name, server) {
    this.line = [server.command, ...server.args].join(" ");
  }
  async start() {
    if (this.line.startsWith("missing")) throw new Error("ENOENT");
    this.running = true;
    calls.push(`start ${this.line}`);
  }
  async stop() {
    calls.push(`stop ${this.line}`);
  }
  isRunning() {
    return this.running;
  }
}

const standIns = {
  "vscode-languageclient/node": { LanguageClient },
  vscode: {
    window: { showErrorMessage: (message) => calls.push(message) },
    workspace: {
      getConfiguration: () => ({ get: (name) => settings[name] }),
      onDidChangeConfiguration: (listener) => (onChange = listener),
    },
  },
};
const load = Module.prototype.require;
Module.prototype.require = function (name) {
  return standIns[name] ?? load.call(this, name);
};

async function main() {
  const extension = require("../extension.js");
  await extension.activate({ subscriptions: [] });
  settings.command = "missing";
  await onChange({ affectsConfiguration: (name) => name === "w4f.command" });
  await extension.deactivate();
  console.log(JSON.stringify(calls));
}

main();
