// Starts `w4fc lsp` for .w4f files, and again when the setting that names the program changes.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const command = vscode.workspace.getConfiguration("w4f").get("command");
  // The client runs the program in the workspace's first folder.
  client = new LanguageClient("w4f", "W4F", { command, args: ["lsp"] }, { documentSelector: [{ language: "w4f" }] });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `"${command} lsp" did not start. Install w4fc with its extra lsp, or give its path in the setting w4f.command.`,
    );
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

async function activate(context) {
  const listener = vscode.workspace.onDidChangeConfiguration(async (change) => {
    if (!change.affectsConfiguration("w4f.command")) return;
    await stop();
    await start();
  });
  context.subscriptions.push(listener);
  await start();
}

module.exports = { activate, deactivate: stop };
