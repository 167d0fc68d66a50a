// Runs the packaged extension in a real VS Code: code-server, shown by headless Chromium.
// `code-server` must be on PATH. VSIX and CHROMIUM name the package and the browser.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { chromium, type FrameLocator, type Locator, type Page } from "playwright-core";

const PATIENCE_MS = 60_000;

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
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
  open: string;
  settings?: Record<string, unknown>;
  untrusted?: boolean;
}

export class Editor {
  /** The page inside the Binding Map's panel. */
  readonly map: FrameLocator;
  readonly statusBar: Locator;

  constructor(
    readonly page: Page,
    readonly workspace: string,
  ) {
    this.map = page.frameLocator("iframe.webview").frameLocator("#active-frame");
    this.statusBar = page.locator(".statusbar");
  }

  async run(command: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${command}`);
    await this.pick(command);
  }

  async pick(label: string): Promise<void> {
    await this.page
      .locator(".quick-input-list .monaco-list-row", { hasText: label })
      .first()
      .click();
  }

  /** The lines on screen that hold this text. Inlay hints count as text. */
  line(text: string): Locator {
    return this.page.locator(".view-line", { hasText: text });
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
  file: string,
  use: (editor: Editor) => Promise<void>,
): Promise<void> {
  const browser = await chromium.launch({
    executablePath: required("CHROMIUM"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.route(
      (url) => url.hostname !== address.hostname,
      (route) => route.abort(),
    );
    // Without the page's own host in the URI, the file opens but gets no squiggles.
    const payload = JSON.stringify([
      ["openFile", `vscode-remote://${address.host}${folder}/${file}`],
    ]);
    await page.goto(`${address.origin}/?${new URLSearchParams({ folder, payload }).toString()}`);
    await use(new Editor(page, folder)).catch(async (error: unknown) => {
      await page.screenshot({ path: `out/failure-${path.basename(file)}.png` });
      throw error;
    });
  } finally {
    await browser.close();
  }
}

function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}

function required(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`Set ${variable}, or run tests/editors/run`);
  return value;
}
