// Owns the language server's process, which starts once the workspace or a document needs it.
// Starts and stops run one at a time, and a server that cannot start is always explained to the user.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient, State, type MessageSignature } from "vscode-languageclient/node";
import { needsServer, SYNCHRONIZED, workspaceNeedsServer } from "./documents";
import { findServer } from "./executable";
import { plainText } from "./plain-text";
import type { BindingMap, ProjectMap, Selection } from "./protocol";

const SECTION = "hlslBindings";
const PATH_SETTING = `${SECTION}.server.path`;
const VARIANT_KEY = "variant";
const VERSION_TIMEOUT_MS = 15_000;

/** A request that a restart overtakes is no failure: the editor asks the next server. */
class QuietlyStoppingClient extends LanguageClient {
  override handleFailedRequest<T>(
    type: MessageSignature,
    token: vscode.CancellationToken | undefined,
    error: unknown,
    fallback: T,
    ...rest: [showNotification?: boolean, throwOnCancel?: boolean]
  ): T {
    if (!this.isRunning()) return fallback;
    return super.handleFailedRequest(type, token, error, fallback, ...rest);
  }
}

export class Server {
  readonly log = vscode.window.createOutputChannel("HLSL Bindings", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the state changes, or when any binding map may have. */
  readonly onDidChange = this.changed.event;
  state: "unneeded" | "starting" | "running" | "stopped" = "unneeded";
  private client: LanguageClient | undefined;
  private lifecycle = Promise.resolve();

  constructor(private readonly context: vscode.ExtensionContext) {
    const startFor = (document: vscode.TextDocument) => {
      if (needsServer(document)) this.need();
    };
    const startForWorkspace = async () => {
      if (this.state === "unneeded" && (await workspaceNeedsServer())) this.need();
    };
    const startAnew = () => {
      if (this.state !== "unneeded") void this.restart();
    };
    context.subscriptions.push(
      this.log,
      this.changed,
      vscode.workspace.onDidOpenTextDocument(startFor),
      vscode.workspace.onDidChangeWorkspaceFolders(startForWorkspace),
      vscode.workspace.onDidGrantWorkspaceTrust(startAnew),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(PATH_SETTING)) startAnew();
      }),
    );
    vscode.workspace.textDocuments.forEach(startFor);
    void startForWorkspace();
  }

  private need(): void {
    if (this.state === "unneeded") void this.restart();
  }

  restart(): Promise<void> {
    this.enter("starting");
    return (this.lifecycle = this.stop().then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.lifecycle = this.lifecycle.then(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose().catch((error: unknown) => this.log.warn(describe(error)));
    }));
  }

  async bindingMap(document: vscode.TextDocument): Promise<BindingMap | null> {
    await this.lifecycle;
    if (!this.client?.isRunning()) return null;
    const textDocument = this.client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    return this.client.sendRequest("hlslBindings/bindingMap", { textDocument });
  }

  async projectMap(): Promise<ProjectMap | null> {
    this.need();
    await this.lifecycle;
    return this.client?.isRunning() ? this.client.sendRequest("hlslBindings/projectMap", {}) : null;
  }

  /** The variant is chosen for the workspace, and the rest for the document. */
  async select(document: vscode.TextDocument, change: Partial<Selection>): Promise<void> {
    if ("variant" in change) await this.context.workspaceState.update(VARIANT_KEY, change.variant);
    await this.lifecycle;
    if (!this.client?.isRunning()) return;
    const textDocument = this.client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    await this.client.sendNotification("hlslBindings/select", { textDocument, ...change });
  }

  private async start(): Promise<void> {
    this.enter("starting");
    const command = this.command();
    // Windows looks for a bare name in the working directory first, so that is not the workspace.
    const cwd = this.context.extensionPath;
    try {
      const version = promisify(execFile)(command, ["--version"], {
        cwd,
        timeout: VERSION_TIMEOUT_MS,
      });
      const name = (await version).stdout.trim();
      if (!name.startsWith("hlsl-bindings ")) throw new Error("it is some other program");
      this.log.info(`Starting ${name} from ${command}`);
      this.client = this.createClient(command, cwd);
      await this.client.start();
    } catch (error) {
      this.enter("stopped");
      void this.explainFailure(command, error);
    }
  }

  private command(): string {
    return findServer(vscode.workspace.getConfiguration().inspect<string>(PATH_SETTING) ?? {}, {
      platform: process.platform,
      home: homedir(),
      extensionFolder: this.context.extensionPath,
      workspaceFolder: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
      trusted: vscode.workspace.isTrusted,
      exists: existsSync,
    });
  }

  private createClient(command: string, cwd: string): LanguageClient {
    const client = new QuietlyStoppingClient(
      "hlslBindings",
      "HLSL Bindings",
      { command, args: ["server"], options: { cwd } },
      {
        documentSelector: SYNCHRONIZED,
        outputChannel: this.log,
        initializationOptions: () => vscode.workspace.getConfiguration().get(SECTION),
        middleware: {
          workspace: {
            // A new server path stops this client, which would then log a failure to send.
            didChangeConfiguration: async (sections, next) => {
              if (this.command() === command) await next(sections);
            },
          },
        },
      },
    );
    client.onNotification("hlslBindings/bindingMapChanged", () => this.changed.fire());
    client.onDidChangeState(({ newState }) => {
      if (client !== this.client) return;
      if (newState === State.Running) void this.resume(client);
      else this.enter(newState === State.Starting ? "starting" : "stopped");
    });
    return client;
  }

  /** Gives a new process the variant that was chosen before it, even in an earlier window. */
  private async resume(client: LanguageClient): Promise<void> {
    const variant = this.context.workspaceState.get<string>(VARIANT_KEY) ?? null;
    try {
      await client.sendNotification("hlslBindings/select", { variant });
      if (client === this.client) this.enter("running");
    } catch (error) {
      this.log.warn(describe(error));
    }
  }

  private enter(state: Server["state"]): void {
    this.state = state;
    this.changed.fire();
  }

  private async explainFailure(command: string, error: unknown): Promise<void> {
    const message = `HLSL Bindings cannot start its server, ${command}: ${describe(error)}.`;
    this.log.error(message);
    const choice = await vscode.window.showErrorMessage(
      plainText(message),
      "Set Server Path",
      "Show Log",
    );
    if (choice === "Show Log") this.log.show();
    if (choice === "Set Server Path") {
      await vscode.commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
    }
  }
}

export function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const code = "code" in error ? error.code : undefined;
  if (code === "ENOENT") return "there is no such program";
  if (code === "EACCES") return "it is not executable";
  return error.message.trim();
}
