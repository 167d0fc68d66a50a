// Bundles the extension and its webview into `dist`.

import * as path from "node:path";
import { build } from "esbuild";

export const extensionFolder = path.dirname(import.meta.dirname);

const common = { absWorkingDir: extensionFolder, bundle: true, minify: true, outdir: "dist" };

export const { metafile } = await build({
  ...common,
  entryPoints: ["src/extension.ts"],
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

await build({
  ...common,
  entryPoints: [
    { in: "src/webview/main.ts", out: "map" },
    { in: "src/webview/map.css", out: "map" },
  ],
  target: "chrome122",
});
