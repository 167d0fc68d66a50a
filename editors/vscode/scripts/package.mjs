// Builds a .vsix for one platform, with the server inside.
//
//     npm run package -- [--server BINARY] [--target win32-x64] [--out FILE] [--schema-url URL]
//
// Without --server, cargo builds the server. The target defaults to this machine's. TOML
// extensions load a schema only from a URL; --schema-url says where this version's is published.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import manifest from "../package.json" with { type: "json" };
import { extensionFolder, metafile } from "./build.mjs";

const repository = path.resolve(extensionFolder, "../..");
const { values: options } = parseArgs({
  options: {
    server: { type: "string" },
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    out: { type: "string" },
    "schema-url": { type: "string" },
  },
});
const serverName = options.target.startsWith("win32") ? "hlsl-bindings.exe" : "hlsl-bindings";

/** npm runs scripts in the package's folder, but a path means where the user typed it. */
const fromCaller = (/** @type {string} */ file) => path.resolve(process.env.INIT_CWD ?? "", file);

function buildServer() {
  const targetFolder = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");
  const args = ["build", "--release", "--locked", "--target-dir", targetFolder];
  execFileSync("cargo", args, { cwd: repository, stdio: "inherit" });
  return path.join(targetFolder, "release", serverName);
}

/** Our two licences, then those of the packages in the bundle. */
function licences() {
  const bundled = new Set(
    Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/[^/]+/.exec(file) ?? []),
  );
  const files = [
    repository,
    ...[...bundled].map((folder) => path.join(extensionFolder, folder)),
  ].flatMap((folder) => {
    const owner = folder === repository ? "hlsl-bindings" : path.basename(folder);
    return fs
      .readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `# ${owner}: ${name}\n\n${fs.readFileSync(path.join(folder, name), "utf8")}`);
  });
  return files.join("\n\n");
}

function packagedManifest() {
  const url = options["schema-url"];
  const tomlValidation = url === undefined ? [] : [{ fileMatch: "hlsl-bindings.toml", url }];
  return { ...manifest, contributes: { ...manifest.contributes, tomlValidation } };
}

const server = options.server === undefined ? buildServer() : fromCaller(options.server);
const staging = fs.mkdtempSync(path.join(tmpdir(), "hlsl-bindings-"));
try {
  for (const name of ["README.md", "hlsl-bindings.schema.json", "dist"]) {
    fs.cpSync(path.join(extensionFolder, name), path.join(staging, name), { recursive: true });
  }
  fs.cpSync(server, path.join(staging, "server", serverName), { dereference: true });
  fs.writeFileSync(path.join(staging, "package.json"), JSON.stringify(packagedManifest()));
  fs.writeFileSync(path.join(staging, "LICENSE.txt"), licences());
  // Everything staged is wanted, but vsce warns without this file.
  fs.writeFileSync(path.join(staging, ".vscodeignore"), "");
  await createVSIX({
    cwd: staging,
    target: options.target,
    packagePath:
      options.out === undefined
        ? path.join(extensionFolder, `hlsl-bindings-${options.target}.vsix`)
        : fromCaller(options.out),
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  fs.rmSync(staging, { recursive: true });
}
