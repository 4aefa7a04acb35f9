import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import { type Call, type CommandFunction, Runtime, Sandbox, WasmProgram } from "wentle";

import { PATIENCE, wasm } from "./support.js";

async function run(script: string, f: CommandFunction): Promise<[string, string, number]> {
  await using sandbox = await Sandbox.create({ commands: { f } });
  const { stdout, stderr, exitCode } = await sandbox.run(script);
  return [stdout, stderr, exitCode];
}

test("a function sees its process, and its files until it ends", async () => {
  let seen: Call | undefined;
  const outcome = await run("cd /tmp; echo hi > in; A=1 f x 'y z'", async (call) => {
    seen = call;
    call.stderr.write(await call.files.readFile("in"));
    return 7;
  });
  assert.deepEqual(outcome, ["", "hi\n", 7]);
  assert.deepEqual(
    [seen?.name, seen?.args, seen?.env.A, seen?.cwd, seen?.stdout.isTTY],
    ["f", ["x", "y z"], "1", "/tmp", false],
  );
  while (!seen!.signal.aborted) await setImmediate();
  await assert.rejects(seen!.files.readdir(), { code: "ERR_WENTLE_CLOSED" });
});

test("all that it wrote comes before its exit", async () => {
  const flood = ({ stdout }: Call) => {
    for (let count = 0; count < 100; count++) stdout.write("x".repeat(10_000));
    return "end";
  };
  assert.deepEqual(await run("f | wc -c", flood), ["1000003\n", "", 0]);
  assert.deepEqual(await run("seq 100000 | f | wc -l", ({ stdin, stdout }) => pipeline(stdin, stdout)), [
    "100000\n",
    "",
    0,
  ]);
});

test("it takes no input that it does not read", async () => {
  assert.deepEqual(await run("seq 2 | { f; cat; }", () => {}), ["1\n2\n", "", 0]);
});

test("an exception or a wrong value fails that command alone", async () => {
  const fail = () => Promise.reject(new RangeError("too far"));
  assert.deepEqual(await run("f; echo $?", fail), ["1\n", "f: RangeError: too far\n", 0]);
  assert.match((await run("f", () => ({}) as never))[1], /^f: TypeError: a command returns an exit code/);
});

test("a closed pipe ends it quietly", async () => {
  const endless = function* () {
    for (;;) yield "y\n".repeat(1000);
  };
  const yes = ({ stdout }: Call) => pipeline(Readable.from(endless()), stdout);
  assert.deepEqual(await run("f | head -1; echo ${PIPESTATUS[0]}", yes), ["y\n141\n", "", 0]);
});

test("the kernel knows when it waits for input", async () => {
  await using sandbox = await Sandbox.create({
    commands: { f: async ({ stdin }) => `${stdin.isTTY} ${String(await once(stdin, "data"))}` },
  });
  await using terminal = await sandbox.terminal("f");
  assert.equal(await terminal.waitForInput({ signal: AbortSignal.timeout(PATIENCE) }), "waitingForInput");
  await terminal.send("hi\r");
  await terminal.wait();
  assert.equal((await terminal.screen()).text, "hi\ntrue hi");
});

test("a killed call is aborted, and counts until it returns", async () => {
  const events = new EventEmitter();
  const stuck = (call: Call) => new Promise<void>(() => events.emit("call", call));
  await using sandbox = await Sandbox.create({ commands: { stuck }, maxProcesses: 2 });
  for (let count = 0; count < 2; count++) {
    const [called, abort] = [once(events, "call") as Promise<[Call]>, new AbortController()];
    const running = assert.rejects(sandbox.run(["stuck"], { signal: abort.signal }));
    const [{ signal }] = await called;
    abort.abort();
    await running;
    while (!signal.aborted || sandbox.usage().processes > 0) await setImmediate();
  }
  assert.match((await sandbox.run(["stuck"])).stderr, /too many calls/);
});

test("a fork keeps the functions after its source is closed, and a function may use its sandbox", async () => {
  const source = await Sandbox.create({ commands: { f: async () => (await fork.run("echo inner")).stdout } });
  await using fork: Sandbox = await source.fork();
  await source.close();
  assert.equal((await fork.run("f")).stdout, "inner\n");
});

test("a wasip1 program is a command, in any runtime", async () => {
  const commands = { nothing: WasmProgram.fromBytes(wasm()) };
  for (const runtime of [undefined, await Runtime.create({ threads: 1 })]) {
    await using sandbox = await Sandbox.create({ commands, runtime });
    assert.equal((await sandbox.run("nothing")).exitCode, 0);
  }
  const junk = WasmProgram.fromBytes(Buffer.from("junk"));
  await assert.rejects(Sandbox.create({ commands: { junk } }), { code: "ERR_WENTLE_WASM" });
});
