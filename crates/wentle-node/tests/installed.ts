// What the packed tarball must do. `cargo xtask test-npm` runs this in an empty directory where that alone is installed.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";

import * as imported from "wentle";

const required = createRequire(import.meta.url)("wentle") as typeof imported;

for (const { Sandbox } of [imported, required]) {
  const test = "def test_sum():\n    assert sum([1, 2]) == 3\n";
  const sandbox = await Sandbox.create({ files: { "/workspace/test_sum.py": test } });
  assert.match((await sandbox.run("pytest -q", { check: true })).stdout, /1 passed/);
  await sandbox.close();
}
assert.equal(execFileSync("node_modules/.bin/wentle", ["-c", "echo hello | rev"]).toString(), "olleh\n");
for (const file of ["README.md", "LICENSE-MIT", "LICENSE-THIRD-PARTY", "dist/cjs/agents/index.d.ts"]) {
  assert.ok(existsSync(`node_modules/wentle/${file}`), file);
}
console.log("The installed tarball works.");
