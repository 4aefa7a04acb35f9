// Caught signals, which reach the event loop through a pipe.
"use strict";

const {
  calls,
  constants: {
    signals: { SIGINT, SIGTERM },
  },
} = engine;
const { Watcher, POLLIN } = require("loop");

// The functions to call, by signal.
const listeners = new Map();
// Signals in the pipe that have been acted on already.
const spent = new Set();
const numbers = new Uint8Array(64);
let watcher;
let guardsTerminal = false;

function deliver() {
  const count = calls.read(watcher.fd, numbers, 0, numbers.length);
  for (const number of numbers.slice(0, Math.max(count, 0))) {
    if (spent.delete(number)) continue;
    for (const listener of [...(listeners.get(number) ?? [])]) listener(number);
  }
}

// Returns zero or an error.
function listen(number, listener) {
  if (!listeners.has(number)) {
    const fd = calls.catchSignal(number);
    if (fd < 0) return fd;
    (watcher ??= new Watcher(fd, deliver)).want(POLLIN);
    listeners.set(number, new Set());
  }
  listeners.get(number).add(listener);
  return 0;
}

function setDefault(number) {
  if (guardsTerminal && (number === SIGINT || number === SIGTERM)) calls.guardTerminal(number);
  else calls.releaseSignal(number);
}

function forget(number, listener) {
  const remaining = listeners.get(number);
  if (!remaining?.delete(listener) || remaining.size > 0) return;
  listeners.delete(number);
  setDefault(number);
}

// From now on, a process that is interrupted or terminated takes the terminal out of raw mode.
function guardTerminal() {
  guardsTerminal = true;
  [SIGINT, SIGTERM].filter((number) => !listeners.has(number)).forEach(setDefault);
}

module.exports = { spent, listen, forget, guardTerminal };
