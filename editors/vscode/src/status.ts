// The status bar item: shows the entry point and variant of the active shader, and picks others.

import * as vscode from "vscode";
import { LiveMap } from "./live-map";
import { plainText } from "./plain-text";
import type { BindingMap, Selection } from "./protocol";
import { isShader, type Server } from "./server";

export function createStatusItem(server: Server): vscode.Disposable {
  // Just left of the line and column, beside the other facts about the active editor.
  const item = vscode.window.createStatusBarItem("selection", vscode.StatusBarAlignment.Right, 101);
  item.name = "HLSL Bindings";
  const live = new LiveMap(server, (map) => {
    if (live.document === undefined) item.hide();
    else draw(item, server, map);
  });
  const follow = () => live.follow(activeShader());
  follow();
  return vscode.Disposable.from(
    item,
    live,
    vscode.window.onDidChangeActiveTextEditor(follow),
    // Also fires when the user changes a document's language.
    vscode.workspace.onDidOpenTextDocument(follow),
  );
}

export function activeShader(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document !== undefined && isShader(document) ? document : undefined;
}

function draw(item: vscode.StatusBarItem, server: Server, map: BindingMap | null): void {
  if (server.state === "stopped") {
    item.text = "$(error) HLSL Bindings";
    item.tooltip = "The server is not running. Click to start it again.";
    item.command = "hlslBindings.restartServer";
    item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
  } else if (map === null) {
    item.hide();
    return;
  } else {
    const stage = map.entries.find(({ name }) => name === map.entry)?.stage;
    const entry = map.entry === null ? "No entry point" : `${map.entry} (${stage ?? "library"})`;
    item.text = `$(map) ${plainText(map.variant === null ? entry : `${entry} · ${map.variant}`)}`;
    item.tooltip = "Select the entry point and variant that hover, hints and the Binding Map show";
    item.command = "hlslBindings.select";
    item.backgroundColor = undefined;
  }
  item.show();
}

type Choice = vscode.QuickPickItem & { change?: Partial<Selection> };

export async function pickSelection(server: Server): Promise<void> {
  const document = activeShader();
  const map = document && (await server.bindingMap(document));
  if (!document || !map) return;

  const heading = (label: string): Choice => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const label = (name: string, shown: string | null) =>
    `$(${name === shown ? "check" : "blank"}) ${plainText(name)}`;
  const showMap: Choice = { label: "$(map) Show Binding Map" };
  const choice = await vscode.window.showQuickPick<Choice>(
    [
      heading("entry points"),
      ...map.entries.map(({ name, stage }) => ({
        label: label(name, map.entry),
        description: stage,
        change: { entry: name },
      })),
      heading("variants"),
      ...map.variants.map((name) => ({
        label: label(name, map.variant),
        change: { variant: name },
      })),
      heading(""),
      showMap,
    ],
    { placeHolder: "What should hover, hints and the Binding Map show?", matchOnDescription: true },
  );
  if (choice === showMap) await vscode.commands.executeCommand("hlslBindings.showBindingMap");
  else if (choice?.change) await server.select(document, choice.change);
}
