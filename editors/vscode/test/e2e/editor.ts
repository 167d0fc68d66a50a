// Runs the packaged extension in a real VS Code: code-server, shown by headless Chromium.
// `code-server` must be on PATH. VSIX and CHROMIUM name the package and the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import {
  chromium,
  errors,
  type Browser,
  type FrameLocator,
  type Locator,
  type Page,
} from "playwright-core";

const PATIENCE_MS = 60_000;
const PALETTE_MS = 10_000;
const POLL_MS = 25;

export const GONE = { state: "detached" } as const;

export type Step = (name: string, body: () => Promise<void>) => Promise<void>;

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "editor.autoClosingBrackets": "never",
  "files.autoSave": "off",
  "files.hotExit": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export interface Setup {
  /** Copied, so that a test may change it. */
  folder: string;
  /** More files to write there. */
  files?: Record<string, string>;
  open?: string;
  settings?: Record<string, unknown>;
  untrusted?: boolean;
}

export class Editor {
  /** The page inside the panel of either map. */
  readonly map: FrameLocator;
  readonly statusBar: Locator;
  readonly problems: Locator;
  readonly toasts: Locator;

  constructor(
    readonly page: Page,
    readonly workspace: string,
  ) {
    this.map = page.frameLocator("iframe.webview").frameLocator("#active-frame");
    this.statusBar = page.locator(".statusbar");
    this.problems = page.locator(".markers-panel");
    this.toasts = page.locator(".notifications-toasts");
  }

  run(command: string): Promise<void> {
    return this.search(`>${command}`, command);
  }

  async pick(label: string): Promise<void> {
    await this.row(label).click();
  }

  private row(label: string): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
  }

  /** The palette closes when an editor or a panel that is still loading takes the focus. */
  async search(query: string, label: string): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    const brief = { timeout: PALETTE_MS };
    for (;;) {
      try {
        await this.page.keyboard.press("F1");
        await this.page.locator(".quick-input-box input").fill(query, brief);
        await this.row(label).click(brief);
        return;
      } catch (error) {
        if (!(error instanceof errors.TimeoutError) || Date.now() > deadline) throw error;
      }
    }
  }

  /** The lines on screen that hold this text. Inlay hints count as text. */
  line(text: string): Locator {
    return this.page.locator(".view-line", { hasText: text });
  }

  /** Opens a file of the workspace, with the cursor at its start. */
  async open(name: string): Promise<void> {
    await this.search(`${this.path(name)}:1:1`, path.basename(name));
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  async closeWithoutSaving(): Promise<void> {
    await this.run("View: Close Editor");
    await this.page.getByRole("button", { name: "Don't Save" }).click();
  }

  /** Waits until the Problems panel lists exactly these files. */
  expectProblemsIn(names: string[]): Promise<void> {
    const files = this.problems.locator(".resource-label-container .monaco-icon-label-container");
    return eventually(names, async () => {
      const labels = await files
        .filter({ visible: true })
        .evaluateAll((nodes) =>
          nodes.map((node) => [...node.children].map((part) => part.textContent)),
        );
      return labels.map((parts) => parts.toReversed().filter(Boolean).join("/"));
    });
  }

  /** The extension's output channel, which the panel shows only in part. */
  log(): string {
    const logs = path.join(this.workspace, "../data/logs");
    const files = fs.readdirSync(logs, { recursive: true, encoding: "utf8" });
    const ours = files.filter((file) => file.endsWith("HLSL Bindings.log"));
    return ours.map((file) => fs.readFileSync(path.join(logs, file), "utf8")).join("");
  }

  waitForLog(pattern: RegExp, count: number): Promise<void> {
    return eventually(count, () => this.log().match(pattern)?.length);
  }

  path(name: string): string {
    return path.join(this.workspace, name);
  }

  write(name: string, text: string): void {
    writeFiles(this.workspace, { [name]: text });
  }

  remove(name: string): void {
    fs.rmSync(this.path(name), { recursive: true });
  }

  configure(settings: Record<string, unknown>): void {
    this.write(".vscode/settings.json", JSON.stringify(settings));
  }
}

async function eventually(expected: unknown, look: () => unknown): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!isDeepStrictEqual(await look(), expected)) {
    if (Date.now() > deadline) assert.deepEqual(await look(), expected);
    await setTimeout(POLL_MS);
  }
}

export async function withEditor(
  setup: Setup,
  use: (editor: Editor) => Promise<void>,
): Promise<void> {
  const home = fs.mkdtempSync(path.join(tmpdir(), "hlsl-bindings-"));
  const workspace = path.join(home, path.basename(setup.folder));
  fs.cpSync(setup.folder, workspace, { recursive: true });
  writeFiles(workspace, setup.files ?? {});
  writeFiles(home, {
    "config.yaml": "{}",
    "data/User/settings.json": JSON.stringify({ ...QUIET_SETTINGS, ...setup.settings }),
  });

  const options = { cwd: home, env: { ...process.env, HOME: home, EXTENSIONS_GALLERY: "{}" } };
  const state = [
    `--config=${home}/config.yaml`,
    `--user-data-dir=${home}/data`,
    `--extensions-dir=${home}/extensions`,
  ];
  execFileSync("code-server", [...state, "--install-extension", required("VSIX")], options);
  const flags = [
    ...["--bind-addr=127.0.0.1:0", "--auth=none", "--ignore-last-opened"],
    ...["--disable-telemetry", "--disable-update-check", "--disable-proxy"],
    ...(setup.untrusted ? [] : ["--disable-workspace-trust"]),
  ];
  // In a group of its own: the extension host and the language server outlive their parent.
  const server = spawn("code-server", [...state, ...flags], {
    ...options,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const closed = once(server, "close");
  const stop = () => server.pid !== undefined && process.kill(-server.pid, "SIGKILL");
  process.once("SIGINT", stop).once("SIGTERM", stop);
  try {
    const address = await listeningAddress(server.stdout);
    await browse(address, workspace, setup.open, use);
  } finally {
    process.off("SIGINT", stop).off("SIGTERM", stop);
    if (server.exitCode === null && server.signalCode === null) stop();
    await closed;
    fs.rmSync(home, { recursive: true, maxRetries: 5 });
  }
}

async function listeningAddress(log: NodeJS.ReadableStream): Promise<URL> {
  for await (const line of createInterface(log)) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (address !== undefined) {
      setImmediate(() => log.resume());
      return new URL(address);
    }
  }
  throw new Error("code-server ended before it listened");
}

async function browse(
  address: URL,
  folder: string,
  file: string | undefined,
  use: (editor: Editor) => Promise<void>,
): Promise<void> {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.route(
      (url) => url.hostname !== address.hostname,
      (route) => route.abort(),
    );
    // Without the page's own host in the URI, the file opens but gets no squiggles.
    const opening = ["openFile", `vscode-remote://${address.host}${folder}/${file ?? ""}`];
    const payload = JSON.stringify(file === undefined ? [] : [opening]);
    await page.goto(`${address.origin}/?${new URLSearchParams({ folder, payload }).toString()}`);
    await use(new Editor(page, folder)).catch(async (error: unknown) => {
      await page.screenshot({ path: `out/failure-${path.basename(file ?? folder)}.png` });
      throw error;
    });
  } finally {
    await browser.close();
  }
}

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: required("CHROMIUM"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}

export function required(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`Set ${variable}, or run tests/editors/run`);
  return value;
}
