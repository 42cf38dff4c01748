// Starts `shadergraft lsp`. All that the extension knows of shaders, apart from their colours, is in that server.

const { createRequire } = require('node:module');
const { join } = require('node:path');
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

/** @type {LanguageClient | undefined} */
let client;

/** @param {vscode.ExtensionContext} context */
async function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand('shadergraft.restart', restart),
    vscode.workspace.onDidChangeWorkspaceFolders(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('shadergraft.path')) restart();
    }),
  );
  await restart();
}

async function deactivate() {
  if (client?.isRunning()) await client.dispose();
}

async function restart() {
  await deactivate();
  const command = findBinary();
  const documentSelector = [{ scheme: 'file', pattern: '**/*.{toml,glsl,vert,frag,vsh,fsh,vs}' }, { scheme: 'file', language: 'glsl' }];
  client = new LanguageClient('shadergraft', { command, args: ['lsp'] }, { documentSelector });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot start ${command}. Run "npm install -D shadergraft", or set shadergraft.path.`);
  }
}

/** The project's own release comes before the machine's, so that the editor and the build agree. */
function findBinary() {
  const chosen = vscode.workspace.getConfiguration('shadergraft').get('path', '');
  if (chosen) return chosen;
  const binary = `@shadergraft/${process.platform}-${process.arch}/shadergraft${process.platform === 'win32' ? '.exe' : ''}`;
  for (const folder of vscode.workspace.workspaceFolders ?? []) {
    try {
      const installed = createRequire(join(folder.uri.fsPath, 'package.json')).resolve('shadergraft/package.json');
      return createRequire(installed).resolve(binary);
    } catch {
      // This folder does not have the package.
    }
  }
  return 'shadergraft';
}

module.exports = { activate, deactivate };
