// Starting the server, from a window that is not trusted and shows no file.

import assert from "node:assert/strict";
import { required, type Editor, type Step } from "./editor";

const CONFIGURATION = "broken/hlsl-bindings.toml";
export const FILES = {
  [CONFIGURATION]: "argz = []",
  ".vscode/settings.json": JSON.stringify({ "hlslBindings.server.path": "tools/absent" }),
};

export async function startup(step: Step, editor: Editor): Promise<void> {
  const { page, statusBar, toasts } = editor;

  await step("the workspace is checked before any file is opened", async () => {
    await statusBar.waitFor();
    await editor.run("View: Toggle Problems");
    await editor.expectProblemsIn([CONFIGURATION, "shader.hlsl"]);
    assert.equal(await page.locator(".tabs-container .tab").count(), 0);
  });

  await step("a broken configuration is marked with no shader open", async () => {
    await editor.open(CONFIGURATION);
    await page.locator(".monaco-editor .squiggly-error").waitFor();
    await editor.problems.getByText("unknown field `argz`").waitFor();
    await editor.run("Notifications: Clear All Notifications");
    await editor.run("View: Close Editor");
    editor.remove("broken");
    await editor.expectProblemsIn(["shader.hlsl"]);
  });

  await step("a workspace chooses the server only once it is trusted", async () => {
    await editor.open("shader.hlsl");
    await statusBar.getByText("PSMain (pixel)").waitFor();
    await statusBar.getByText("Restricted Mode").click();
    await page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    const message = /cannot start its server, .*tools.absent: there is no such program/;
    await toasts.getByText(message).waitFor();
    await page.locator(".monaco-modal-editor-block .codicon-close").first().click();
    await statusBar.locator(".error-kind", { hasText: "HLSL Bindings" }).waitFor();
    await editor.run("Notifications: Clear All Notifications");
  });

  await step("a new server path restarts it, with no false alarm", async () => {
    const starts = /Starting hlsl-bindings/g;
    editor.configure({ "hlslBindings.server.path": required("HLSL_BINDINGS") });
    await editor.waitForLog(starts, 2);
    await statusBar.getByText("PSMain (pixel)").waitFor();
    editor.configure({});
    await editor.waitForLog(starts, 3);
    await statusBar.getByText("PSMain (pixel)").waitFor();
    const errors = editor
      .log()
      .split("\n")
      .filter((line) => /\[(error|warning)\]/.test(line));
    assert.deepEqual(
      errors.filter((line) => !line.includes("tools/absent")),
      [],
    );
    assert.equal(await toasts.locator(".notification-toast").count(), 0);
  });
}
