import assert from "node:assert/strict";
import { test } from "node:test";
import { findServer, type Host } from "../../src/executable";

const BUNDLED = String.raw`C:\Users\Dev\.vscode\hlsl\server\hlsl-bindings.exe`;

function windows(overrides: Partial<Host> = {}, files = [BUNDLED]): Host {
  return {
    platform: "win32",
    home: String.raw`C:\Users\Dev`,
    extensionFolder: String.raw`C:\Users\Dev\.vscode\hlsl`,
    workspaceFolder: String.raw`d:\game`,
    trusted: true,
    exists: (file) => files.includes(file),
    ...overrides,
  };
}

function linux(files: string[]): Host {
  const folders = { home: "/home/dev", extensionFolder: "/opt/hlsl", workspaceFolder: "/game" };
  return windows({ platform: "linux", ...folders }, files);
}

test("the bundled server is the default, then the one on PATH", () => {
  assert.equal(findServer({}, windows()), BUNDLED);
  assert.equal(findServer({ globalValue: " " }, windows()), BUNDLED);
  assert.equal(findServer({}, windows({}, [])), "hlsl-bindings.exe");
  const bundled = "/opt/hlsl/server/hlsl-bindings";
  assert.equal(findServer({}, linux([bundled])), bundled);
  assert.equal(findServer({}, linux([])), "hlsl-bindings");
});

for (const [written, expected] of Object.entries({
  "E:\\tools\\hb.exe": "E:\\tools\\hb.exe",
  "e:/tools/hb.exe": "e:\\tools\\hb.exe",
  '"C:\\Program Files\\hb.exe"': "C:\\Program Files\\hb.exe",
  "\\\\build\\tools\\hb.exe": "\\\\build\\tools\\hb.exe",
  "//build/tools/hb.exe": "\\\\build\\tools\\hb.exe",
  "~\\bin\\hb.exe": "C:\\Users\\Dev\\bin\\hb.exe",
  "${workspaceFolder}/tools/hb.exe": "d:\\game\\tools\\hb.exe",
  "..\\tools\\hb.exe": "d:\\tools\\hb.exe",
  hb: "hb",
})) {
  test(`on Windows, ${written} means ${expected}`, () => {
    assert.equal(findServer({ globalValue: written }, windows()), expected);
  });
}

test("a relative path starts from a workspace on a network share", () => {
  const host = windows({ workspaceFolder: String.raw`\\build\game` });
  assert.equal(
    findServer({ globalValue: "bin/hb.exe" }, host),
    String.raw`\\build\game\bin\hb.exe`,
  );
});

test("one setting serves a team on Windows and Linux", () => {
  const setting = { workspaceValue: "tools/hb" };
  const exe = String.raw`d:\game\tools\hb.exe`;
  assert.equal(findServer(setting, windows({}, [exe])), exe);
  assert.equal(findServer(setting, linux(["/game/tools/hb.exe"])), "/game/tools/hb");
});

test("workspace settings count only once the workspace is trusted", () => {
  const setting = { globalValue: "C:\\mine.exe", workspaceValue: "C:\\theirs.exe" };
  assert.equal(findServer(setting, windows()), "C:\\theirs.exe");
  assert.equal(findServer(setting, windows({ trusted: false })), "C:\\mine.exe");
});

test("the user's own relative path does not lead into an untrusted workspace", () => {
  for (const globalValue of ["tools/hb.exe", "./hb.exe", "${workspaceFolder}\\hb.exe"]) {
    assert.equal(findServer({ globalValue }, windows({ trusted: false })), BUNDLED);
  }
});
