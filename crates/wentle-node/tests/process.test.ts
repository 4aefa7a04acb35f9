// What the package does to the process that it is in.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Sandbox } from "wentle";

import { PACKAGE, PATIENCE, TRAPS, directory, inNode } from "./support.js";

const WENTLE = join(PACKAGE, "bin/wentle.cjs");

const WITH_TRAPS = `
  const traps = ${JSON.stringify(Object.entries(TRAPS).map(([name, wasm]) => [name, [...wasm]]))};
  const commands = Object.fromEntries(traps.map(([name, wasm]) => [name, WasmProgram.fromBytes(Uint8Array.from(wasm))]));
  const sandbox = await Sandbox.create({ commands });`;

test("guests trap, and V8's own WebAssembly still does", async () => {
  const printed = await inNode(`${WITH_TRAPS}
    for (const [name, wasm] of traps) {
      const { exitCode } = await sandbox.run(name);
      const { instance } = await WebAssembly.instantiate(Uint8Array.from(wasm));
      try { instance.exports._start(); } catch (error) { console.log(exitCode > 128, error.name); }
    }`);
  assert.equal(printed, "true RuntimeError\n".repeat(3));
});

test("listeners for the signals of traps may come and go", async () => {
  const printed = await inNode(`${WITH_TRAPS}
    const job = await sandbox.job("unreachable; outside; divide; echo up; while :; do unreachable; outside; divide; done 2>&-");
    while (!(await job.read({ wait: 10 })).output.includes("up"));
    const listener = () => console.log("heard a guest's trap");
    for (let round = 0; round < 100; round++) {
      for (const change of ["on", "off"]) {
        for (const name of ["SIGSEGV", "SIGILL", "SIGFPE"]) process[change](name, listener);
        await job.read({ wait: 1 });
      }
    }
    console.log(job.state);`);
  assert.equal(printed, "running\n");
});

test("timers run while guests spin and flood", async () => {
  await using sandbox = await Sandbox.create();
  await using spinner = await sandbox.job("while :; do :; done");
  await using flood = await sandbox.spawn(["cat", "/dev/zero"]);
  let ticks = 0;
  const timer = setInterval(() => ticks++, 1);
  for await (const chunk of flood.stdout as AsyncIterable<Buffer>) if (ticks > 5 && chunk.length > 0) break;
  // Each of these is ready at once.
  while (ticks < 10) await spinner.read();
  clearInterval(timer);
});

test("the program ends when nothing is awaited, whatever still runs", async () => {
  const printed = await inNode(`
    const sandbox = await Sandbox.create({ commands: { f: () => "called" } });
    await sandbox.job("while :; do :; done", { signal: new AbortController().signal });
    await sandbox.spawn("yes");
    console.log((await sandbox.run("sleep 0.05; f")).stdout);`);
  assert.equal(printed, "called\n");
});

test("a worker can be ended in the middle of its commands", async () => {
  const worker = `
    const { Sandbox } = require("wentle");
    Sandbox.create({ commands: { up: () => require("node:worker_threads").parentPort.postMessage(0) } })
      .then((sandbox) => sandbox.run("while :; do up; echo x; done"));`;
  const printed = await inNode(`
    import { once } from "node:events";
    import { Worker } from "node:worker_threads";
    for (let round = 0; round < 3; round++) {
      const worker = new Worker(${JSON.stringify(worker)}, { eval: true, execArgv: [] });
      await once(worker, "message");
      await worker.terminate();
    }
    console.log((await (await Sandbox.create()).run("echo alive")).stdout);`);
  assert.equal(printed, "alive\n\n");
});

test("a sandbox is collected only once nothing uses it", async () => {
  const source = `
    import { text } from "node:stream/consumers";
    const timer = setInterval(gc, 1);
    const start = async () => (await (await Sandbox.create()).spawn("sleep 0.1; echo streamed")).stdout;
    const run = async () => (await Sandbox.create()).run("sleep 0.1; echo ran");
    process.stdout.write(await text(await start()) + (await run()).stdout);
    const collected = new Promise((resolve) => (globalThis.registry = new FinalizationRegistry(resolve)));
    registry.register(await Sandbox.create({ commands: { f() {} } }));
    await collected;
    clearInterval(timer);`;
  assert.equal(await inNode(source, "--expose-gc"), "streamed\nran\n");
});

test("the command takes its arguments exactly", () => {
  const line = String.raw`echo hello | "$0" -c 'tr a-z A-Z; printf %s "$1" | od -An -tx1; exit 3' name "$(printf '\377')"`;
  const { status, stdout } = spawnSync("sh", ["-c", line, WENTLE], { encoding: "utf8", timeout: PATIENCE });
  assert.deepEqual([status, stdout], [3, "HELLO\n ff\n"]);
});

test("the command writes its patch when it is told to end", async () => {
  const patch = join(directory(), "out.patch");
  const script = "trap 'echo caught > made; exit 9' INT; echo up; while :; do sleep 0.01; done";
  const child = spawn(WENTLE, ["--mount", `${directory()}:/workspace:cow`, "--diff", patch, "-c", script]);
  await once(child.stdout, "data");
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [9, null]);
  assert.match(readFileSync(patch, "utf8"), /^\+caught$/m);
});
