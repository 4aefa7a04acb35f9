// Checks the types of the manual's examples, runs them as one program, and compares what it prints with their comments.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PACKAGE, PATIENCE, directory } from "./support.js";

/** It calls the shell, and answers with what that printed. */
const MODEL = `
import { setTracingDisabled } from "@openai/agents-core";
import { ScriptedModel, assistantMessage, functionCall, modelResponder } from "@openai/agents-core/testing";

setTracingDisabled(true);
const model = new ScriptedModel([
  [functionCall("exec_command", { cmd: "echo $((1 + 2 + 3))" }, { callId: "1" })],
  modelResponder(({ request }) => [assistantMessage(/Output:\\\\n(\\d+)/.exec(JSON.stringify(request.input))?.[1] ?? "")]),
]);
`;

test("the manual's examples print what they say", () => {
  const manual = readFileSync(join(PACKAGE, "../../docs/node-package.md"), "utf8");
  const source = [...manual.matchAll(/^```ts\n(.*?)^```/gms)].map((match) => match[1]).join("\n");
  writeFileSync(join(PACKAGE, "build/manual.mts"), MODEL + source);
  const flags =
    "--ignoreConfig --strict --skipLibCheck --module nodenext --target es2022 --lib es2023,esnext.disposable --types node";
  execFileSync("node_modules/.bin/tsc", [...flags.split(" "), "build/manual.mts"], { cwd: PACKAGE, stdio: [0, 2, 2] });

  const cwd = directory({ "project/notes.txt": "teh end\n" });
  const options = { cwd, env: { ...process.env, XDG_STATE_HOME: cwd }, timeout: PATIENCE };
  const printed = String(execFileSync(process.execPath, [join(PACKAGE, "build/manual.mjs")], options));
  const expected = [...source.matchAll(/console\.log.* \/\/ (.*)$/gm)].map((match) => match[1]);
  assert.ok(expected.length > 10);
  assert.deepEqual(printed.split("\n").filter(Boolean), expected);
  assert.equal(readFileSync(join(cwd, "project/notes.txt"), "utf8"), "the end\n");
});
