// Keeps one document's binding map current. Only one request is in flight at a time, so answers
// cannot arrive out of order and fast typing cannot pile them up.

import type * as vscode from "vscode";
import type { BindingMap } from "./protocol";
import { describe, type Server } from "./server";

const TYPING_PAUSE_MS = 60;

export class LiveMap implements vscode.Disposable {
  document: vscode.TextDocument | undefined;
  private timer: NodeJS.Timeout | undefined;
  private requests = Promise.resolve();
  private queued = false;
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private show: (map: BindingMap | null) => void,
  ) {
    this.subscription = server.onDidChange(() => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.refresh(), TYPING_PAUSE_MS);
    });
  }

  follow(document: vscode.TextDocument | undefined): void {
    this.document = document;
    this.refresh();
  }

  refresh(): void {
    if (this.queued) return;
    this.queued = true;
    this.requests = this.requests.then(() => this.request());
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscription.dispose();
    this.show = () => undefined;
  }

  private async request(): Promise<void> {
    this.queued = false;
    const document = this.document;
    try {
      const map = document === undefined ? null : await this.server.bindingMap(document);
      if (document === this.document) this.show(map);
    } catch (error) {
      // An edit overtook the request or the server stopped. Either brings another refresh.
      this.server.log.debug(`No binding map: ${describe(error)}`);
    }
  }
}
