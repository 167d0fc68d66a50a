// The Project Map's panel: the page of `map --format html`, for the whole workspace. It is drawn
// when it is asked for, since drawing it at each edit would lose the reader's place.

import * as vscode from "vscode";
import type { Server } from "./server";

export class ProjectPanel {
  private panel: vscode.WebviewPanel | undefined;
  private uris = new Map<string, string>();

  constructor(private readonly server: Server) {}

  async show(): Promise<void> {
    const progress = { location: vscode.ProgressLocation.Window, title: "Mapping the project" };
    const map = await vscode.window.withProgress(progress, () => this.server.projectMap());
    if (!map) {
      void vscode.window.showErrorMessage("The HLSL Bindings server is not running.");
      return;
    }
    this.uris = new Map(Object.entries(map.uris));
    this.panel ??= this.create();
    this.panel.webview.html = map.html;
    this.panel.reveal();
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "hlslBindings.projectMap",
      "Project Map",
      vscode.ViewColumn.Active,
      { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true },
    );
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage((site: { file: string; line: number }) => this.reveal(site));
    return panel;
  }

  private async reveal({ file, line }: { file: string; line: number }): Promise<void> {
    const uri = this.uris.get(file);
    if (uri === undefined) return;
    await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
      viewColumn: vscode.ViewColumn.Beside,
      selection: new vscode.Range(line - 1, 0, line - 1, 0),
    });
  }
}
