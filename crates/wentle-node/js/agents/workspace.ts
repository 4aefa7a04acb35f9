// The sandbox behind a session.

import { lstat, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";

import type { Manifest } from "@openai/agents-core/sandbox";

import { type Change, type Mount, Sandbox, type SandboxOptions } from "../index.js";

/** The limits on the agent's commands must not cost it its files. */
const UNLIMITED = { timeout: Infinity, cpuTime: Infinity, check: true };

export function isWithin(path: string, directory: string): boolean {
  return posix.join(path, "/").startsWith(posix.join(directory, "/"));
}

/** Gives `use` a path in a private directory of the host's, which is removed afterwards. */
export async function withTemporaryFile<T>(use: (path: string) => Promise<T>): Promise<T> {
  const directory = await mkdtemp(join(tmpdir(), "wentle-"));
  try {
    return await use(join(directory, "snapshot"));
  } finally {
    await rm(directory, { recursive: true });
  }
}

/** What a manifest decides about a sandbox when it is built. */
export function layoutOf({ root, extraPathGrants }: Manifest): { root: string; mounts: Mount[] } {
  const mounts = extraPathGrants.flatMap(({ hostPath, path, readOnly }): Mount[] =>
    hostPath === undefined ? [] : [{ host: hostPath, guest: path, mode: readOnly ? "ro" : "rw" }],
  );
  return { root, mounts };
}

/** A directory that is mounted read-only or writable is the host's own, and is never saved or restored. */
export class Workspace {
  private constructor(
    public sandbox: Sandbox,
    readonly manifest: Manifest,
    /** The mode of each mount, by its path, deepest first. */
    private readonly modes: [path: string, mode: Mount["mode"]][],
    private readonly maxArchive: number,
  ) {}

  static async open(manifest: Manifest, options: SandboxOptions): Promise<Workspace> {
    const { root, mounts: granted } = layoutOf(manifest);
    const mounts = [...(options.mounts ?? []), ...granted];
    const modes = mounts.map(({ guest = "/workspace", mode = "ro" }): [string, Mount["mode"]] => [String(guest), mode]);
    modes.sort(([a], [b]) => b.length - a.length);
    // The sandbox's user cannot make a directory such as /app, but owns those that a granted file is put in.
    const placeholder = modes.some(([path]) => isWithin(root, path)) ? null : posix.join(root, ".wentle-placeholder");
    const files = { ...options.files, ...(placeholder && { [placeholder]: "" }) };
    const sandbox = await Sandbox.create({ ...options, mounts, files, cwd: root });
    if (placeholder && (await sandbox.files.exists(placeholder))) await sandbox.files.rm(placeholder);
    await sandbox.files.mkdir(root);
    // The disk limit alone does not bound an archive, since a file may be sparse.
    return new Workspace(sandbox, manifest, modes, 2 ** 30 + (options.disk ?? 2 ** 30));
  }

  async killProcesses(): Promise<void> {
    const old = this.sandbox;
    this.sandbox = await old.fork();
    await old.close();
  }

  /** Saves all of its own files and copy-on-write changes, but for those under the `ephemeral` paths. */
  async snapshot(file: string, ephemeral: string[]): Promise<void> {
    await using copy = await this.sandbox.fork();
    const changes = ephemeral.length > 0 ? await copy.changes() : [];
    for (const change of changes.reverse()) {
      if (ephemeral.some((path) => isWithin(change.path, path))) await undo(copy, change);
    }
    for (const path of ephemeral) {
      const touchesMount = this.modes.some(([mount]) => isWithin(path, mount) || isWithin(mount, path));
      // A script may have put a link on the way, and that must not lead the removal into a mount.
      if (!touchesMount && (await isReachedDirectly(copy, path))) await copy.files.rm(path, { recursive: true });
    }
    await copy.snapshot(file);
  }

  /** The root as a tar archive. */
  async pack(ephemeral: string[]): Promise<Buffer> {
    const members = this.#isHosts(this.manifest.root) ? "--files-from=/dev/null" : ".";
    return await this.#tar(ephemeral, ["--hard-dereference", "-cf", "-", members]);
  }

  /** Adds the files of a tar archive to the root. */
  async unpack(archive: Uint8Array): Promise<void> {
    if (!this.#isHosts(this.manifest.root)) await this.#tar([], ["-xpf", "-"], archive);
  }

  #isHosts(path: string): boolean {
    return (this.modes.find(([mount]) => isWithin(path, mount))?.[1] ?? "cow") !== "cow";
  }

  async #tar(skip: string[], args: string[], input?: Uint8Array): Promise<Buffer> {
    const { root } = this.manifest;
    const hosts = this.modes.map(([path]) => path).filter((path) => isWithin(path, root) && this.#isHosts(path));
    const excludes = [...skip, ...hosts].map((path) => `--exclude=./${posix.relative(root, path)}`);
    const tar = ["/usr/bin/tar", "--anchored", "--no-wildcards", ...excludes, ...args];
    return (await this.sandbox.run(tar, { ...UNLIMITED, input, maxOutput: this.maxArchive })).stdoutBytes;
  }
}

/** Whether `path` exists, with no link on the way to it. */
async function isReachedDirectly({ files }: Sandbox, path: string): Promise<boolean> {
  if (!(await files.exists(path))) return false;
  for (let above = posix.dirname(path); above !== "/"; above = posix.dirname(above)) {
    if ((await files.lstat(above)).kind !== "directory") return false;
  }
  return true;
}

/** Takes what the sandbox wrote out of a view. */
async function undo({ files }: Sandbox, { path, hostPath, kind, fileKind }: Change): Promise<void> {
  if (kind === "added") await files.rm(path, { recursive: true });
  if (kind !== "modified" || fileKind !== "file") return;
  await files.rm(path);
  const original = await lstat(hostPath).catch(() => null);
  if (original?.isFile()) {
    await files.writeFile(path, await readFile(hostPath));
    await files.chmod(path, original.mode & 0o777);
  }
}
