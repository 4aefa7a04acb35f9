// Commands that have been started.

import type { Readable, Writable } from "node:stream";

import { checked, checkedOptions, invalid } from "./checks.js";
import type * as native from "./native.js";
import { wait, watch } from "./operation.js";
import type { Abortable, Data } from "./options.js";
import { type ExitStatus, Log, type State, type Window } from "./results.js";
import * as rule from "./rules.js";
import { readable, toGuest, writable } from "./streams.js";

/** What a `Process`, a `Job` and a `Terminal` have in common. */
export abstract class Started implements AsyncDisposable {
  /** The id of its first process, inside the sandbox. */
  readonly pid: number;
  readonly #handle: native.Handle;

  constructor(
    handle: native.Handle,
    /** A sandbox or a session that is collected takes its processes with it. */
    private readonly owner: object,
    signal: AbortSignal | undefined,
  ) {
    this.pid = handle.pid();
    this.#handle = handle;
    if (signal?.aborted) handle.kill();
    else if (signal) watch(handle.wait(), signal).catch(() => handle.kill());
  }

  /** What it is doing now. The kernel says so; nothing is guessed from output. */
  get state(): State {
    return this.#handle.state();
  }

  /** How it ended, if it has. */
  get status(): ExitStatus | null {
    return this.#handle.status();
  }

  /** Waits until it has ended. If the wait is aborted, the command runs on. */
  async wait(options: Abortable = {}): Promise<ExitStatus> {
    return await wait(this.#handle.wait(), checkedOptions(options, rule.ABORTABLE).signal);
  }

  /** Waits until it needs input, stops or ends, and says which. */
  async waitForInput(options: Abortable = {}): Promise<State> {
    return await wait(this.#handle.waitForInput(), checkedOptions(options, rule.ABORTABLE).signal);
  }

  /** Signals its first process, or that one's process group. Does nothing once it has ended. */
  sendSignal(signal: NodeJS.Signals | number, options: { group?: boolean } = {}): void {
    this.#handle.signal(String(signal), checkedOptions(options, { group: rule.BOOLEAN }).group ?? false);
  }

  /** Kills all of its processes, wherever they have moved and whatever they trap. */
  kill(): void {
    this.#handle.kill();
  }

  /** Kills it unless it has ended, and waits for that. */
  async close(): Promise<void> {
    if (this.status === null) this.kill();
    await this.wait();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }
}

/** A running command with lossless streams: it waits whenever its output is not read. */
export class Process extends Started {
  /** Its standard input, if it was started with `stdin: true`. */
  readonly stdin: Writable | null;
  readonly stdout: Readable;
  /** Its standard error, unless that is merged. */
  readonly stderr: Readable | null;

  constructor({ handle, stdin, stdout, stderr }: native.Process, owner: object, signal: AbortSignal | undefined) {
    super(handle, owner, signal);
    this.stdin = stdin ? toGuest(writable(stdin), this) : null;
    this.stdout = toGuest(readable(stdout), this);
    this.stderr = stderr ? toGuest(readable(stderr), this) : null;
  }
}

export interface ReadOptions extends Abortable {
  /** How many milliseconds to wait for the command to end, stop or need input. The default is none. */
  wait?: number;
  /** Where to read from, leaving other reads undisturbed. */
  offset?: number;
}

/** A running command whose output and errors go to a bounded log. It never waits for its reader. */
export class Job extends Started {
  readonly #native: native.Job;
  readonly #log: Log;
  readonly #hasInput: boolean;

  constructor(job: native.Job, owner: object, { signal, stdin = false }: Abortable & { stdin?: boolean }) {
    super(job.handle(), owner, signal);
    this.#native = job;
    this.#log = new Log(job.log());
    this.#hasInput = stdin;
  }

  /** What is new since the last read. Output alone does not end the wait. If it is aborted, it takes nothing. */
  async read(options: ReadOptions = {}): Promise<Window> {
    checkedOptions(options, { ...rule.ABORTABLE, wait: rule.MILLISECONDS, offset: rule.SIZE });
    await wait(this.#native.log().settle(options.wait ?? 0), options.signal);
    return this.#log.read({ offset: options.offset });
  }

  /** Writes to its input. Fails with `EPIPE` if it has ended, or that is closed. An abort may leave a part written. */
  async send(data: Data, options: Abortable = {}): Promise<void> {
    if (!this.#hasInput) throw invalid("the job has no input: start it with stdin: true");
    await wait(this.#native.send(checked("data", data, rule.DATA)), checkedOptions(options, rule.ABORTABLE).signal);
  }

  /** Ends its input. A terminal is sent its end-of-file key instead, and can still be typed on. */
  async closeStdin(): Promise<void> {
    if (this.#hasInput) await wait(this.#native.closeStdin());
  }
}

/** What a terminal shows. */
export interface Screen {
  /** Each row, without trailing blanks. */
  rows: string[];
  /** The same as one string, without trailing blank rows. */
  text: string;
  /** Counted from zero. */
  cursor: { row: number; column: number };
}

/** A job on a terminal, with a screen that can be read as text. */
export class Terminal extends Job {
  readonly #native: native.Job;

  constructor(job: native.Job, owner: object, signal: AbortSignal | undefined) {
    super(job, owner, { signal, stdin: true });
    this.#native = job;
  }

  /** The screen after all the output so far. */
  async screen(): Promise<Screen> {
    const [rows, row, column] = await wait(this.#native.screen());
    return { rows, text: rows.join("\n").trimEnd(), cursor: { row, column } };
  }

  /** Changes the size, and tells the program in the foreground. */
  async resize(columns: number, rows: number): Promise<void> {
    await wait(this.#native.resize(checked("columns", columns, rule.U16), checked("rows", rows, rule.U16)));
  }
}
