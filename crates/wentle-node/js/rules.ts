// What each kind of argument must be.

import { isUint8Array } from "node:util/types";

import type { Abortable, CommandOptions, Data, JobOptions, LogOptions, RunOptions, SpawnOptions } from "./options.js";

/** What a value must be, in words and as a test. */
export type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

/** A rule for each property of `T`. */
export type Rules<T> = Readonly<Record<keyof T, Rule>>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

export function isData(value: unknown): value is Data {
  return typeof value === "string" || isUint8Array(value);
}

function isPath(value: unknown): boolean {
  return typeof value === "string" || Buffer.isBuffer(value);
}

export function wholeNumber(min: number, max: number): Rule {
  const accepts = (value: unknown) => Number.isInteger(value) && min <= Number(value) && Number(value) <= max;
  return [`a whole number from ${min} to ${max}`, accepts];
}

export function oneOf(...words: string[]): Rule {
  return [words.map((word) => `"${word}"`).join(" or "), (value) => words.includes(value as string)];
}

export function listOf([expected, accepts]: Rule): Rule {
  return [`an array, each item ${expected}`, (value) => Array.isArray(value) && value.every(accepts)];
}

export function recordOf([expected, accepts]: Rule): Rule {
  return [`an object, each value ${expected}`, (value) => isRecord(value) && Object.values(value).every(accepts)];
}

export const BOOLEAN: Rule = ["a boolean", (value) => typeof value === "boolean"];
export const STRING: Rule = ["a string", (value) => typeof value === "string"];
export const OBJECT: Rule = ["an object", isRecord];
export const BYTES: Rule = ["a Uint8Array", isUint8Array];
export const DATA: Rule = ["a string or a Uint8Array", isData];
export const PATH: Rule = ["a string or a Buffer", isPath];
export const HOST_PATH: Rule = ["a string, a Buffer or a URL", (value) => isPath(value) || value instanceof URL];
export const COMMAND: Rule = [
  "a script or an array of arguments",
  (value) => typeof value === "string" || (Array.isArray(value) && value.every(isPath)),
];
export const MILLISECONDS: Rule = ["zero or more milliseconds", (value) => typeof value === "number" && value >= 0];
export const SIZE = wholeNumber(0, Number.MAX_SAFE_INTEGER);
export const MODE = wholeNumber(0, 0o7777);
export const U16 = wholeNumber(0, 0xffff);
export const USER = oneOf("user", "root");

export const ABORTABLE: Rules<Abortable> = { signal: ["an AbortSignal", (value) => value instanceof AbortSignal] };
export const LOG: Rules<LogOptions> = { logCapacity: SIZE };
export const JOB: Rules<JobOptions> = { ...ABORTABLE, timeout: MILLISECONDS, stdin: BOOLEAN };
export const SPAWN: Rules<SpawnOptions> = { ...JOB, mergeStderr: BOOLEAN };
export const RUN: Rules<RunOptions> = {
  ...ABORTABLE,
  timeout: MILLISECONDS,
  input: DATA,
  check: BOOLEAN,
  mergeStderr: BOOLEAN,
  maxOutput: SIZE,
};
export const COMMAND_OPTIONS: Rules<CommandOptions> = {
  cwd: PATH,
  env: recordOf(["a string", (value) => value === undefined || typeof value === "string"]),
  timeout: MILLISECONDS,
  cpuTime: MILLISECONDS,
  user: USER,
};
