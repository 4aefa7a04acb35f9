// How a command ended, and what it wrote.

import { checkedOptions } from "./checks.js";
import { CommandError } from "./errors.js";
import type * as native from "./native.js";
import * as rule from "./rules.js";

export type Limit = "timeout" | "cpuTime" | "output" | "memory" | "disk" | "processes" | "descriptors";

export type State = "running" | "waitingForInput" | "stopped" | "exited";

/** How a command ended. */
export interface ExitStatus {
  /** As a shell would give it: the exit code, 128 plus the signal's number, or 124 after a timeout. */
  exitCode: number;
  /** The signal that ended it, such as `SIGKILL`. */
  signal: string | null;
  /** The limit that ended it, or else the first that refused it something. */
  limit: Limit | null;
  /** How many milliseconds it ran. */
  duration: number;
  /** The milliseconds of CPU time that all of its processes used. */
  cpuTime: number;
  /** Whether it was a session's command, and the shell ended with it. */
  endedSession: boolean;
}

/** A command that has finished. */
export interface Result extends ExitStatus {
  /** Its output as text, with U+FFFD for what is not UTF-8. */
  stdout: string;
  stderr: string;
  /** Its output, exactly as it was written. */
  stdoutBytes: Buffer;
  stderrBytes: Buffer;
  /** If it left processes in the background, what they write from now on. */
  later: Log | null;
}

/** A stretch of a command's output. A character is never split between two windows. */
export interface Window {
  /** The text, with U+FFFD for what is not UTF-8. */
  output: string;
  /** The same, exactly as it was written. */
  outputBytes: Buffer;
  /** How many bytes before it the log had already let go. */
  missed: number;
  /** Where the next window starts. */
  nextOffset: number;
  /** What the command is doing. It is "exited" only with or after its last byte. */
  state: State;
  /** How the command ended, if it has. */
  status: ExitStatus | null;
}

/** The latest output of a command, or of the processes that it left in the background. */
export class Log {
  readonly #native: native.Log;
  #cursor = 0;

  constructor(log: native.Log) {
    this.#native = log;
  }

  /** What is new since the last read, without waiting. With an `offset`, what there is from there on. */
  read(options: { offset?: number } = {}): Window {
    const { offset } = checkedOptions(options, { offset: rule.SIZE });
    const window = this.#native.peek(offset ?? this.#cursor);
    if (offset === undefined) this.#cursor = window.nextOffset;
    return { output: window.outputBytes.toString(), ...window };
  }
}

export function result({ status, stdout, stderr, later }: native.Completed, check: boolean | undefined): Result {
  const result = Object.assign(status, {
    stdout: stdout.toString(),
    stderr: stderr.toString(),
    stdoutBytes: stdout,
    stderrBytes: stderr,
    later: later ? new Log(later) : null,
  });
  if (check && result.exitCode !== 0) throw new CommandError(result);
  return result;
}

/** What a model is told, after a command's output, of a limit that it reached. */
export function limitNote(limit: Limit | null | undefined): string {
  return limit ? `\n[the command reached the sandbox's ${limit} limit]\n` : "";
}
