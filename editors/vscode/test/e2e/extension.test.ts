import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { withEditor } from "./editor";

const folder = path.resolve("../../tests/editors/workspace");
const gone = { state: "detached" } as const;

test("a shader is checked, explained, mapped and fixed", (t) =>
  withEditor({ folder, open: "shader.hlsl" }, async (editor) => {
    const { page, map, statusBar } = editor;
    const squiggle = page.locator(".monaco-editor .squiggly-error");

    await t.test("the overlap is underlined and listed", async () => {
      await squiggle.waitFor();
      await editor.run("View: Toggle Problems");
      await page.locator(".markers-panel").getByText("register-overlap").waitFor();
      await editor.run("View: Toggle Problems");
    });

    await t.test("an inlay hint gives the end of the array", async () => {
      await editor.line("Texture2D cascades").getByText("t3").waitFor();
    });

    await t.test("hover gives the root parameter", async () => {
      await editor.line("Texture2D albedo").getByText("albedo").click();
      await editor.run("Show or Focus Hover");
      await page
        .locator(".monaco-hover")
        .getByText(/parameter 1/i)
        .waitFor();
      await page.keyboard.press("Escape");
    });

    await t.test("the code lens opens the map for its entry point", async () => {
      await page.locator(".codelens-decoration a").nth(1).click();
      await map.locator(".block.unused", { hasText: "albedo" }).waitFor();
      await map.getByText("3 of 64 DWORDs").waitFor();
    });

    await t.test("the status bar picks the entry point", async () => {
      await statusBar.getByText("VSMain (vertex)").click();
      await editor.pick("PSMain");
      await statusBar.getByText("PSMain (pixel)").waitFor();
      await map.locator(".block.conflict", { hasText: "albedo" }).waitFor();
    });

    await t.test("a click goes to the declaration, and the map stays on the shader", async () => {
      await map.getByRole("button", { name: "Frame", exact: true }).click();
      await editor.line("cbuffer Frame").waitFor();
      await statusBar.getByText(/^Ln 3,/).waitFor();
      await map.getByRole("button", { name: "albedo" }).click();
      await statusBar.getByText(/^Ln 4,/).waitFor();
      assert.equal(await map.locator("h1").innerText(), "shader.hlsl");
    });

    await t.test("the quick fix clears the error, in the map too", async () => {
      await page.keyboard.press("Control+Period");
      await page
        .locator(".action-widget")
        .getByText(/\bt4\b/)
        .first()
        .waitFor();
      await page.keyboard.press("Enter");
      await editor.line("Texture2D albedo : register(t4)").waitFor();
      await squiggle.waitFor(gone);
      await map.locator(".block.conflict").first().waitFor(gone);
    });

    await t.test("the map follows typing", async () => {
      await page.keyboard.press("Control+End");
      await page.keyboard.insertText("RWBuffer<uint> typed : register(u7);");
      await map.getByRole("button", { name: "typed" }).waitFor();
      await map.getByText("u8–∞").waitFor();
    });

    await t.test("the server restarts, and the log says so", async () => {
      await editor.run("HLSL Bindings: Restart Server");
      await editor.run("HLSL Bindings: Show Log");
      await editor.line("Starting hlsl-bindings").nth(1).waitFor();
      await map.getByRole("button", { name: "typed" }).waitFor();
    });
  }));

test("settings apply, a large map can be searched, and names stay text", () => {
  const hostile = "<img src=x> $(bug)";
  const textures = Array.from(
    { length: 500 },
    (_, n) => `Texture2D<float4> texture${n} : register(t${n});`,
  );
  const shader = [...textures, "float4 main() : SV_Target { return texture499.Load(0); }"].join(
    "\n",
  );
  const settings = {
    "hlslBindings.variant": [{ name: hostile }, { name: "vulkan", args: ["-spirv"] }],
  };
  return withEditor(
    { folder, files: { "large.usf": shader }, open: "large.usf", settings },
    async (editor) => {
      const { map, statusBar } = editor;
      await statusBar.getByText(/<img src=x> \$.?\(bug\)/).waitFor();
      await editor.run("HLSL Bindings: Show Binding Map");
      await map.getByText("1 of 500 used").waitFor();
      assert.equal(await map.getByRole("option").filter({ hasText: hostile }).count(), 1);
      assert.equal(await map.locator("img").count(), 0);
      const clipped = await map
        .locator("html, .block")
        .evaluateAll((nodes) => nodes.filter((node) => node.scrollWidth > node.clientWidth).length);
      assert.equal(clipped, 0);

      await map.getByRole("searchbox").fill("t250");
      assert.deepEqual(await map.locator(".block").allInnerTexts(), ["texture250"]);
      await map.getByRole("searchbox").clear();
      await map.getByLabel("Variant").selectOption("vulkan");
      await map.getByText("Descriptor sets").waitFor();
      await editor.line("texture0 :").getByText("texture0").click();
      await statusBar.getByText("main (pixel) · vulkan").waitFor();
    },
  );
});

test("a workspace chooses the server only once it is trusted, and a bad choice is explained", () => {
  const files = {
    ".vscode/settings.json": JSON.stringify({ "hlslBindings.server.path": "tools/absent" }),
  };
  return withEditor({ folder, files, open: "shader.hlsl", untrusted: true }, async (editor) => {
    const { page, statusBar } = editor;
    await statusBar.getByText("PSMain (pixel)").waitFor();

    await statusBar.getByText("Restricted Mode").click();
    await page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    const message = /cannot start its server, .*tools.absent: there is no such program/;
    await page.locator(".notifications-toasts").getByText(message).waitFor();
    await page.locator(".monaco-modal-editor-block .codicon-close").first().click();
    await statusBar.locator(".error-kind", { hasText: "HLSL Bindings" }).waitFor();

    fs.writeFileSync(path.join(editor.workspace, ".vscode/settings.json"), "{}");
    await statusBar.getByText("PSMain (pixel)").waitFor();
  });
});
