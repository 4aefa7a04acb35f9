import assert from "node:assert/strict";
import { readFileSync, readdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";

import { Runner, setTracingDisabled } from "@openai/agents-core";
import { InMemoryRemoteSnapshotStore, Manifest, SandboxAgent } from "@openai/agents-core/sandbox";
import { ScriptedModel, assistantMessage, functionCall } from "@openai/agents-core/testing";
import { WentleSandboxClient, type WentleSandboxSession } from "wentle/agents";

import { PATIENCE, directory } from "./support.js";

setTracingDisabled(true);

async function exec(session: WentleSandboxSession, cmd: string): Promise<string> {
  return (await session.execCommand({ cmd, yieldTimeMs: PATIENCE })).replace(/.*?Output:\n/s, "");
}

/** As another process would get it. */
async function saved(client: WentleSandboxClient, session: WentleSandboxSession) {
  return JSON.parse(JSON.stringify(await client.serializeSessionState(session.state))) as Record<string, unknown>;
}

test("a run answers a prompt, hands over its changes and leaves a snapshot", async () => {
  const call = (name: string, args: object) => [
    functionCall(name, { ...args, yield_time_ms: PATIENCE }, { callId: name }),
  ];
  const model = new ScriptedModel([
    call("exec_command", { cmd: "read -p 'Name? ' name; echo $name $GREETING | tee made", tty: true }),
    call("write_stdin", { session_id: 1, chars: "Ada\n" }),
    [assistantMessage("done")],
  ]);
  let patch = "";
  const client = new WentleSandboxClient({
    mounts: [{ host: directory(), mode: "cow" }],
    onChanges: async (sandbox) => (patch = String((await sandbox.patch()).data)),
  });
  const [baseDir, manifest] = [directory(), new Manifest({ environment: { GREETING: "hi" } })];
  const runner = new Runner({
    tracingDisabled: true,
    sandbox: { client, manifest, snapshot: { type: "local", baseDir } },
  });
  const { newItems } = await runner.run(new SandboxAgent({ name: "coder", model }), "go");
  const outputs = newItems.flatMap((item) => (item.type === "tool_call_output_item" ? [String(item.output)] : []));
  assert.match(outputs[0]!, /running with session ID 1\nOutput:\nName\? $/);
  assert.match(outputs[1]!, /exited with code 0\nOutput:\nAda\r\nAda hi\r\n$/);
  assert.match(patch, /^\+Ada hi$/m);
  assert.equal(readdirSync(baseDir).length, 1);
});

test("an exposed port leads to the sandbox's, until the session is deleted", async () => {
  await using session = await new WentleSandboxClient({ exposedPorts: [8000] }).create();
  await assert.rejects(session.resolveExposedPort(8001), /not among the client's exposedPorts/);
  const { host, port } = await session.resolveExposedPort(8000);
  const download = async () => (await fetch(`http://${host}:${port}/big`)).arrayBuffer();
  await assert.rejects(download);
  await exec(session, "head -c 3000000 /dev/zero > big");
  await session.execCommand({ cmd: "python3 -m http.server 8000", yieldTimeMs: 0 });
  await session.sandbox.waitForPort(8000);
  assert.equal((await download()).byteLength, 3_000_000);
  assert.equal((await session.resolveExposedPort(8000)).port, port);
  await session.delete();
  await assert.rejects(download, (error: { cause: { code: string } }) => error.cause.code === "ECONNREFUSED");
});

test("the model is told of limits and mistakes", async () => {
  await using session = await new WentleSandboxClient({ cpuTime: 200 }).create();
  assert.match(await exec(session, "while :; do :; done"), /reached the sandbox's cpuTime limit/);
  assert.match(await session.execCommand({ cmd: "true", shell: "fish" }), /code 127.*fish: command not found/s);
  assert.match(await session.writeStdin({ sessionId: 99 }), /no session has the id 99/);
  assert.match(await session.execCommand({ cmd: "seq 5000", maxOutputTokens: 50 }), /tokens truncated/);
  const sessionId = Number(/ID (\d+)/.exec(await session.execCommand({ cmd: "sleep 1000", yieldTimeMs: 200 }))?.[1]);
  assert.match(await session.writeStdin({ sessionId, chars: "y", yieldTimeMs: 0 }), /has no input/);
  assert.match(await session.writeStdin({ sessionId, chars: "\x03", yieldTimeMs: PATIENCE }), /code 130/);
  assert.match(await session.execCommand({ cmd: "echo $UID", runAs: "root" }), /Output:\n0\n/);
  await assert.rejects(session.execCommand({ cmd: "true", runAs: "ada" }), /no "ada"/);
});

test("a manifest's entries are made, from permitted sources only", async () => {
  const [source, client] = [directory({ "lib/a.txt": "A" }), new WentleSandboxClient()];
  const entries = {
    docs: { type: "dir", children: { note: { type: "file", content: "N", permissions: 0o600 } } },
    copy: { type: "local_dir", src: source },
  } as const;
  await assert.rejects(client.create(new Manifest({ entries })), /outside the working directory/);
  const manifest = new Manifest({ root: "/app", entries, extraPathGrants: [{ path: source }] });
  await using session = await client.create(manifest);
  assert.equal(
    await exec(session, "pwd; ls -A; cat docs/note copy/lib/a.txt; stat -c %a docs/note"),
    "/app\ncopy\ndocs\nNA600\n",
  );
  assert.deepEqual(await session.listDir({ path: "copy" }), [{ name: "lib", path: "copy/lib", type: "dir" }]);
  assert.deepEqual([await session.directoryExists("docs"), await session.directoryExists("docs/note")], [true, false]);

  await exec(
    session,
    "git init -q /tmp/r; cd /tmp/r; mkdir s; echo G > s/g; git add s; git -c user.name=A -c user.email=a@example.com commit -m1",
  );
  await session.materializeEntry({ path: "cloned", entry: { type: "git_repo", repo: "file:///tmp/r", subpath: "s" } });
  assert.equal(String(await session.readFile({ path: "cloned/g", maxBytes: 1 })), "G");

  symlinkSync("lib", join(source, "link"));
  await assert.rejects(client.create(manifest), /neither a file nor a directory/);
  await assert.rejects(client.create(new Manifest({ groups: [{ name: "staff", users: [] }] })), /groups/);
  assert.throws(() => new WentleSandboxClient({ cwd: "/" } as never), /cwd must be left out/);
});

test("the editor keeps what it does not change, and stays in the workspace", async () => {
  await using session = await new WentleSandboxClient().create();
  const [editor, { files }] = [session.createEditor(), session.sandbox];
  await editor.createFile({ type: "create_file", path: "src/new", diff: "+one" });
  await assert.rejects(editor.createFile({ type: "create_file", path: "src/new", diff: "+two" }), /exists/);
  await files.writeFile("old", "\ufeffone\r\ntwo\r\n");
  await files.chmod("old", 0o755);
  await editor.updateFile({ type: "update_file", path: "old", moveTo: "bin/moved", diff: "@@\n-one\n+1\n two" });
  assert.equal(await files.readFile("bin/moved", "utf8"), "\ufeff1\r\ntwo\r\n");
  await editor.deleteFile({ type: "delete_file", path: "src/new" });
  assert.equal(await exec(session, "find . -type f -perm 755; ls src"), "./bin/moved\n");
  await assert.rejects(editor.createFile({ type: "create_file", path: "/tmp/out", diff: "+x" }));

  await files.writeFile("dot.gif", "GIF89a");
  assert.match(JSON.stringify(await session.viewImage({ path: "dot.gif" })), /image\/gif/);
});

test("another client resumes a session from its snapshot, without its ephemeral files", async () => {
  const host = directory({ old: "base\n" });
  const secret = { type: "file", content: "s3cret", ephemeral: true } as const;
  const manifest = new Manifest({ entries: { key: secret, "view/key": secret }, environment: { A: "1" } });
  for (const snapshot of [
    { type: "local", baseDir: directory() },
    { type: "remote", store: new InMemoryRemoteSnapshotStore() },
  ]) {
    const options = { mounts: [{ host, guest: "/workspace/view", mode: "cow" as const }], snapshot };
    const [first, second] = [new WentleSandboxClient(options), new WentleSandboxClient(options)];
    await using session = await first.create(manifest);
    await exec(session, "echo kept > /tmp/f; echo edit >> view/old");
    const state = await saved(first, session);
    await using resumed = await second.resume(await second.deserializeSessionState(state));
    assert.equal(await exec(resumed, "echo $A; cat /tmp/f view/old; find . -name key"), "1\nkept\nbase\nedit\n");
    assert.equal(await exec(session, "cat key"), "s3cret");
  }
});

test("a path grant is a mount that no saved state can give", async () => {
  const [host, client] = [directory({ f: "host" }), new WentleSandboxClient()];
  const grant = { path: "/workspace/data", hostPath: host };
  await using session = await client.create(new Manifest({ extraPathGrants: [grant] }));
  await exec(session, "echo own > own; echo out > data/out");
  assert.equal(readFileSync(join(host, "out"), "utf8"), "out\n");

  await using other = await client.create();
  await other.hydrateWorkspace(await session.persistWorkspace());
  assert.equal(await exec(other, "ls"), "own\n");

  const state = await saved(client, session);
  await assert.rejects(client.resume(await client.deserializeSessionState(state)), /trusted hostPath/);
  const forged = { sessionId: state.sessionId, manifest: { root: "/workspace", extraPathGrants: [grant] } };
  await client.resume(await client.deserializeSessionState(forged));
  assert.equal(await exec(session, "cat own; cat data/f 2>&-"), "own\n");

  await assert.rejects(new WentleSandboxClient().resume(other.state), /it has no snapshot/);
  await assert.rejects(client.resume({ ...other.state, sessionId: "../x" }), /not that of a Wentle session/);
});

test("a session whose changes could not be taken is not deleted", async () => {
  let attempts = 0;
  const onChanges = () => assert.ok(attempts++ > 0);
  const session = await new WentleSandboxClient({ mounts: [{ host: directory(), mode: "cow" }], onChanges }).create();
  await exec(session, "echo work > f");
  await assert.rejects(session.close());
  assert.equal(await exec(session, "cat f"), "work\n");
  await session.close();
  await assert.rejects(exec(session, "true"), { code: "ERR_WENTLE_CLOSED" });
});

test("it works as CommonJS", async () => {
  const { WentleSandboxClient: Client } = createRequire(import.meta.url)(
    "wentle/agents",
  ) as typeof import("wentle/agents");
  await using session = await new Client().create();
  assert.equal(await exec(session, "echo hi"), "hi\n");
});
