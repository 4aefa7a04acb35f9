import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { getEventListeners, once } from "node:events";
import { type IncomingMessage, createServer, get } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";

import { CommandError, Sandbox, excerpt } from "wentle";

import { PATIENCE } from "./support.js";

const sandbox = await Sandbox.create();

test("a result has the exact bytes, and how the command ended", async () => {
  const result = await sandbox.run(String.raw`printf 'a\377'; echo "$PWD $A" >&2; exit 3`, {
    cwd: "/tmp",
    env: { A: "é" },
  });
  assert.deepEqual([result.stdout, [...result.stdoutBytes], result.stderr], ["a\ufffd", [97, 255], "/tmp é\n"]);
  assert.deepEqual([result.exitCode, result.signal, result.limit, result.later], [3, null, null, null]);
  const killed = await sandbox.run("kill -TERM $$");
  assert.deepEqual([killed.exitCode, killed.signal], [143, "SIGTERM"]);
  assert.deepEqual([...(await sandbox.run(["printf", "%s", Buffer.of(255)])).stdoutBytes], [255]);
  assert.equal((await sandbox.run("cat >&2", { input: Uint8Array.of(104, 105), mergeStderr: true })).stdout, "hi");
});

test("check rejects with the result", async () => {
  await assert.rejects(sandbox.run("echo oops >&2; exit 2", { check: true }), (error) => {
    assert.ok(error instanceof CommandError);
    assert.deepEqual([error.message, error.result.exitCode], ["the command exited with 2\noops", 2]);
    return true;
  });
});

test("limits are named, and Infinity lifts the sandbox's", async () => {
  assert.equal((await sandbox.run("while :; do :; done", { cpuTime: 20 })).limit, "cpuTime");
  const flood = await sandbox.run("yes", { maxOutput: 1000 });
  assert.deepEqual([flood.limit, flood.stdout.length], ["output", 1000]);
  await using hasty = await Sandbox.create({ timeout: 1, maxProcesses: 1 });
  await using sleeper = await hasty.job(["sleep", "1000"], { timeout: Infinity });
  await assert.rejects(hasty.run("true"), { code: "ERR_WENTLE_LIMIT", limit: "processes" });
  assert.equal((await sleeper.read({ wait: 50 })).state, "running");
  await sleeper.close();
  assert.deepEqual(await hasty.executeCommand("while :; do :; done"), {
    stdout: "",
    stderr: "\n[the command reached the sandbox's timeout limit]\n",
    exitCode: 124,
  });
});

test("a bad argument is named", async () => {
  const rejections: [() => Promise<unknown>, RegExp][] = [
    [() => sandbox.run("true", { timout: 1 } as never), /"timout" is not among the options/],
    [() => sandbox.run("true", { timeout: -1 }), /timeout must be zero or more milliseconds, not -1/],
    [() => sandbox.run("true", { timeout: NaN }), /not NaN/],
    [() => sandbox.run([]), /the list of arguments is empty/],
    [() => sandbox.run("a\0b"), /NUL/],
    [() => sandbox.run(5 as never), /command must be a script or an array of arguments/],
    [() => sandbox.terminal("true", { columns: 0 }), /cannot be 0 by 24/],
    [() => Sandbox.create({ memory: 1.5 }), /memory must be a whole number/],
    [() => Sandbox.create({ hide: ".env" as never }), /hide must be an array/],
    [() => Sandbox.create({ mounts: [{ host: ".", mode: "w" as never }] }), /mode must be "ro" or "rw" or "cow"/],
    [() => Sandbox.create({ mounts: [{} as never] }), /host must be/],
    [() => Sandbox.create({ network: { allow: ["a b"] } }), /a b/],
  ];
  for (const [call, message] of rejections) await assert.rejects(call, { code: "ERR_INVALID_ARG_VALUE", message });
  await assert.rejects(sandbox.run(["nope"]), { code: "ENOENT", path: "nope", stack: /commands\.test/ });
});

test("aborting kills the command, and leaves no listener", async () => {
  await using own = await Sandbox.create();
  await own.run("mkfifo fifo");
  const [abort, reason] = [new AbortController(), new Error("enough")];
  const running = own.run("exec 3>fifo; echo up >&3; sleep 1000", { signal: abort.signal });
  const watcher = await own.spawn("cat fifo");
  await once(watcher.stdout, "data");
  const job = await own.job("sleep 1000", { signal: abort.signal });
  abort.abort(reason);
  await assert.rejects(running, reason);
  assert.deepEqual([(await watcher.wait()).exitCode, (await job.wait()).signal], [0, "SIGKILL"]);
  await assert.rejects(own.spawn("touch late", { signal: abort.signal }), reason);

  const { signal } = new AbortController();
  await own.run("test ! -e late", { signal, check: true });
  assert.equal(getEventListeners(signal, "abort").length, 0);
});

test("streams lose nothing under back-pressure", async () => {
  await using child = await sandbox.spawn("cat", { stdin: true });
  const chunks = Array.from({ length: 100 }, (_, index) => Buffer.alloc(50_001, index));
  const [sent, received] = [createHash("sha1").update(Buffer.concat(chunks)), createHash("sha1")];
  await Promise.all([pipeline(Readable.from(chunks), child.stdin!), pipeline(child.stdout, received)]);
  assert.deepEqual(received.read(), sent.digest());
  assert.equal((await child.wait()).exitCode, 0);
});

test("closing either end of a pipe is felt at the other", async () => {
  const writer = await sandbox.spawn(["yes"]);
  writer.stdout.destroy();
  assert.equal((await writer.wait()).signal, "SIGPIPE");
  const reader = await sandbox.spawn("true", { stdin: true });
  await reader.wait();
  const error = await new Promise((resolve) => reader.stdin!.write("late", resolve));
  assert.equal((error as NodeJS.ErrnoException).code, "EPIPE");
});

test("a window holds whole characters, and counts what was dropped", async () => {
  await using job = await sandbox.job(String.raw`printf 'a\303'; read; printf '\251'; read; seq 1000`, {
    stdin: true,
    logCapacity: 100,
  });
  const read = () => job.read({ wait: PATIENCE });
  assert.equal((await read()).output, "a");
  await job.send("\n");
  assert.equal((await read()).output, "é");
  assert.equal((await job.read({ offset: 0 })).output, "aé");
  await job.closeStdin();
  const { output, missed, status } = await read();
  assert.deepEqual([output.length, missed, status?.exitCode], [100, 3793, 0]);
  await assert.rejects(job.send("x"), { code: "EPIPE" });
});

test("an aborted read takes nothing, and signals go by name", async () => {
  await using job = await sandbox.job("trap 'echo caught; exit' USR1; echo up; while :; do sleep 0.01; done");
  while ((await job.read({ wait: 5, offset: 0 })).output === "");
  await assert.rejects(job.read({ wait: PATIENCE, signal: AbortSignal.timeout(5) }), { name: "TimeoutError" });
  assert.throws(() => job.sendSignal("SIGNONE" as never), /SIGNONE is not a signal/);
  job.sendSignal("SIGUSR1");
  assert.equal((await job.read({ wait: PATIENCE })).output, "up\ncaught\n");
  job.sendSignal(15);
});

test("a terminal can be resized", async () => {
  await using terminal = await sandbox.terminal("read; stty size");
  await terminal.waitForInput();
  await terminal.resize(100, 30);
  await terminal.send("\r");
  await terminal.wait();
  const { text, cursor } = await terminal.screen();
  assert.deepEqual([text, cursor], ["\n30 100", { row: 2, column: 0 }]);
});

test("a session runs its commands in order, and survives all but exit", async () => {
  await using shell = await sandbox.session();
  const results = await Promise.all(Array.from({ length: 100 }, () => shell.run("echo $((++n))")));
  assert.ok(results.every((result, index) => result.stdout === `${index + 1}\n`));
  await assert.rejects(shell.run("sleep 1000", { signal: AbortSignal.timeout(10) }), { name: "TimeoutError" });
  const job = await shell.job("cd /tmp; read", { stdin: true });
  await job.waitForInput();
  assert.equal(await shell.cwd(), "/tmp");
  shell.interrupt();
  assert.equal((await job.wait()).exitCode, 130);
  assert.equal(await text((await shell.spawn("echo $n")).stdout), "100\n");
  assert.equal((await shell.run("exit 4")).endedSession, true);
  assert.equal(shell.status?.exitCode, 4);
  await assert.rejects(shell.run("true"), { code: "ERR_WENTLE_SESSION_ENDED" });
});

test("a sandbox tells its user and its limits", async () => {
  await using own = await Sandbox.create({ user: "root", maxProcesses: 7, memory: 1 << 26, disk: 1000 });
  assert.deepEqual([own.user, own.limits()], ["root", { processes: 7, memory: 1 << 26, disk: 1000 }]);
});

test("closing a sandbox ends all that uses it", async () => {
  const own = await Sandbox.create();
  const [shell, job, { files }] = [await own.session(), await own.job("sleep 1000"), own];
  const closed = { code: "ERR_WENTLE_CLOSED", message: "the sandbox is closed" };
  const pending = [own.run("sleep 1000"), own.waitForPort(1)].map((it) => assert.rejects(it, closed));
  await Promise.all([own.close(), own.close(), ...pending]);
  for (const call of [() => own.run("true"), () => shell.run("true"), () => files.readdir()]) {
    await assert.rejects(call, closed);
  }
  assert.throws(() => own.usage(), closed);
  assert.equal((await job.wait()).signal, "SIGKILL");
});

test("node:http reaches a server in the sandbox", async () => {
  assert.throws(() => sandbox.connect(8000), { code: "ECONNREFUSED" });
  await sandbox.files.writeFile("page.txt", "served");
  await using server = await sandbox.job(["python3", "-m", "http.server", "8000"]);
  assert.equal((await sandbox.waitForPort(8000)).pid, server.pid);
  assert.deepEqual(
    sandbox.ports().map(({ port }) => port),
    [8000],
  );
  const request = get({ path: "/page.txt", createConnection: () => sandbox.connect(8000) });
  const [response] = (await once(request, "response")) as [IncomingMessage];
  assert.equal(await text(response), "served");
});

test("a granted origin gets the secret headers, until the grant is withdrawn", async () => {
  const server = createServer((request, response) => response.end(request.headers["x-key"])).listen(0, "127.0.0.1");
  await once(server.unref(), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await using own = await Sandbox.create({
    network: { allow: [origin], secretHeaders: { [origin]: { "X-Key": "k" } } },
  });
  assert.equal((await own.run(["curl", "-s", origin])).stdout, "k");
  own.setNetwork({ allow: [] });
  assert.notEqual((await own.run(["curl", "-s", origin])).exitCode, 0);
});

test("a command, a session, the files and a whole sandbox can be root's", async () => {
  assert.equal((await sandbox.run("echo $UID", { user: "root" })).stdout, "0\n");
  await using shell = await sandbox.session({ user: "root" });
  assert.equal((await shell.run("echo $UID")).stdout, "0\n");
  await assert.rejects(sandbox.files.writeFile("/etc/mine", ""), { code: "EACCES" });
  await sandbox.files.asUser("root").writeFile("/etc/mine", "");
  assert.equal((await sandbox.files.stat("/etc/mine")).uid, 0);
  await using root = await Sandbox.create({ user: "root" });
  await using sudoer = await Sandbox.create({ allowSudo: true });
  assert.equal(
    (await root.run("echo $UID")).stdout + (await sudoer.run("echo $UID; sudo bash -c 'echo $UID'")).stdout,
    "0\n1000\n0\n",
  );
});

test("excerpt keeps both ends", () => {
  assert.match(excerpt(`start${"x".repeat(1000)}end`, 100), /^start.*\d+ bytes.*end$/s);
});
