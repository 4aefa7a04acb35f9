// E2B's JavaScript client, against the server that the E2B_ variables name.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Sandbox } from "e2b";

assert.match(process.env.E2B_API_URL, /^http:\/\/127\.0\.0\.1:/);

async function create(context, ...args) {
  const sandbox = await Sandbox.create(...args);
  context.after(() => sandbox.kill());
  return sandbox;
}

test("a command has its input, output and status", async (context) => {
  const { commands } = await create(context, { envs: { A: "é" } });
  await assert.rejects(commands.run("echo $A; echo no >&2; exit 3"), { stdout: "é\n", stderr: "no\n", exitCode: 3 });
  const sort = await commands.run("sort", { background: true, stdin: true });
  assert.deepEqual((await commands.list()).map(({ pid }) => pid), [sort.pid]);
  await commands.sendStdin(sort.pid, "b\na\n");
  await commands.closeStdin(sort.pid);
  assert.equal((await sort.wait()).stdout, "a\nb\n");
  await assert.rejects(commands.run("sleep 1000", { timeoutMs: 200 }), { name: "TimeoutError" });
});

test("a terminal is typed on and resized", async (context) => {
  const { pty } = await create(context);
  let shown = "";
  const terminal = await pty.create({ cols: 80, rows: 24, onData: (bytes) => (shown += Buffer.from(bytes)) });
  await pty.resize(terminal.pid, { cols: 100, rows: 30 });
  await pty.sendInput(terminal.pid, Buffer.from("stty size; exit\n"));
  await terminal.wait();
  assert.match(shown, /30 100\r\n/);
});

test("files are written, watched, listed and read", async (context) => {
  const sandbox = await create(context);
  const { files } = sandbox;
  let report;
  const reported = new Promise((resolve) => (report = resolve));
  const watcher = await files.watchDir(".", report);
  await files.write([{ path: "dir/a", data: "one" }, { path: "dir/b", data: new Uint8Array([0, 255]).buffer }]);
  await files.write("dir/c", "zipped", { gzip: true, metadata: { author: "ann" } });
  assert.equal((await reported).name, "dir");
  assert.deepEqual((await files.getInfo("dir/c")).metadata, { author: "ann" });
  await watcher.stop();
  assert.deepEqual((await files.list("dir")).map(({ name, size }) => [name, size]), [["a", 3], ["b", 2], ["c", 6]]);
  assert.deepEqual([...(await files.read("dir/b", { format: "bytes" }))], [0, 255]);
  assert.equal(await (await fetch(await sandbox.downloadUrl("dir/a"))).text(), "one");
  assert.equal(await files.exists("missing"), false);
  await assert.rejects(files.read("missing"), { name: "FileNotFoundError" });
});

test("a sandbox is listed, paused, resumed, forked and snapshotted", async (context) => {
  const metadata = { test: crypto.randomUUID() };
  const sandbox = await create(context, { metadata });
  await sandbox.files.write("file", "kept");
  await sandbox.pause();
  const listed = await Sandbox.list({ query: { metadata } }).nextItems();
  assert.deepEqual(listed.map(({ sandboxId, state }) => [sandboxId, state]), [[sandbox.sandboxId, "paused"]]);
  const resumed = await Sandbox.connect(sandbox.sandboxId);
  const [fork] = await resumed.fork();
  const { snapshotId } = await fork.createSnapshot();
  await fork.kill();
  assert.equal(await (await create(context, snapshotId)).files.read("file"), "kept");
  assert.equal(await Sandbox.deleteSnapshot(snapshotId), true);
});

test("a kill ends a command that is being waited for", async () => {
  const sandbox = await Sandbox.create();
  const waiting = assert.rejects((await sandbox.commands.run("sleep 1000", { background: true })).wait(), /killed/);
  await sandbox.kill();
  await waiting;
  assert.equal(await sandbox.isRunning(), false);
});

test("a port is reached", async (context) => {
  const sandbox = await create(context);
  await sandbox.files.write("page.txt", "served");
  await sandbox.commands.run("python3 -m http.server 8080", { background: true });
  await sandbox.commands.run("until nc -z localhost 8080; do sleep 0.01; done");
  const headers = { "E2b-Sandbox-Id": sandbox.sandboxId, "E2b-Sandbox-Port": "8080" };
  assert.equal(await (await fetch(`${process.env.E2B_SANDBOX_URL}/page.txt`, { headers })).text(), "served");
});
