// Wires the commands, the status bar item and the two maps to the server.

import * as vscode from "vscode";
import { activeSource } from "./documents";
import { MapPanel, VIEW_TYPE } from "./panel";
import { ProjectPanel } from "./project-panel";
import { Server } from "./server";
import { createStatusItem, pickSelection } from "./status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const projectPanel = new ProjectPanel(server);

  let panel: MapPanel | undefined;
  function adopt(view: vscode.WebviewPanel): MapPanel {
    view.onDidDispose(() => (panel = undefined));
    return (panel = new MapPanel(view, server, vscode.Uri.joinPath(context.extensionUri, "dist")));
  }

  // A code lens passes a URI string and an entry point; the title bar, a `Uri` and its own context.
  async function showBindingMap(uri?: string | vscode.Uri, entry?: unknown): Promise<void> {
    const file = typeof uri === "string" ? vscode.Uri.parse(uri) : uri;
    const document = file ? await vscode.workspace.openTextDocument(file) : activeSource();
    if (document && typeof entry === "string") await server.select(document, { entry });
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    (panel ?? adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Binding Map", beside))).show(
      document,
    );
  }

  context.subscriptions.push(
    createStatusItem(server),
    vscode.commands.registerCommand("hlslBindings.showBindingMap", showBindingMap),
    vscode.commands.registerCommand("hlslBindings.showProjectMap", () => projectPanel.show()),
    vscode.commands.registerCommand("hlslBindings.select", () => pickSelection(server)),
    vscode.commands.registerCommand("hlslBindings.restartServer", () => server.restart()),
    vscode.commands.registerCommand("hlslBindings.showLog", () => server.log.show()),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel(view) {
        // VS Code restores a hidden tab only when it is shown, perhaps after we made a new panel.
        if (panel) view.dispose();
        (panel ?? adopt(view)).show(undefined);
        return Promise.resolve();
      },
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
