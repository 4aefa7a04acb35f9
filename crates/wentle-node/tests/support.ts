import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const PACKAGE = fileURLToPath(new URL("..", import.meta.url));

/** Only a failing test waits this long. */
export const PATIENCE = 120_000;

/** A directory of the host's with these files, which is removed when the tests end. */
export function directory(files: Record<string, string> = {}): string {
  const top = mkdtempSync(join(tmpdir(), "wentle-test-"));
  process.once("exit", () => rmSync(top, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true });
    writeFileSync(join(top, name), text);
  }
  return top;
}
process.setMaxListeners(0);

/** Runs a module in a Node of its own, where `Sandbox` is imported, and gives what it prints. */
export async function inNode(source: string, ...flags: string[]): Promise<string> {
  const args = [...flags, "--input-type=module", "-e", `import { Sandbox, WasmProgram } from "wentle";\n${source}`];
  return (await promisify(execFile)(process.execPath, args, { cwd: PACKAGE, timeout: PATIENCE })).stdout;
}

/** A module that exports one page of `memory`, and a `_start` with these instructions. */
export function wasm(...instructions: number[]): Uint8Array {
  const sized = (...bytes: number[]) => [bytes.length, ...bytes];
  const name = (text: string) => sized(...Buffer.from(text));
  const [types, functions, memories] = [sized(1, 0x60, 0, 0), sized(1, 0), sized(1, 0, 1)];
  const exports = sized(2, ...name("_start"), 0, 0, ...name("memory"), 2, 0);
  const code = sized(1, ...sized(0, ...instructions, 0x0b));
  return Uint8Array.of(
    ...Buffer.from("\0asm\x01\0\0\0"),
    1,
    ...types,
    3,
    ...functions,
    5,
    ...memories,
    7,
    ...exports,
    10,
    ...code,
  );
}

/** Each raises another of the host's signals: SIGILL, SIGSEGV and SIGFPE. */
export const TRAPS = {
  unreachable: wasm(0x00),
  outside: wasm(0x41, 0x7f, 0x28, 2, 0, 0x1a),
  divide: wasm(0x41, 1, 0x41, 0, 0x28, 2, 0, 0x6e, 0x1a),
};
