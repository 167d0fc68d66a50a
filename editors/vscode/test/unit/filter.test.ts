import assert from "node:assert/strict";
import { test } from "node:test";
import { applyFilter } from "../../src/map/filter";
import type { BindingMap } from "../../src/protocol";
import { binding, lane } from "./lane";

const free = [{ first: 5, last: null }];
const map: BindingMap = {
  target: "d3d",
  variants: [],
  variant: null,
  entries: [],
  entry: null,
  lanes: [
    lane({ bindings: [binding("Cascades", 0, 3), binding("sky", 4, 4, { used: false })], free }),
    lane({ space: 2, bindings: [binding("meshes", 0, null, { type: "ByteAddressBuffer" })] }),
  ],
  unplaced: [binding("skyMask", 0)],
  rootSignature: null,
};

function names(query: string, hideUnused = false): string[] {
  const { lanes, unplaced } = applyFilter(map, { query, hideUnused });
  return [...lanes.flatMap((lane) => lane.bindings), ...unplaced].map(({ name }) => name);
}

test("words match names, types, registers and spaces", () => {
  assert.deepEqual(names("casc"), ["Cascades"]);
  assert.deepEqual(names("BUFFER"), ["meshes"]);
  assert.deepEqual(names("t3"), ["Cascades", "meshes"]);
  assert.deepEqual(names("t3 space2"), ["meshes"]);
  assert.deepEqual(names("u3"), []);
  assert.deepEqual(names(".*"), []);
});

test("a hidden resource's register is not shown as free", () => {
  assert.deepEqual(names("sky", true), ["skyMask"]);
  assert.deepEqual(applyFilter(map, { query: "", hideUnused: true }).lanes[0]?.free, free);
});
