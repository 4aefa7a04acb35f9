import { posix } from "node:path";
import type { Duplex } from "node:stream";

import { type Bundles, type Change, type HiddenHistory, type Patch, bundles, patch } from "./changes.js";
import { checked, checkedOptions } from "./checks.js";
import { Files } from "./files.js";
import { type Network, type SandboxOptions, build, checkedNetwork } from "./grants.js";
import { Job, Process, Terminal } from "./jobs.js";
import type * as native from "./native.js";
import { wait } from "./operation.js";
import type {
  Abortable,
  Command,
  CommandOptions,
  Data,
  HostPath,
  JobOptions,
  LogOptions,
  Path,
  RunOptions,
  SpawnOptions,
  User,
} from "./options.js";
import { type Result, limitNote, result } from "./results.js";
import * as rule from "./rules.js";
import { Session, nativeSessions } from "./session.js";
import { duplex, toGuest } from "./streams.js";

/** What counts against a sandbox's limits at the moment. Sizes are in bytes. */
export interface Usage {
  processes: number;
  memory: number;
  disk: number;
}

/** A TCP port on which a process in a sandbox listens. It is no port of the host's. */
export interface Port {
  host: string;
  port: number;
  pid: number;
  /** `null` if the process that started to listen has ended. */
  command: string | null;
}

export interface TerminalOptions extends CommandOptions, LogOptions, Abortable {
  /** The default is 80. */
  columns?: number;
  /** The default is 24. */
  rows?: number;
}

const RUN_RULES = { ...rule.COMMAND_OPTIONS, ...rule.RUN };
const SPAWN_RULES = { ...rule.COMMAND_OPTIONS, ...rule.SPAWN };
const JOB_RULES = { ...rule.COMMAND_OPTIONS, ...rule.JOB, ...rule.LOG };
const TERMINAL_RULES = { ...rule.COMMAND_OPTIONS, ...rule.LOG, ...rule.ABORTABLE, columns: rule.U16, rows: rule.U16 };

function checkedStart<T extends Abortable>(command: Command, options: T, rules: rule.Rules<T>): [Command, T] {
  checkedOptions(options, rules).signal?.throwIfAborted();
  return [checked("command", command, rule.COMMAND), options];
}

/** An isolated Unix machine. Commands in it share its files, and can see and signal each other. */
export class Sandbox implements AsyncDisposable {
  readonly #native: native.Sandbox;
  #files: Files | undefined;
  #closing: Promise<void> | undefined;

  private constructor(sandbox: native.Sandbox) {
    this.#native = sandbox;
  }

  static async create(options: SandboxOptions = {}): Promise<Sandbox> {
    return new Sandbox(await build(options));
  }

  /** Its files, with relative paths starting at its working directory. */
  get files(): Files {
    return (this.#files ??= new Files(this.#native.files(), this));
  }

  /** Runs a command to its end, and collects its output. A failure or a limit is no error, unless `check` is set. */
  async run(command: Command, options: RunOptions & CommandOptions = {}): Promise<Result> {
    const running = this.#native.run(...checkedStart(command, options, RUN_RULES));
    return result(await wait(running, options.signal), options.check);
  }

  /** Starts a command with lossless streams. */
  async spawn(command: Command, options: SpawnOptions & CommandOptions = {}): Promise<Process> {
    const starting = this.#native.spawn(...checkedStart(command, options, SPAWN_RULES));
    return new Process(await wait(starting), this, options.signal);
  }

  /** Starts a command whose output is read in windows. */
  async job(command: Command, options: JobOptions & CommandOptions & LogOptions = {}): Promise<Job> {
    return new Job(await wait(this.#native.job(...checkedStart(command, options, JOB_RULES))), this, options);
  }

  /** As `job`, on a terminal. The default command is an interactive bash. */
  async terminal(command: Command = ["bash"], options: TerminalOptions = {}): Promise<Terminal> {
    const start = checkedStart(command, options, TERMINAL_RULES);
    const starting = this.#native.terminal(...start, options.columns ?? 80, options.rows ?? 24);
    return new Terminal(await wait(starting), this, options.signal);
  }

  /** Starts a shell whose directory, variables, functions and jobs carry over. */
  async session(options: { user?: User } = {}): Promise<Session> {
    return new Session(await wait(this.#native.session(checkedOptions(options, { user: rule.USER }).user)), this);
  }

  /** Replaces all that its programs may reach. Requests in flight that are no longer granted are cut off. */
  setNetwork(network: Network): void {
    this.#native.setNetwork(checkedNetwork(network));
  }

  /** A new sandbox with a copy of this one's files, the same grants and limits, and no process. */
  async fork(): Promise<Sandbox> {
    return new Sandbox(await wait(this.#native.fork()));
  }

  /** Saves its own files, its copy-on-write changes and the state of `session` to a file on the host. */
  async snapshot(path: HostPath, options: { session?: Session } = {}): Promise<void> {
    const { session } = checkedOptions(options, { session: ["a Session", (it) => it instanceof Session] });
    await wait(this.#native.snapshot(checked("path", path, rule.HOST_PATH), session && nativeSessions.get(session)));
  }

  /** As `snapshot`, with only the changes in copy-on-write mounts. */
  async snapshotChanges(path: HostPath): Promise<void> {
    await wait(this.#native.snapshotChanges(checked("path", path, rule.HOST_PATH)));
  }

  /** Packs the contents of a directory as a tar archive. */
  async exportTar(directory: Path = "."): Promise<Buffer> {
    return await wait(this.#native.exportTar(checked("directory", directory, rule.PATH)));
  }

  /** Unpacks a tar archive, which may be compressed, into a directory, making that if it is missing. */
  async importTar(archive: Uint8Array, directory: Path = "."): Promise<void> {
    await wait(
      this.#native.importTar(checked("directory", directory, rule.PATH), checked("archive", archive, rule.BYTES)),
    );
  }

  /** What it has changed in its copy-on-write mounts that the host does not have yet. */
  async changes(): Promise<Change[]> {
    return await wait(this.#native.changes());
  }

  /** Those changes as a patch, which keeps the host's own edits. Its `leftOut` has the rest. */
  async patch(): Promise<Patch> {
    return patch(await wait(this.#native.patch()));
  }

  /** The commits, branches, tags and stashes made in those mounts, which a patch leaves out. */
  async bundles(): Promise<Bundles> {
    return bundles(await wait(this.#native.bundles()));
  }

  /**
   * Merges those changes into the host's directories, all or none, and gives them. It fails with `ERR_WENTLE_CONFLICT`
   * if one cannot be merged with the host's own edit. Without `allowGit` it fails with `ERR_WENTLE_GIT_DATA` for a
   * change under `.git`, since a hook there would run on the host.
   */
  async applyChanges(options: { allowGit?: boolean } = {}): Promise<Change[]> {
    return await wait(this.#native.applyChanges(checkedOptions(options, { allowGit: rule.BOOLEAN }).allowGit ?? false));
  }

  /** The repositories that `hide` conceals: at the top of a mount, or further down and come upon. */
  hiddenHistories(): HiddenHistory[] {
    return this.#native.hiddenHistories();
  }

  /** The TCP ports on which its processes listen, lowest first. */
  ports(): Port[] {
    return this.#native.ports();
  }

  /** Waits until something in it listens on `port`. */
  async waitForPort(port: number, options: Abortable = {}): Promise<Port> {
    const { signal } = checkedOptions(options, rule.ABORTABLE);
    return await wait(this.#native.waitForPort(checked("port", port, rule.U16)), signal);
  }

  /** Connects to a server in it, or throws `ECONNREFUSED`. It suits `createConnection` of `node:http`. */
  connect(port: number): Duplex {
    return toGuest(duplex(...this.#native.connect(checked("port", port, rule.U16))), this);
  }

  /** What counts against its limits at the moment. */
  usage(): Usage {
    return this.#native.usage();
  }

  /** The most that `usage` can be. */
  limits(): Usage {
    return this.#native.limits();
  }

  /** Whom its commands run as, unless they name their own. */
  get user(): User {
    return this.#native.user();
  }

  /** Kills every process in it, and discards the files that are in memory. */
  close(): Promise<void> {
    return (this.#closing ??= wait(this.#native.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** For `bash-tool`: `run`, with only what a model is shown. A limit that was reached is named in `stderr`. */
  async executeCommand(command: string): Promise<{ stdout: string; stderr: string; exitCode: number }> {
    const { stdout, stderr, exitCode, limit } = await this.run(command);
    return { stdout, stderr: stderr + limitNote(limit), exitCode };
  }

  /** For `bash-tool`: a file as text. */
  async readFile(path: string): Promise<string> {
    return await this.files.readFile(path, "utf8");
  }

  /** For `bash-tool`: writes files, and makes their directories. */
  async writeFiles(files: Iterable<{ path: string; content: Data }>): Promise<void> {
    for (const { path, content } of files) {
      await this.files.mkdir(posix.dirname(path));
      await this.files.writeFile(path, content);
    }
  }
}
