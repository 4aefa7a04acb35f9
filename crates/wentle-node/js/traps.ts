// Makes it harmless to listen for the signals by which guests trap.
//
// Node replaces a signal's handler for the first listener, and sets the default action after the last. Wentle puts its
// own handler back in front before it lets a guest go on, so the change only has to happen while none is running.

import type { EventEmitter } from "node:events";

import addon from "./addon.cjs";

const TRAPS: unknown[] = ["SIGSEGV", "SIGILL", "SIGFPE"];

let isGuarded = false;

export function guardTraps(): void {
  if (isGuarded) return;
  isGuarded = true;
  const setPaused = (isPaused: boolean) => (name: unknown) => TRAPS.includes(name) && addon.setGuestsPaused(isPaused);
  // Node makes the change in listeners of its own for these.
  for (const event of ["newListener", "removeListener"]) {
    (process as EventEmitter).prependListener(event, setPaused(true)).on(event, setPaused(false));
  }
}
