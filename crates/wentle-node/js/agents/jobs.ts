// The commands that a model looks in on, with `exec_command` and `write_stdin`.

import type { WriteStdinArgs } from "@openai/agents-core/sandbox";
import { formatExecResponse, truncateOutput } from "@openai/agents-core/sandbox/internal";

import { hasCode } from "../errors.js";
import type { Job, Window } from "../index.js";
import { Terminal } from "../jobs.js";
import { limitNote } from "../results.js";

export const LOG_CAPACITY = 8 << 20;

/** Beyond this, the one that was used longest ago is given up, or first one that has ended. */
const MAX_JOBS = 64;

const CTRL_C = "\x03";

/** The longest that Node's timers can wait. */
const MAX_WAIT = 2 ** 31 - 1;

const after = (milliseconds: number) => AbortSignal.timeout(Math.ceil(Math.min(milliseconds, MAX_WAIT)));

/** Jobs by the ids that the model knows. Output is taken only in the step that returns it. */
export class Jobs {
  /** In the order of their last use. */
  readonly #jobs = new Map<number, Job>();
  #lastId = 0;

  async add(job: Job, wait: number, maxTokens: number | undefined): Promise<string> {
    const [id, start] = [++this.#lastId, performance.now()];
    this.#makeRoom();
    this.#jobs.set(id, job);
    return this.#report(id, await job.read({ wait }), start, maxTokens);
  }

  async write({ sessionId: id, chars = "", yieldTimeMs = 250, maxOutputTokens }: WriteStdinArgs): Promise<string> {
    const [job, start] = [this.#jobs.get(id), performance.now()];
    if (job === undefined) return failure(`no session has the id ${id}`, 1);
    this.#jobs.delete(id);
    this.#jobs.set(id, job);
    const remaining = () => Math.max(0, start + yieldTimeMs - performance.now());
    const note = chars ? await type(job, chars, yieldTimeMs) : "";
    let window = await job.read({ wait: remaining() });
    if (!(chars || window.output || window.missed || window.status)) {
      // It is still at the same prompt. Returning at once would have the model poll in a tight loop.
      await job.wait({ signal: after(remaining()) }).catch(() => {});
      window = await job.read();
    }
    return this.#report(id, window, start, maxOutputTokens, note);
  }

  clear(): void {
    this.#jobs.clear();
  }

  #makeRoom(): void {
    const jobs = [...this.#jobs];
    const [id, job] = jobs.find(([, job]) => job.status) ?? jobs[0] ?? [];
    if (jobs.length < MAX_JOBS || id === undefined) return;
    void job?.close();
    this.#jobs.delete(id);
  }

  #report(id: number, { output, missed, status }: Window, start: number, maxTokens?: number, note = ""): string {
    if (status) this.#jobs.delete(id);
    const dropped = missed ? `[${missed} earlier bytes of output were dropped]\n` : "";
    const { text, originalTokenCount } = truncateOutput(dropped + output + note + limitNote(status?.limit), maxTokens);
    const ending = status ? { exitCode: status.exitCode } : { sessionId: id };
    return formatExecResponse({
      output: text,
      wallTimeSeconds: (performance.now() - start) / 1000,
      originalTokenCount,
      ...ending,
    });
  }
}

/** The answer for a command that could not be started or found. */
export function failure(message: string, exitCode: number): string {
  return formatExecResponse({ output: `wentle: ${message}\n`, wallTimeSeconds: 0, exitCode });
}

/** Gives what the model must be told, if anything. */
async function type(job: Job, keys: string, wait: number): Promise<string> {
  if (!(job instanceof Terminal)) {
    if (keys.includes(CTRL_C)) job.sendSignal("SIGINT", { group: true });
    return keys === CTRL_C ? "" : "\n[the command has no input: start it with tty=true to type into it]\n";
  }
  const signal = after(wait);
  try {
    await job.send(keys, { signal });
  } catch (error) {
    if (signal.aborted) return "\n[the command is not reading its input, so only a part of it was sent]\n";
    // If it has ended, the window will say so.
    if (!hasCode(error, "EPIPE")) throw error;
  }
  return "";
}
