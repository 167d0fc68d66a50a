// Decides which program is the server. Until a workspace is trusted, nothing in it can sway that:
// neither its settings nor its files.

import * as path from "node:path";

export interface Host {
  platform: NodeJS.Platform;
  home: string;
  extensionFolder: string;
  workspaceFolder: string | undefined;
  trusted: boolean;
  exists: (file: string) => boolean;
}

/** The setting `hlslBindings.server.path`, by who wrote it. */
export interface PathSetting {
  globalValue?: string | undefined;
  workspaceValue?: string | undefined;
}

const WORKSPACE_FOLDER = "${workspaceFolder}";

/** Returns an absolute path, or a bare name to look for on `PATH`. */
export function findServer(setting: PathSetting, host: Host): string {
  const windows = host.platform === "win32";
  const paths = windows ? path.win32 : path.posix;
  const written = (host.trusted ? setting.workspaceValue : undefined) ?? setting.globalValue ?? "";
  const configured = expand(written, paths, host);
  if (configured !== undefined) {
    return windows && host.exists(`${configured}.exe`) ? `${configured}.exe` : configured;
  }
  const name = windows ? "hlsl-bindings.exe" : "hlsl-bindings";
  const bundled = paths.join(host.extensionFolder, "server", name);
  return host.exists(bundled) ? bundled : name;
}

/** `undefined` when the setting is empty, or points into a workspace that we may not run. */
function expand(written: string, paths: path.PlatformPath, host: Host): string | undefined {
  // Windows Explorer's "Copy as path" adds quotes.
  const text = written.trim().replace(/^"(.*)"$/, "$1");
  if (text === "") return undefined;
  if (/^~[/\\]/.test(text)) return paths.join(host.home, text.slice(2));
  if (paths.isAbsolute(text) || paths.basename(text) === text) return paths.normalize(text);
  if (!host.trusted || host.workspaceFolder === undefined) return undefined;
  return paths.join(host.workspaceFolder, text.replace(WORKSPACE_FOLDER, "."));
}
