// Takes the documentation's picture: `tests/editors/run screenshot`.

import * as path from "node:path";
import { test } from "node:test";
import { withEditor } from "../e2e/editor";

const settings = {
  "workbench.colorTheme": "Dark Modern",
  "workbench.activityBar.location": "hidden",
  "breadcrumbs.enabled": false,
  "editor.minimap.enabled": false,
  "editor.fontSize": 13,
};

test("the sample's Binding Map", () =>
  withEditor(
    { folder: path.resolve("../../examples/sample"), open: "forward.hlsl", settings },
    async (editor) => {
      const { page, map } = editor;
      await page.setViewportSize({ width: 1360, height: 730 });
      await page.locator(".squiggly-error").first().waitFor();
      await editor.run("View: Toggle Primary Side Bar Visibility");
      await editor.run("HLSL Bindings: Show Binding Map");
      await map.getByLabel("Entry point").selectOption("PSMain");
      await map.locator(".block.conflict").first().waitFor();
      await page.locator(".view-lines").click({ position: { x: 400, y: 45 } });
      await editor.statusBar.getByText("PSMain (pixel)").waitFor();
      await page.screenshot({ path: "../../docs/images/binding-map.png" });
    },
  ));
