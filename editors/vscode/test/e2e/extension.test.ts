// One window serves all tests, since starting one takes longer than any of them. They build on each
// other, so the first failure ends the run.

import * as path from "node:path";
import { test } from "node:test";
import { documents, headers } from "./changes";
import { withEditor, type Step } from "./editor";
import { features } from "./features";
import { host } from "./host";
import { project } from "./project";
import { FILES, startup } from "./startup";
import { variants } from "./variants";

const folder = path.resolve("../../tests/editors/workspace");

test("the extension", (t) =>
  withEditor({ folder, files: FILES, untrusted: true }, async (editor) => {
    const step: Step = async (name, body) => {
      const done = body();
      await t.test(name, () => done);
      await done;
    };
    for (const group of [startup, project, features, documents, host, headers, variants]) {
      await group(step, editor);
    }
  }));
