import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Sandbox } from "wentle";

import { directory } from "./support.js";

const COMMIT = "git init -qb main && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Start";

test("files are read and changed as node:fs would", async () => {
  await using sandbox = await Sandbox.create({ files: { "/usr/bin/hi": { content: "echo hi", mode: 0o755 } } });
  const { files } = sandbox;
  assert.equal((await sandbox.run("hi")).stdout, "hi\n");
  await files.mkdir("a/b");
  await files.writeFile("a/b/f", "\ufeffé\r\n");
  await files.chmod("a/b/f", 0o600);
  await files.rename("a/b/f", "a/g");
  await files.symlink("g", "a/link");
  await files.rmdir("a/b");
  assert.deepEqual([await files.readdir("a"), await files.readlink("a/link")], [["g", "link"], "g"]);
  assert.equal(await files.readFile("a/link", "utf8"), "\ufeffé\r\n");
  const { kind, size, mode, mtimeMs } = await files.stat("a/link");
  assert.deepEqual([kind, size, mode, (await files.lstat("a/link")).kind], ["file", 7, 0o600, "symlink"]);
  assert.ok(Math.abs(Date.now() - mtimeMs) < 600_000);

  await assert.rejects(files.readFile("none"), {
    code: "ENOENT",
    path: "none",
    message: "none: No such file or directory",
  });
  await assert.rejects(files.rmdir("a"), { code: "ENOTEMPTY" });
  await assert.rejects(files.rm("a"), { code: "EISDIR" });
  await files.symlink("loop", "loop");
  await assert.rejects(files.stat("loop"), { code: "ELOOP" });
  await files.rm("a", { recursive: true });
  assert.deepEqual([await files.exists("a/g"), await files.exists("loop")], [false, true]);
});

test("a name need not be UTF-8", async () => {
  await using sandbox = await Sandbox.create();
  await sandbox.run(String.raw`echo odd > $'\377'`);
  const [entry] = await sandbox.files.scandir();
  assert.deepEqual([entry?.name, await sandbox.files.readFile(entry!.nameBytes, "utf8")], ["\ufffd", "odd\n"]);
});

test("a file's streams carry every byte, or say that the disk is full", async () => {
  await using sandbox = await Sandbox.create({ disk: 2 << 20 });
  const data = Buffer.alloc(1_500_000, "abcdefg");
  await pipeline(Readable.from([data]), await sandbox.files.create("big"));
  assert.ok(data.equals(await buffer(await sandbox.files.open("big"))));
  assert.ok(sandbox.usage().disk >= data.length);
  await assert.rejects(pipeline(Readable.from([data]), await sandbox.files.create("more")), { code: "ENOSPC" });
});

test("a tree moves as a tar archive", async () => {
  await using source = await Sandbox.create({ files: { "/workspace/d/f": "text" } });
  await using target = await Sandbox.create();
  await target.importTar(await source.exportTar(), "in");
  assert.equal(await target.readFile("in/d/f"), "text");
  await assert.rejects(target.importTar(Buffer.alloc(1024, "junk")), { code: "ERR_WENTLE_ARCHIVE" });
});

test("a snapshot keeps a session's state and a view's changes", async () => {
  const [mounts, file] = [[{ host: directory(), mode: "cow" as const }], join(directory(), "saved")];
  await using sandbox = await Sandbox.create({ mounts });
  await using session = await sandbox.session();
  await session.run("kept=yes; echo new > added");
  await sandbox.snapshot(pathToFileURL(file), { session });
  await using restored = await Sandbox.create({ mounts, restore: file });
  assert.equal((await (await restored.session()).run("echo $kept; cat added")).stdout, "yes\nnew\n");

  await sandbox.snapshotChanges(file);
  await assert.rejects(Sandbox.create({ restore: file }), { code: "ERR_WENTLE_MISSING_MOUNT", path: "/workspace" });
  await (await Sandbox.create({ restore: file, dropUnmountedChanges: true })).close();
  truncateSync(file, 30);
  await assert.rejects(Sandbox.create({ restore: file }), { code: "ERR_WENTLE_SNAPSHOT", reason: "truncated" });
  await assert.rejects(Sandbox.create({ restore: `${file}-none` }), { code: "ENOENT" });
});

test("a mount is read-only unless it is said to be more", async () => {
  const host = directory();
  await using sandbox = await Sandbox.create({ mounts: [{ host }, { host, guest: "/out", mode: "rw" }] });
  await assert.rejects(sandbox.files.writeFile("f", "no"), { code: "EROFS" });
  await sandbox.files.writeFile("/out/f", "yes");
  assert.equal(readFileSync(join(host, "f"), "utf8"), "yes");
});

test("a conflict is named, and both sides' files are kept", async () => {
  const host = directory({ notes: "base\n" });
  await using sandbox = await Sandbox.create({ mounts: [{ host, mode: "cow" }] });
  await sandbox.run("echo ours > notes");
  writeFileSync(join(host, "notes"), "theirs\n");
  await assert.rejects(sandbox.applyChanges(), { code: "ERR_WENTLE_CONFLICT", path: /notes$/ });
  const { data, leftOut, conflicts } = await sandbox.patch();
  assert.deepEqual([data.length, conflicts.length, leftOut[0]?.reason], [0, 1, "conflict"]);
  assert.equal(String(await leftOut[0]?.hostContents?.read()), "theirs\n");
  await leftOut[0]?.contents?.save(join(host, "saved"));
  assert.equal(readFileSync(join(host, "saved"), "utf8"), "ours\n");
});

test("commits leave as a bundle, and history that holds a hidden file is concealed", async () => {
  const host = directory({ ".env": "secret" });
  await using sandbox = await Sandbox.create({ mounts: [{ host, mode: "cow" }] });
  await sandbox.run(COMMIT, { check: true });
  await assert.rejects(sandbox.applyChanges(), { code: "ERR_WENTLE_GIT_DATA" });
  const { bundles, failures } = await sandbox.bundles();
  const [bundle, file] = [bundles[0]!, join(directory(), "work.bundle")];
  assert.deepEqual([bundle.refs, failures], [["refs/heads/main"], []]);
  writeFileSync(file, bundle.data);
  execSync(bundle.fetchCommand(file), { stdio: "ignore" });
  assert.equal(String(execSync(`git log --format=%s ${bundle.namespace}/heads/main`, { cwd: host })), "Start\n");

  await using hiding = await Sandbox.create({ mounts: [{ host }], hide: [".env"] });
  assert.deepEqual(await hiding.files.readdir(), []);
  assert.deepEqual(
    hiding.hiddenHistories().map((it) => [it.path, it.hiddenFile]),
    [["/workspace/.git", ".env"]],
  );
});
