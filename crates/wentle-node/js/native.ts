// What the addon exports. Its source is in `../src`.

import type { Bundle, BundleFailure, Change, HiddenHistory, LeftOut } from "./changes.js";
import type { Stat } from "./files.js";
import type { Data, HostPath, Path, User } from "./options.js";
import type { ExitStatus, State, Window } from "./results.js";
import type { Port, Usage } from "./sandbox.js";

export interface Addon {
  Notifier: new (onReady: (id: number) => void) => object;
  startRuntime(threads?: number, cacheDir?: HostPath): Operation<Runtime>;
  createSandbox(
    runtime: Runtime,
    grants: object,
    files: [path: string, contents: Data, mode: number][],
    functions: string[],
    programs: [name: string, program: object][],
    python?: object,
  ): Operation<[Sandbox, Calls | null]>;
  setGuestsPaused(isPaused: boolean): void;
  excerpt(text: string, budget: number): string;
}

export interface Operation<T> {
  poll(notifier: object, id: number): [] | [T];
  cancel(): void;
}

export interface Runtime {
  precompile(): Operation<void>;
  loadPython(build: HostPath): Operation<object>;
  loadWasm(name: string, wasm: Uint8Array): Operation<object>;
}

export interface Runner<Command> {
  run(command: Command, options: object): Operation<Completed>;
  spawn(command: Command, options: object): Operation<Process>;
  job(command: Command, options: object): Operation<Job>;
}

export interface Sandbox extends Runner<string | readonly Path[]> {
  terminal(command: string | readonly Path[], options: object, columns: number, rows: number): Operation<Job>;
  setNetwork(network: object): void;
  session(user?: User): Operation<Session>;
  close(): Operation<void>;
  fork(): Operation<Sandbox>;
  files(): Files;
  usage(): Usage;
  limits(): Usage;
  user(): User;
  hiddenHistories(): HiddenHistory[];
  ports(): Port[];
  waitForPort(port: number): Operation<Port>;
  connect(port: number): [Reader, Writer];
  snapshot(path: HostPath, session?: Session): Operation<void>;
  snapshotChanges(path: HostPath): Operation<void>;
  exportTar(directory: Path): Operation<Buffer>;
  importTar(directory: Path, archive: Uint8Array): Operation<void>;
  changes(): Operation<Change[]>;
  applyChanges(allowGit: boolean): Operation<Change[]>;
  patch(): Operation<Patch>;
  bundles(): Operation<Bundles>;
}

export interface Session extends Runner<string> {
  close(): void;
  currentDir(): Operation<string>;
  interrupt(): void;
  status(): ExitStatus | null;
}

export interface Completed {
  status: ExitStatus;
  stdout: Buffer;
  stderr: Buffer;
  later?: Log;
}

export interface Process {
  handle: Handle;
  stdin?: Writer;
  stdout: Reader;
  stderr?: Reader;
}

export interface Handle {
  pid(): number;
  state(): State;
  status(): ExitStatus | null;
  wait(): Operation<ExitStatus>;
  waitForInput(): Operation<State>;
  signal(name: string, group: boolean): void;
  kill(): void;
}

export interface Log {
  settle(milliseconds: number): Operation<void>;
  peek(offset: number): Omit<Window, "output">;
}

export interface Job {
  handle(): Handle;
  log(): Log;
  send(data: Data): Operation<void>;
  closeStdin(): Operation<void>;
  screen(): Operation<[rows: string[], row: number, column: number]>;
  resize(columns: number, rows: number): Operation<void>;
}

export interface Reader {
  read(): Operation<Buffer | null>;
  close(): void;
}

export interface Writer {
  write(chunk: Uint8Array): Operation<void>;
  end(): Operation<void>;
  close(): void;
}

export interface Files {
  asUser(user: User): Files;
  close(): void;
  read(path: Path): Operation<Buffer>;
  write(path: Path, data: Data): Operation<void>;
  open(path: Path): Operation<Reader>;
  create(path: Path): Operation<Writer>;
  readDir(path: Path): Operation<[name: Buffer, stat: Stat][]>;
  stat(path: Path): Operation<Stat>;
  lstat(path: Path): Operation<Stat>;
  setMode(path: Path, mode: number): Operation<void>;
  createDirAll(path: Path): Operation<void>;
  symlink(target: Path, link: Path): Operation<void>;
  readLink(path: Path): Operation<string>;
  rename(source: Path, target: Path): Operation<void>;
  removeFile(path: Path): Operation<void>;
  removeDir(path: Path): Operation<void>;
  removeDirAll(path: Path): Operation<void>;
}

export interface Calls {
  take(): Operation<Started | null>;
}

export interface Started {
  name: string;
  args: string[];
  env: [name: string, value: string][];
  cwd: string;
  terminals: [stdin: boolean, stdout: boolean, stderr: boolean];
  stdin: Reader;
  stdout: Writer;
  stderr: Writer;
  files: Files;
  process: { exit(code: number): void; ended(): Operation<void> };
}

export interface FileContents {
  read(): Operation<Buffer>;
  save(path: HostPath): Operation<void>;
}

export interface Patch {
  data: Buffer;
  omitted: Change[];
  conflicts: Change[];
  leftOut: (Omit<LeftOut, "contents" | "hostContents"> & { contents?: FileContents; hostContents?: FileContents })[];
}

export interface Bundles {
  bundles: [Omit<Bundle, "fetchCommand">, { command(file: HostPath): string }][];
  failures: BundleFailure[];
}
