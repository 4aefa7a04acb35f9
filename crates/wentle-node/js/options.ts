// The options that several calls share.

/** Text, which is written as UTF-8, or bytes. */
export type Data = string | Uint8Array;

/** A path or an argument in the sandbox. Give a `Buffer` for one that is not UTF-8. */
export type Path = string | Buffer;

/** A path on the host. */
export type HostPath = string | Buffer | URL;

/** A bash script, or a program and its arguments to run with no shell. */
export type Command = string | readonly Path[];

/** The two users that a sandbox has, with the ids 1000 and 0. */
export type User = "user" | "root";

export interface Abortable {
  /** Aborting it rejects the call with its reason, and kills the command that the call started. */
  signal?: AbortSignal;
}

export interface TimeLimit {
  /** The milliseconds after which a command is killed, with all of its processes. `Infinity` means no limit. */
  timeout?: number;
}

/** Where and for how long a command runs. Each defaults to the sandbox's. */
export interface CommandOptions extends TimeLimit {
  /** Its directory. A relative one starts at the sandbox's. */
  cwd?: Path;
  /** Variables to set. None of the host's is passed on otherwise. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Whom it runs as. Root needs no `allowSudo`. */
  user?: User;
  /** As `timeout`, for the CPU time of all of its processes. */
  cpuTime?: number;
}

export interface RunOptions extends Abortable, TimeLimit {
  /** Its standard input, which is otherwise `/dev/null`. */
  input?: Data;
  /** Whether to reject with a `CommandError` if it fails. */
  check?: boolean;
  /** Whether its errors go to its output, so that the two stay in order. */
  mergeStderr?: boolean;
  /** The bytes of output after which it is killed. The default is 64 MiB. */
  maxOutput?: number;
}

export interface JobOptions extends Abortable, TimeLimit {
  /** Whether its input is a pipe to write to, and not `/dev/null`. */
  stdin?: boolean;
}

export interface SpawnOptions extends JobOptions {
  /** Whether its errors go to its output, so that the two stay in order. */
  mergeStderr?: boolean;
}

export interface LogOptions {
  /** How many of the latest bytes of output are kept. The default is 1 MiB. */
  logCapacity?: number;
}
