import addon from "./addon.cjs";
import type { Limit, Result } from "./results.js";

/** Why a call failed. Files and streams have the system's codes, such as `ENOENT` and `EPIPE`. */
export type ErrorCode =
  | `E${Uppercase<string>}`
  | "ERR_INVALID_ARG_VALUE"
  | "ERR_WENTLE_ARCHIVE"
  | "ERR_WENTLE_CHANGES"
  | "ERR_WENTLE_CLOSED"
  | "ERR_WENTLE_COMMAND"
  | "ERR_WENTLE_CONFLICT"
  | "ERR_WENTLE_GIT_DATA"
  | "ERR_WENTLE_LIMIT"
  | "ERR_WENTLE_MISSING_MOUNT"
  | "ERR_WENTLE_SESSION_ENDED"
  | "ERR_WENTLE_SNAPSHOT"
  | "ERR_WENTLE_WASM";

/** The shape of the package's errors. As with Node's own, `code` tells them apart. */
export interface WentleError extends Error {
  code: ErrorCode;
  /** The file, program or mount point that it concerns. */
  path?: string;
  /** With `ERR_WENTLE_LIMIT`, which one. */
  limit?: Limit;
  /** With `ERR_WENTLE_SNAPSHOT`, what is wrong. */
  reason?: "truncated" | "corrupt" | "tooLarge" | "tooNew";
}

/** A command that was run with `check` has failed. */
export class CommandError extends Error implements WentleError {
  override readonly name = "CommandError";
  readonly code = "ERR_WENTLE_COMMAND";

  constructor(
    /** Its output, and how it ended. */
    readonly result: Result,
  ) {
    const ending = result.signal ? `was killed by ${result.signal}` : `exited with ${result.exitCode}`;
    const limit = result.limit ? `, having reached the ${result.limit} limit` : "";
    super(`the command ${ending}${limit}\n${addon.excerpt(result.stderr, 1000)}`.trimEnd());
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is WentleError {
  return codes.includes((error as WentleError | undefined)?.code as ErrorCode);
}
