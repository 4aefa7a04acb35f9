// Where the SDK wants a session's snapshot kept: nowhere, in a directory of the host's, or in a store of the user's.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

import { SandboxConfigurationError, SandboxSnapshotNotRestorableError } from "@openai/agents-core/sandbox";
import type { RemoteSnapshotSpec, Snapshot, SnapshotSpec } from "@openai/agents-core/sandbox";

import { withTemporaryFile } from "./workspace.js";

export function checkedSpec(spec: SnapshotSpec | undefined): SnapshotSpec {
  if (spec && !["noop", "local", "remote"].includes(spec.type)) {
    throw new SandboxConfigurationError(`a snapshot is "noop", "local" or "remote", not "${spec.type}"`);
  }
  return spec ?? { type: "noop" };
}

function directoryOf({ baseDir }: SnapshotSpec): string {
  const { OPENAI_AGENTS_SANDBOX_SNAPSHOT_DIR: chosen, XDG_STATE_HOME: state } = process.env;
  const usual = chosen || join(state || join(homedir(), ".local/state"), "wentle/agent-snapshots");
  return resolve(typeof baseDir === "string" ? baseDir : usual);
}

const fileOf = (spec: SnapshotSpec, sessionId: string) => join(directoryOf(spec), `${sessionId}.wentle`);

/** Has `write` make the file, and gives the record of where it went. */
export async function save(
  spec: SnapshotSpec,
  sessionId: string,
  write: (file: string) => Promise<void>,
): Promise<Snapshot | null> {
  if (spec.type === "noop") return null;
  if (spec.type === "local") {
    await mkdir(directoryOf(spec), { recursive: true, mode: 0o700 });
    await write(fileOf(spec, sessionId));
    return { type: "local", id: sessionId, baseDir: directoryOf(spec) };
  }
  const { store, id, metadata } = spec as RemoteSnapshotSpec;
  const data = await withTemporaryFile((file) => write(file).then(() => readFile(file)));
  return { ...(await store.save({ id, data, metadata })), type: "remote" };
}

/** Gives `open` the file that a record names. Of the host's files, only one named for the session can be that. */
export async function load<T>(
  spec: SnapshotSpec,
  sessionId: string,
  snapshot: Snapshot | null | undefined,
  open: (file: string) => Promise<T>,
): Promise<T> {
  if (snapshot?.type === "local") return await open(fileOf(snapshot, sessionId));
  if (snapshot?.type !== "remote" || spec.type !== "remote") {
    const lack = snapshot ? "its snapshot is in a store that the client was not given" : "it has no snapshot";
    throw new SandboxSnapshotNotRestorableError(`the session's sandbox is gone, and ${lack}`);
  }
  const { data } = await (spec as RemoteSnapshotSpec).store.load({ id: snapshot.id });
  return await withTemporaryFile((file) => writeFile(file, data).then(() => open(file)));
}
