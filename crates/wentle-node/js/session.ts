import { checked, checkedOptions } from "./checks.js";
import { Job, Process } from "./jobs.js";
import type * as native from "./native.js";
import { wait } from "./operation.js";
import type { JobOptions, RunOptions, SpawnOptions } from "./options.js";
import { type ExitStatus, type Result, result } from "./results.js";
import * as rule from "./rules.js";

/** For a snapshot, which saves a session's state. */
export const nativeSessions = new WeakMap<Session, native.Session>();

/** One bash, whose directory, variables, functions and jobs carry over. Commands run one at a time, in order. */
export class Session implements AsyncDisposable {
  readonly #native: native.Session;

  constructor(
    session: native.Session,
    /** Its functions serve the shell's commands. */
    private readonly owner: object,
  ) {
    this.#native = session;
    nativeSessions.set(this, session);
  }

  /** As `Sandbox.run`. The shell survives a timeout and an abort. */
  async run(script: string, options: RunOptions = {}): Promise<Result> {
    const running = this.#native.run(checked("script", script, rule.STRING), checkedOptions(options, rule.RUN));
    return result(await wait(running, options.signal), options.check);
  }

  /** As `Sandbox.spawn`, once the command before it has finished. */
  async spawn(script: string, options: SpawnOptions = {}): Promise<Process> {
    const starting = this.#native.spawn(checked("script", script, rule.STRING), checkedOptions(options, rule.SPAWN));
    return new Process(await wait(starting, options.signal), this, options.signal);
  }

  /** As `Sandbox.job`, once the command before it has finished. */
  async job(script: string, options: JobOptions = {}): Promise<Job> {
    const starting = this.#native.job(checked("script", script, rule.STRING), checkedOptions(options, rule.JOB));
    return new Job(await wait(starting, options.signal), this, options);
  }

  /** The directory that the shell is in now, even during a command, with no symbolic link in it. */
  async cwd(): Promise<string> {
    return await wait(this.#native.currentDir());
  }

  /** Sends SIGINT to the command that is running, if there is one, as Ctrl-C would. */
  interrupt(): void {
    this.#native.interrupt();
  }

  /** How the shell ended, if it has. */
  get status(): ExitStatus | null {
    return this.#native.status();
  }

  /** Kills the shell and its jobs. */
  async close(): Promise<void> {
    this.#native.close();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }
}
