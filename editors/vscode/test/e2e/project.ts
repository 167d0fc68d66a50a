// What spans the workspace: its symbols, its map, and a refactoring.

import type { Editor, Step } from "./editor";

const MOVED = `Texture2D lone : register(t0);
[RootSignature("DescriptorTable(SRV(t0))")]
float4 main() : SV_Target { return lone.Load(0); }
`;

export async function project(step: Step, editor: Editor): Promise<void> {
  const { page, map, statusBar } = editor;

  await step("a register finds the array that covers it", async () => {
    await editor.search("#t3", "cascades");
    await statusBar.getByText(/^Ln 3,/).waitFor();
  });

  await step("a refactoring moves a resource and its range", async () => {
    editor.write("moved.hlsl", MOVED);
    await editor.open("moved.hlsl");
    await statusBar.getByText("main (pixel)").waitFor();
    await page.keyboard.press("Control+Period");
    await page.locator(".action-widget").getByText("to space1 and update").waitFor();
    await page.keyboard.press("Enter");
    await editor.line("SRV(t0, space = 1)").waitFor();
    await editor.closeWithoutSaving();
    editor.remove("moved.hlsl");
  });

  await step("the project map leads from a slot to its declaration", async () => {
    await editor.run("HLSL Bindings: Show Project Map");
    await map.getByRole("searchbox").fill("b0 frame");
    await map.getByRole("link", { name: "Frame", exact: true }).click();
    await map.getByRole("heading", { name: "Frame" }).waitFor();
    await map.getByRole("button", { name: "frame.hlsli:3" }).click();
    await editor.line("cbuffer Frame").waitFor();
    await editor.run("View: Close All Editor Groups");
  });
}
