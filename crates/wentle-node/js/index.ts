// A sandboxed bash for AI agents and untrusted scripts.

import addon from "./addon.cjs";
import { checked } from "./checks.js";
import * as rule from "./rules.js";

export type { Call, CommandFunction, Outcome } from "./calls.js";
export type { Bundle, BundleFailure, Bundles, Change, FileContents, HiddenHistory, LeftOut, Patch } from "./changes.js";
export { CommandError, type ErrorCode, type WentleError } from "./errors.js";
export type { DirEntry, FileKind, Files, Stat } from "./files.js";
export type { Mount, Network, SandboxOptions } from "./grants.js";
export type { Job, Process, ReadOptions, Screen, Started, Terminal } from "./jobs.js";
export type {
  Abortable,
  Command,
  CommandOptions,
  Data,
  HostPath,
  Path,
  User,
  JobOptions,
  LogOptions,
  RunOptions,
  SpawnOptions,
} from "./options.js";
export type { ExitStatus, Limit, Log, Result, State, Window } from "./results.js";
export { Runtime, type RuntimeOptions, WasmProgram } from "./runtime.js";
export { type Port, Sandbox, type TerminalOptions, type Usage } from "./sandbox.js";
export type { Session } from "./session.js";

/** Keeps at most `budget` bytes of `text`, from its two ends, and says how much is left out. */
export function excerpt(text: string, budget: number): string {
  return addon.excerpt(checked("text", text, rule.STRING), checked("budget", budget, rule.SIZE));
}
