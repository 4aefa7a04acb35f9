// What a sandbox can be given, and building one from that.

import addon from "./addon.cjs";
import { type CommandFunction, serve } from "./calls.js";
import { checked, checkedOptions } from "./checks.js";
import type * as native from "./native.js";
import { wait } from "./operation.js";
import type { CommandOptions, Data, HostPath, Path } from "./options.js";
import * as rule from "./rules.js";
import { Runtime, WasmProgram, loaderOf } from "./runtime.js";

/** Shows the host's directory `host` at the absolute path `guest`. */
export interface Mount {
  host: HostPath;
  /** The default is `/workspace`. */
  guest?: Path;
  /** Read-only, which is the default; writable; or copy-on-write: the sandbox changes only its own view. */
  mode?: "ro" | "rw" | "cow";
}

/** What a sandbox's programs may make HTTP requests to. */
export interface Network {
  /** Origins as `[SCHEME://]HOST[:PORT]`, where the host may be `*` or `*.DOMAIN`, and the port `*`. */
  allow: readonly string[];
  /** By origin, the headers that the host adds to each request. The sandbox never sees them. */
  secretHeaders?: Readonly<Record<string, Readonly<Record<string, string>>>>;
}

/** A sandbox sees no file, variable or network of the host's but those given here. */
export interface SandboxOptions extends CommandOptions {
  /** Directories of the host. */
  mounts?: readonly Mount[];
  /** Globs of mounted files to conceal. A git repository that has ever tracked one is concealed too. */
  hide?: readonly string[];
  /** Whether to leave such a repository in sight, and so the copies in it. */
  showHistory?: boolean;
  /** Files by absolute path, also where the user cannot write. A snapshot holds them only if they were changed. */
  files?: Readonly<Record<string, Data | { content: Data; mode?: number }>>;
  /** Functions and wasip1 programs, by the names that scripts call them. */
  commands?: Readonly<Record<string, CommandFunction | WasmProgram>>;
  network?: Network;
  /** Whether `sudo` works. */
  allowSudo?: boolean;
  /** A wasip1 build of CPython to replace the bundled one: its `python.wasm`, or its directory. */
  python?: HostPath;
  /** A snapshot to start from. Mounts, commands and limits never come from the file. */
  restore?: HostPath;
  /** Whether to restore it without the changes whose mounts are missing, and not fail. */
  dropUnmountedChanges?: boolean;
  /** The bytes of memory that all processes share. The default is 1 GiB. */
  memory?: number;
  /** The bytes that files, names and the growth of writable mounts may take. The default is 1 GiB. */
  disk?: number;
  /** How many processes may exist at once. The default is 256. */
  maxProcesses?: number;
  /** How many descriptors each process may have open. The default is 1024. */
  maxDescriptors?: number;
  /** The threads and the module cache to use, in place of the default ones. */
  runtime?: Runtime;
}

const MAX_PROCESSES = 256;
const U32 = rule.wholeNumber(0, 0xffff_ffff);
const MOUNT: rule.Rules<Mount> = { host: rule.HOST_PATH, guest: rule.PATH, mode: rule.oneOf("ro", "rw", "cow") };
const NETWORK: rule.Rules<Network> = {
  allow: rule.listOf(rule.STRING),
  secretHeaders: rule.recordOf(rule.recordOf(rule.STRING)),
};

export const SANDBOX: rule.Rules<SandboxOptions> = {
  ...rule.COMMAND_OPTIONS,
  mounts: rule.listOf(rule.OBJECT),
  hide: rule.listOf(rule.STRING),
  showHistory: rule.BOOLEAN,
  files: rule.recordOf(["contents, or { content, mode }", (value) => rule.isData(value) || rule.isRecord(value)]),
  commands: rule.recordOf([
    "a function or a WasmProgram",
    (it) => typeof it === "function" || it instanceof WasmProgram,
  ]),
  network: rule.OBJECT,
  allowSudo: rule.BOOLEAN,
  python: rule.HOST_PATH,
  restore: rule.HOST_PATH,
  dropUnmountedChanges: rule.BOOLEAN,
  memory: rule.SIZE,
  disk: rule.SIZE,
  maxProcesses: U32,
  maxDescriptors: U32,
  runtime: ["a Runtime", (value) => value instanceof Runtime],
};

export function checkedNetwork(network: Network): Network {
  checked("allow", checkedOptions(network, NETWORK, "network's properties").allow, NETWORK.allow);
  return network;
}

function file([path, given]: [string, Data | { content: Data; mode?: number }]): [string, Data, number] {
  if (typeof given === "string" || !("content" in given)) return [path, checked(path, given, rule.DATA), 0o644];
  const { content, mode = 0o644 } = checkedOptions(given, { content: rule.DATA, mode: rule.MODE }, "file's properties");
  return [path, checked(path, content, rule.DATA), mode];
}

export async function build(options: SandboxOptions): Promise<native.Sandbox> {
  const { mounts = [], network, files = {}, commands = {}, python } = checkedOptions(options, SANDBOX);
  for (const mount of mounts) checked("host", checkedOptions(mount, MOUNT, "mount's properties").host, rule.HOST_PATH);
  if (network) checkedNetwork(network);

  const loader = loaderOf(options.runtime ?? (await Runtime.default()));
  const functions = new Map<string, CommandFunction>();
  const programs: [string, object][] = [];
  for (const [name, command] of Object.entries(commands)) {
    if (command instanceof WasmProgram) programs.push([name, await loader.program(command)]);
    else functions.set(name, command);
  }
  const build = python === undefined ? undefined : await loader.python(python);
  const [sandbox, calls] = await wait(
    addon.createSandbox(
      loader.runtime,
      options,
      Object.entries(files).map(file),
      [...functions.keys()],
      programs,
      build,
    ),
  );
  if (calls) void serve(calls, functions, options.maxProcesses ?? MAX_PROCESSES);
  return sandbox;
}
