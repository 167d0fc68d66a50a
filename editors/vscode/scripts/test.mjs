// Bundles the tests of one folder under `test`, and runs them: Node 20 does not read TypeScript.
// Further arguments go to Node, such as --test-name-pattern.

import { spawnSync } from "node:child_process";
import { build } from "esbuild";

const [suite = "unit", ...flags] = process.argv.slice(2);
const { metafile } = await build({
  entryPoints: [`test/${suite}/*.test.ts`],
  outdir: `out/${suite}`,
  bundle: true,
  packages: "external",
  platform: "node",
  sourcemap: "inline",
  metafile: true,
});
const files = Object.keys(metafile.outputs);
const args = ["--enable-source-maps", "--test", "--test-reporter=spec", ...flags, ...files];
process.exitCode = spawnSync(process.execPath, args, { stdio: "inherit" }).status ?? 1;
