// The schema is generated from the server's own types; the settings in package.json must follow it.

import assert from "node:assert/strict";
import { test } from "node:test";
import schema from "../../hlsl-bindings.schema.json";
import manifest from "../../package.json";

test("every key of hlsl-bindings.toml is a setting, and the rest belong to the client", () => {
  const settings = manifest.contributes.configuration
    .flatMap((group) => Object.keys(group.properties))
    .filter((name) => !name.startsWith("hlslBindings.server."));
  const keys = Object.keys(schema.properties).map((key) => `hlslBindings.${key}`);
  assert.deepEqual(settings.sort(), keys.sort());
});
