// Turns the addon's futures into promises, by polling each when the addon says that it can go on.

import { setImmediate } from "node:timers";
import { MessageChannel } from "node:worker_threads";

import addon from "./addon.cjs";
import type { Operation } from "./native.js";

/** After this many results in one turn of the event loop, the next ones wait, so that timers and sockets get theirs. */
const RESULTS_PER_TURN = 32;

const pollers = new Map<number, () => void>();
const notifier = new addon.Notifier((id) => pollers.get(id)?.());
let lastId = 0;
let resultsThisTurn = 0;

/** It carries no messages, and only keeps the event loop alive while someone waits. */
const keepAlive = new MessageChannel().port1;
let waiters = 0;

/** Waits for an operation. Aborting drops its future, which kills a command that it was running. */
export async function wait<T>(operation: Operation<T>, signal?: AbortSignal): Promise<T> {
  signal?.throwIfAborted();
  if (waiters++ === 0) keepAlive.ref();
  try {
    return await watch(operation, signal);
  } catch (error) {
    // It was made in a callback, far from the caller.
    if (error instanceof Error && error !== signal?.reason) Error.captureStackTrace(error, wait);
    throw error;
  } finally {
    if (--waiters === 0) keepAlive.unref();
  }
}

/** As `wait`, without keeping the program from ending. */
export function watch<T>(operation: Operation<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const id = ++lastId;
    const finish = <V>(settle: (value: V) => void, value: V) => {
      pollers.delete(id);
      signal?.removeEventListener("abort", abort);
      if (resultsThisTurn++ === 0) setImmediate(() => (resultsThisTurn = 0));
      if (resultsThisTurn > RESULTS_PER_TURN) setImmediate(settle, value);
      else settle(value);
    };
    const abort = () => {
      operation.cancel();
      finish(reject, signal?.reason);
    };
    const poll = () => {
      try {
        for (const value of operation.poll(notifier, id)) finish(resolve, value);
      } catch (error) {
        finish(reject, error);
      }
    };
    signal?.addEventListener("abort", abort);
    pollers.set(id, poll);
    poll();
  });
}
