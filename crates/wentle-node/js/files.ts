// A sandbox's files, from the host.

import type { Readable, Writable } from "node:stream";

import { checked, checkedOptions } from "./checks.js";
import { hasCode } from "./errors.js";
import type * as native from "./native.js";
import { wait } from "./operation.js";
import type { Data, Path, User } from "./options.js";
import * as rule from "./rules.js";
import { readable, writable } from "./streams.js";

export type FileKind = "file" | "directory" | "symlink" | "other";

/** What `stat` says of a file. */
export interface Stat {
  kind: FileKind;
  size: number;
  /** Its permission bits. */
  mode: number;
  uid: number;
  gid: number;
  nlink: number;
  mtimeMs: number;
}

/** A name in a directory, and what `lstat` says of it. */
export interface DirEntry extends Stat {
  /** With U+FFFD for what is not UTF-8. */
  name: string;
  /** The same, exactly. */
  nameBytes: Buffer;
}

const asPath = (path: Path) => checked("path", path, rule.PATH);

/** Reads and changes a sandbox's files, as its user. Failures have the codes that `node:fs` would give. */
export class Files {
  readonly #native: native.Files;

  constructor(
    files: native.Files,
    /** A sandbox that is collected takes its processes with it. */
    private readonly owner?: object,
  ) {
    this.#native = files;
  }

  /** The same files with another user's permissions. What that makes is theirs. */
  asUser(user: User): Files {
    return new Files(this.#native.asUser(checked("user", user, rule.USER)), this.owner);
  }

  /** Reads a whole file, of at most 1 GiB. */
  readFile(path: Path): Promise<Buffer>;
  readFile(path: Path, encoding: BufferEncoding): Promise<string>;
  async readFile(path: Path, encoding?: BufferEncoding): Promise<Buffer | string> {
    const bytes = await wait(this.#native.read(asPath(path)));
    return encoding === undefined ? bytes : bytes.toString(encoding);
  }

  /** Replaces a file's contents, creating it if it is missing. If they do not fit, the old ones stay. */
  async writeFile(path: Path, data: Data): Promise<void> {
    await wait(this.#native.write(asPath(path), checked("data", data, rule.DATA)));
  }

  /** Opens a file to be read as a stream. */
  async open(path: Path): Promise<Readable> {
    return readable(await wait(this.#native.open(asPath(path))));
  }

  /** Empties or creates a file to be written as a stream. */
  async create(path: Path): Promise<Writable> {
    return writable(await wait(this.#native.create(asPath(path))));
  }

  /** The names in a directory, in byte order. */
  async readdir(path: Path = "."): Promise<string[]> {
    return (await this.scandir(path)).map((entry) => entry.name);
  }

  /** The same, with what each is. Links are not followed. */
  async scandir(path: Path = "."): Promise<DirEntry[]> {
    const entries = await wait(this.#native.readDir(asPath(path)));
    return entries.map(([nameBytes, stat]) => ({ name: nameBytes.toString(), nameBytes, ...stat }));
  }

  /** Describes a file, following links. */
  async stat(path: Path): Promise<Stat> {
    return await wait(this.#native.stat(asPath(path)));
  }

  /** Describes a file, or the link itself. */
  async lstat(path: Path): Promise<Stat> {
    return await wait(this.#native.lstat(asPath(path)));
  }

  /** Whether anything has this path, even a link that leads nowhere. */
  async exists(path: Path): Promise<boolean> {
    try {
      await this.lstat(path);
      return true;
    } catch (error) {
      if (hasCode(error, "ENOENT", "ENOTDIR")) return false;
      throw error;
    }
  }

  /** Sets a file's permission bits. */
  async chmod(path: Path, mode: number): Promise<void> {
    await wait(this.#native.setMode(asPath(path), checked("mode", mode, rule.MODE)));
  }

  /** Makes a directory, and those above it that are missing. It may exist already. */
  async mkdir(path: Path): Promise<void> {
    await wait(this.#native.createDirAll(asPath(path)));
  }

  /** Makes `path` a symbolic link to `target`. */
  async symlink(target: Path, path: Path): Promise<void> {
    await wait(this.#native.symlink(asPath(target), asPath(path)));
  }

  /** A symbolic link's target. */
  async readlink(path: Path): Promise<string> {
    return await wait(this.#native.readLink(asPath(path)));
  }

  /** Moves a file or a directory, replacing what is at `target`. Both must be on one mount. */
  async rename(source: Path, target: Path): Promise<void> {
    await wait(this.#native.rename(asPath(source), asPath(target)));
  }

  /** Removes a file or a link, or with `recursive` also a directory and all that is in it. Links are not followed. */
  async rm(path: Path, options: { recursive?: boolean } = {}): Promise<void> {
    const { recursive } = checkedOptions(options, { recursive: rule.BOOLEAN });
    await wait(recursive ? this.#native.removeDirAll(asPath(path)) : this.#native.removeFile(asPath(path)));
  }

  /** Removes an empty directory. */
  async rmdir(path: Path): Promise<void> {
    await wait(this.#native.removeDir(asPath(path)));
  }
}
