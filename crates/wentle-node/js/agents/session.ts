// The SDK's session interface, over a sandbox.

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";

import type { Editor, ToolOutputImage } from "@openai/agents-core";
import type * as sdk from "@openai/agents-core/sandbox";
import {
  Manifest,
  SandboxArchiveError,
  SandboxConfigurationError,
  SandboxExposedPortUnavailableError,
  WorkspacePathPolicy,
  resolveSandboxArchiveLimits,
} from "@openai/agents-core/sandbox";
import {
  assertViewImageByteLength,
  imageOutputFromBytes,
  mergeManifestDelta,
  toUint8Array,
} from "@openai/agents-core/sandbox/internal";

import { hasCode } from "../errors.js";
import type { Files, Sandbox, SandboxOptions } from "../index.js";
import { editor } from "./editor.js";
import { checkManifest, materialize, userNamed } from "./entries.js";
import { Jobs, LOG_CAPACITY, failure } from "./jobs.js";
import { ExposedPorts, HOST } from "./ports.js";
import { save } from "./snapshots.js";
import { Workspace, layoutOf, withTemporaryFile } from "./workspace.js";

/** What is needed to resume a session. The files are in its snapshot. */
export interface WentleSandboxSessionState extends sdk.SandboxSessionState {
  sessionId: string;
}

/** What a session needs of its client. */
export interface Settings {
  options: SandboxOptions;
  snapshot: sdk.SnapshotSpec;
  exposedPorts: readonly number[];
  /** It is called before the sandbox is closed. If it throws, the session stays open. */
  beforeDelete(session: WentleSandboxSession): Promise<void>;
}

const ENTRY_TYPES = { file: "file", directory: "dir", symlink: "other", other: "other" } as const;

export class WentleSandboxSession implements sdk.SandboxSession<WentleSandboxSessionState>, AsyncDisposable {
  #workspace: Workspace;
  readonly #jobs = new Jobs();
  readonly #ports = new ExposedPorts(() => this.sandbox);
  #archiveLimits: sdk.SandboxArchiveLimits | null | undefined;
  #isDeleted = false;

  constructor(
    public state: WentleSandboxSessionState,
    workspace: Workspace,
    readonly settings: Settings,
  ) {
    this.#workspace = workspace;
  }

  /** Its present sandbox, for `patch` and `bundles`. Stopping the session, or granting it a path, replaces that. */
  get sandbox(): Sandbox {
    return this.#workspace.sandbox;
  }

  #files(runAs: string | undefined): Files {
    const user = userNamed(runAs);
    return user ? this.sandbox.files.asUser(user) : this.sandbox.files;
  }

  #resolve(path: string | undefined, forWrite = false): sdk.ResolvedSandboxPath {
    return new WorkspacePathPolicy(this.state.manifest).resolve(path, { forWrite });
  }

  #ephemeralPaths(): string[] {
    const { manifest } = this.state;
    return [...manifest.ephemeralPersistencePaths()].map((path) => posix.join(manifest.root, path));
  }

  supportsPty(): boolean {
    return true;
  }

  async execCommand(args: sdk.ExecCommandArgs): Promise<string> {
    const command = [args.shell || "bash", (args.login ?? true) ? "-lc" : "-c", args.cmd];
    const [cwd, env, user] = [this.#resolve(args.workdir).path, this.state.environment, userNamed(args.runAs)];
    let job;
    try {
      job = await this.sandbox[args.tty ? "terminal" : "job"](command, { cwd, env, user, logCapacity: LOG_CAPACITY });
    } catch (error) {
      if (hasCode(error, "ERR_WENTLE_CLOSED")) throw error;
      return failure((error as Error).message, hasCode(error, "ENOENT") ? 127 : 126);
    }
    return await this.#jobs.add(job, args.yieldTimeMs ?? 10_000, args.maxOutputTokens);
  }

  async writeStdin(args: sdk.WriteStdinArgs): Promise<string> {
    return await this.#jobs.write(args);
  }

  async resolveExposedPort(port: number): Promise<sdk.ExposedPortEndpoint> {
    if (!this.settings.exposedPorts.includes(port)) {
      throw new SandboxConfigurationError(`port ${port} is not among the client's exposedPorts`);
    }
    if (this.#isDeleted) throw new SandboxExposedPortUnavailableError("the session has been deleted");
    return { host: HOST, port: await this.#ports.expose(port), tls: false, query: "" };
  }

  createEditor(runAs?: string): Editor {
    return editor(
      () => this.#files(runAs),
      (path) => this.#resolve(path, true).path,
    );
  }

  async viewImage({ path, runAs }: sdk.ViewImageArgs): Promise<ToolOutputImage> {
    const [files, file] = [this.#files(runAs), this.#resolve(path).path];
    assertViewImageByteLength(path, (await files.stat(file)).size);
    return imageOutputFromBytes(path, await files.readFile(file));
  }

  async readFile({ path, runAs, maxBytes }: sdk.ReadFileArgs): Promise<Uint8Array> {
    const [files, file] = [this.#files(runAs), this.#resolve(path).path];
    if (maxBytes === undefined) return await files.readFile(file);
    const chunks: Buffer[] = [];
    let length = 0;
    for await (const chunk of (await files.open(file)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((length += chunk.length) >= maxBytes) break;
    }
    return Buffer.concat(chunks, Math.min(length, maxBytes));
  }

  async listDir({ path, runAs }: sdk.ListDirectoryArgs): Promise<sdk.SandboxDirectoryEntry[]> {
    const { path: directory, workspaceRelativePath: shown = directory } = this.#resolve(path);
    const entries = await this.#files(runAs).scandir(directory);
    return entries.map(({ name, kind }) => ({ name, path: posix.join(shown, name), type: ENTRY_TYPES[kind] }));
  }

  async pathExists(path: string, runAs?: string): Promise<boolean> {
    return await this.#files(runAs).exists(this.#resolve(path).path);
  }

  async directoryExists(path: string, runAs?: string): Promise<boolean> {
    return await this.#files(runAs).exists(`${this.#resolve(path).path}/.`);
  }

  async materializeEntry({ path, entry }: sdk.MaterializeEntryArgs): Promise<void> {
    const { root } = this.state.manifest;
    const relative = posix.relative(root, this.#resolve(path, true).path);
    await this.applyManifest(new Manifest({ root, entries: { [relative]: entry } }));
  }

  async applyManifest(delta: Manifest): Promise<void> {
    checkManifest(delta);
    const manifest = mergeManifestDelta(this.state.manifest, delta);
    await this.regrant(manifest);
    await this.materializeAll(delta.entries, manifest);
    this.state.environment = { ...this.state.environment, ...(await delta.resolveEnvironment()) };
    this.state.manifest = mergeManifestDelta(this.state.manifest, delta);
  }

  async materializeAll(entries: sdk.ManifestEntries, manifest: Manifest): Promise<void> {
    for (const [path, entry] of Object.entries(entries)) {
      await materialize(this.sandbox, this.#resolve(path, true).path, entry, manifest);
    }
  }

  /** Whether its sandbox was built with the root and the path grants of `manifest`. */
  fits(manifest: Manifest): boolean {
    return isDeepStrictEqual(layoutOf(manifest), layoutOf(this.#workspace.manifest));
  }

  /** Takes the root and the path grants of `manifest`, and keeps its files. */
  async regrant(manifest: Manifest): Promise<void> {
    if (this.fits(manifest)) return;
    // Whether or not the rest succeeds, nothing runs on with the old grants.
    await this.stop();
    const old = this.sandbox;
    this.#workspace = await withTemporaryFile(async (restore) => {
      await old.snapshot(restore);
      return await Workspace.open(manifest, { ...this.settings.options, restore });
    });
    await old.close();
  }

  /** Saves its files where its snapshot's spec says. */
  async save(): Promise<void> {
    const write = (file: string) => this.#workspace.snapshot(file, this.#ephemeralPaths());
    this.state.snapshot = await save(this.settings.snapshot, this.state.sessionId, write);
  }

  async persistWorkspace(): Promise<Uint8Array> {
    return await this.#workspace.pack(this.#ephemeralPaths());
  }

  setArchiveLimits(limits?: sdk.SandboxArchiveLimits | null): void {
    this.#archiveLimits = limits;
  }

  /** The sandbox's own tar does the work, so its disk limit bounds what is unpacked. */
  async hydrateWorkspace(data: sdk.WorkspaceArchiveData, options: sdk.WorkspaceArchiveOptions = {}): Promise<void> {
    const { archiveLimits = this.#archiveLimits } = options;
    const [archive, limit] = [await toUint8Array(data), resolveSandboxArchiveLimits(archiveLimits)?.maxInputBytes];
    if (archive.length > (limit ?? Infinity)) throw new SandboxArchiveError(`the archive has over ${limit} bytes`);
    await this.#workspace.unpack(archive);
  }

  /** Kills its processes, and keeps its files. */
  async stop(): Promise<void> {
    this.#jobs.clear();
    if (!this.#isDeleted) await this.#workspace.killProcesses();
  }

  async delete(): Promise<void> {
    if (this.#isDeleted) return;
    await this.settings.beforeDelete(this);
    this.#isDeleted = true;
    await this.#ports.close();
    await this.sandbox.close();
  }

  async close(): Promise<void> {
    await this.stop();
    await this.delete();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }
}
