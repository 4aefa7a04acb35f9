// Functions as commands.

import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { debuglog, format } from "node:util";
import { isNativeError } from "node:util/types";

import { Files } from "./files.js";
import type * as native from "./native.js";
import { watch } from "./operation.js";
import type { Data } from "./options.js";
import * as rule from "./rules.js";
import { readable, toGuest, writable } from "./streams.js";

const debug = debuglog("wentle");

/** One call of a function that is a command. It comes from the sandbox, so treat all of it as hostile. */
export interface Call {
  /** The command's name. */
  name: string;
  /** The arguments after the name. */
  args: string[];
  /** The exported variables. */
  env: Record<string, string>;
  /** The working directory. */
  cwd: string;
  stdin: Readable & { isTTY: boolean };
  stdout: Writable & { isTTY: boolean };
  stderr: Writable & { isTTY: boolean };
  /** The sandbox's files, with relative paths starting at `cwd`. */
  files: Files;
  /** Aborted when its process has ended. A function that sees this has been killed, and should return. */
  signal: AbortSignal;
}

/** An exit code, or the output of a command that succeeded, or nothing. */
export type Outcome = number | Data | undefined | void;

export type CommandFunction = (call: Call) => Outcome | Promise<Outcome>;

/** Serves the calls of a sandbox and its forks, until they are all closed. */
export async function serve(calls: native.Calls, functions: Map<string, CommandFunction>, maxCalls: number) {
  // A function cannot be killed, so a guest could otherwise leave any number of them behind.
  let running = 0;
  const dispatch = async (call: Call) => {
    if (running >= maxCalls) throw new Error("too many calls of the host's functions are still running");
    running++;
    try {
      return await functions.get(call.name)?.(call);
    } finally {
      running--;
    }
  };
  for (let started; (started = await watch(calls.take()));) void answer(started, dispatch);
}

async function answer(started: native.Started, dispatch: CommandFunction): Promise<void> {
  const { name, args, cwd, terminals } = started;
  const stream = <T extends Readable | Writable>(it: T, isTTY: boolean) =>
    Object.assign(toGuest(it, started), { isTTY });
  // Nothing is read ahead, so a command that reads nothing takes nothing.
  const stdin = stream(readable(started.stdin, 0), terminals[0]);
  const stdout = stream(writable(started.stdout), terminals[1]);
  const stderr = stream(writable(started.stderr), terminals[2]);
  const ending = new AbortController();
  void watch(started.process.ended()).then(() => {
    ending.abort();
    started.files.close();
    [stdin, stdout, stderr].forEach((it) => it.destroy());
  });

  let code = 1;
  try {
    const [env, files] = [Object.fromEntries(started.env), new Files(started.files)];
    const outcome = await dispatch({ name, args, env, cwd, stdin, stdout, stderr, files, signal: ending.signal });
    if (rule.isData(outcome)) stdout.write(outcome);
    code = exitCode(outcome);
  } catch (error) {
    debug("the command %s failed: %O", name, error);
    // A write to a closed pipe ends the process with SIGPIPE before this can be seen.
    if (stderr.writable) stderr.write(`${name}: ${isNativeError(error) ? String(error) : format(error)}\n`);
  }
  await Promise.allSettled([stdout, stderr].map((it) => finished(it.end())));
  started.process.exit(code);
}

function exitCode(outcome: Outcome): number {
  if (outcome === undefined || rule.isData(outcome)) return 0;
  if (Number.isInteger(outcome)) return Number(outcome) & 0xff;
  throw new TypeError(`a command returns an exit code, its output or nothing, not a value of type ${typeof outcome}`);
}
