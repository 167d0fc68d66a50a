// The page of `map --format html` in a real browser, as the real program writes it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { launchBrowser, required, writeFiles } from "../e2e/editor";

const SHADERS = 5000;
const HOSTILE = [
  "a</script><img src=x onerror=alert(1)>.hlsl",
  "<!--<script>\"'&amp;.hlsl",
  "__proto__/\u2028\u202e$&.hlsl",
];
const HEADER = `#define RS "CBV(b0), DescriptorTable(SRV(t0, numDescriptors = 8))"
cbuffer Frame : register(b0) { float4 tint; }
Texture2D cascades[4] : register(t2);
`;

const folder = fs.mkdtempSync(path.join(tmpdir(), "hlsl-bindings-"));
const browser = launchBrowser();
after(async () => {
  await (await browser).close();
  fs.rmSync(folder, { recursive: true });
});

function shader(name: string): string {
  return `#include "common.hlsli"
Texture2D ${name} : register(t0);
[RootSignature(RS)] float4 main() : SV_Target { return tint * ${name}.Load(0); }`;
}

/** The page may neither fail, nor ask for anything, nor open a dialog. */
async function withMap(
  name: string,
  files: Record<string, string>,
  use: (page: Page) => Promise<void>,
) {
  const [cwd, file] = [path.join(folder, name), path.join(folder, `${name}.html`)];
  writeFiles(cwd, { "common.hlsli": HEADER, ...files });
  const options = { cwd, maxBuffer: Infinity };
  fs.writeFileSync(
    file,
    execFileSync(required("HLSL_BINDINGS"), ["map", "--format=html"], options),
  );
  const page = await (await browser).newPage();
  const events: string[] = [];
  page.on("pageerror", (error) => events.push(error.message));
  page.on("console", (message) => events.push(message.text()));
  page.on("dialog", (dialog) => events.push(dialog.message()));
  page.on("request", (request) => request.isNavigationRequest() || events.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await use(page);
  assert.deepEqual(events, []);
}

const focused = (page: Page) => page.locator(":focus").innerText();

test("the keyboard leads from a slot to a shader, to its layout, and back", () =>
  withMap("small", { "sky.hlsl": shader("sky"), "sea.hlsl": shader("sea") }, async (page) => {
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("Tab", "Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowRight");
    assert.match(await focused(page), /^t2–5\s+cascades$/);
    await press("ArrowLeft", "ArrowLeft", "Enter");
    assert.equal(await focused(page), "t0, space0");
    await press("Tab", "Enter", "Tab", "Tab", "Tab", "Enter");
    assert.equal(await focused(page), "sea.hlsl:main");
    assert.equal(await page.locator("a.cell:not(.faded)").count(), 2);
    await press("Tab", "Enter");
    await page.getByText("3 of 64 DWORDs").waitFor();
    await page.goBack();
    await page.getByRole("heading", { name: "sea.hlsl:main" }).waitFor();
    await press("/", "t", "3", "Enter");
    assert.equal(await focused(page), "cascades");
    assert.equal(await page.getByRole("status").innerText(), "1 result");
  }));

test("hostile names stay text, and both themes can be read", () =>
  withMap("hostile", Object.fromEntries(HOSTILE.map((it) => [it, shader("a")])), async (page) => {
    const names = await page.locator('a[href^="#shader"]').allTextContents();
    assert.deepEqual(names.sort(), HOSTILE.map((name) => `${name}:main`).sort());
    await page.getByRole("searchbox").fill("<img");
    await page.locator('a[href^="#shader"]').click();
    assert.deepEqual(
      [await page.locator("img").count(), await page.locator("script").count()],
      [0, 2],
    );
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      const [ink = 0, paper = 0] = await page.evaluate(() => {
        const { color, backgroundColor } = getComputedStyle(document.body);
        return [color, backgroundColor].map((it) => Number(/\d+/.exec(it)));
      });
      assert.ok((colorScheme === "dark" ? ink - paper : paper - ink) > 180);
    }
  }));

test(`the page stays small with ${SHADERS} shaders, and finds each`, () => {
  const files = Array.from(
    { length: SHADERS },
    (_, it) => [`s${it}_.hlsl`, shader(`map${it}`)] as const,
  );
  return withMap("large", Object.fromEntries(files), async (page) => {
    await page.getByRole("link", { name: "t0 5,000 names" }).click();
    assert.ok((await page.locator("*").count()) < 2000);
    await page.getByRole("button", { name: "Show more of 4,900" }).first().click();
    assert.equal(await page.locator('a[href^="#slot"]').count(), 200);
    await page.getByRole("searchbox").fill("s4999_");
    await page.getByRole("link", { name: "s4999_.hlsl:main" }).click();
    await page.getByRole("link", { name: "map4999" }).waitFor();
  });
});
