// What sandboxes share: threads and compiled code.

import { readFile, realpath } from "node:fs/promises";

import addon from "./addon.cjs";
import { checked, checkedOptions } from "./checks.js";
import type * as native from "./native.js";
import { wait } from "./operation.js";
import type { HostPath } from "./options.js";
import * as rule from "./rules.js";
import { guardTraps } from "./traps.js";

export interface RuntimeOptions {
  /** How many threads run guests. The default is the number of cores. */
  threads?: number;
  /** Where compiled modules are kept. The default is `$WENTLE_CACHE_DIR`, or `wentle` in the user's cache. */
  cacheDir?: HostPath;
}

/** A wasip1 program that any number of sandboxes can have as a command. */
export class WasmProgram {
  private constructor(
    readonly name: string,
    readonly wasm: Uint8Array,
  ) {}

  static async fromFile(path: HostPath): Promise<WasmProgram> {
    return new WasmProgram(String(path), await readFile(path));
  }

  static fromBytes(wasm: Uint8Array): WasmProgram {
    return new WasmProgram("<bytes>", checked("wasm", wasm, rule.BYTES));
  }
}

/** A runtime's native half, with what has been loaded into it. */
export class Loader {
  readonly #programs = new WeakMap<WasmProgram, object>();
  readonly #pythons = new Map<string, object>();

  constructor(readonly runtime: native.Runtime) {}

  async program(program: WasmProgram): Promise<object> {
    const loaded = this.#programs.get(program) ?? (await wait(this.runtime.loadWasm(program.name, program.wasm)));
    this.#programs.set(program, loaded);
    return loaded;
  }

  async python(build: HostPath): Promise<object> {
    const path = await realpath(build);
    const loaded = this.#pythons.get(path) ?? (await wait(this.runtime.loadPython(path)));
    this.#pythons.set(path, loaded);
    return loaded;
  }
}

export let loaderOf: (runtime: Runtime) => Loader;

/** The threads that run guests, and their compiled code. By default, all the sandboxes of a thread share one. */
export class Runtime {
  static #default: Promise<Runtime> | undefined;
  readonly #loader: Loader;

  static {
    loaderOf = (runtime) => runtime.#loader;
  }

  private constructor(runtime: native.Runtime) {
    this.#loader = new Loader(runtime);
  }

  static async create(options: RuntimeOptions = {}): Promise<Runtime> {
    const { threads, cacheDir } = checkedOptions(options, {
      threads: rule.wholeNumber(1, 4096),
      cacheDir: rule.HOST_PATH,
    });
    guardTraps();
    return new Runtime(await wait(addon.startRuntime(threads, cacheDir)));
  }

  /** The one that a sandbox gets unless it is given another. */
  static default(): Promise<Runtime> {
    return (Runtime.#default ??= Runtime.create().catch((error: unknown) => {
      Runtime.#default = undefined;
      throw error;
    }));
  }

  /** Compiles every bundled module into the cache, so that no command has to wait for that. */
  async precompile(): Promise<void> {
    await wait(this.#loader.runtime.precompile());
  }
}
