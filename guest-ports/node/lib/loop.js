// The event loop, with libuv's phases: input and output, immediates, closing, timers.
"use strict";

const {
  calls,
  constants: {
    system: { POLLIN, POLLOUT },
  },
} = engine;
const { AsyncWrap, THREW, callBack, flushDestroyed } = require("callbacks");
const { process } = require("realm");
const { symbols } = require("symbols");

const startedAt = calls.nanoseconds();

// Whole milliseconds since the start.
const now = () => Math.floor((calls.nanoseconds() - startedAt) / 1e6);

// The library keeps the timers and the immediates, and tells us when to call it.
const timers = { due: Infinity, keepsAlive: false, run: undefined, counts: new Int32Array(1) };
const immediates = { run: undefined, info: new Uint32Array(3) };
const [COUNT, REFERENCED, OUTSTANDING] = [0, 1, 2];

const metrics = { startedAt: -1, idleNanoseconds: 0, turns: 0 };

// Work that is done, and has yet to be reported. There is no pool of threads, so most work is done when it is asked for.
let completions = [];
let closings = [];
const requests = new Set();
const handles = new Set();
const watchers = new Set();

// Runs a function in the next turn.
function defer(action) {
  completions.push(action);
}

// Calls a request's `oncomplete` in the next turn.
function complete(request, ...args) {
  requests.add(request);
  defer(() => {
    requests.delete(request);
    AsyncWrap.complete(request, ...args);
  });
}

// Calls a function with a descriptor's events, whenever it has any of those that are wanted.
class Watcher {
  events = 0;

  constructor(fd, onReady) {
    this.fd = fd;
    this.onReady = onReady;
  }

  want(events) {
    this.events = events;
    if (events) watchers.add(this);
    else watchers.delete(this);
  }
}

// What a handle does to tell whether it keeps the process alive, to release what it holds, and to be ticked.
const [isActive, release, tick] = [Symbol("isActive"), Symbol("release"), Symbol("tick")];

// Handles that want `tick` called, and when.
const alarms = new Map();

class Handle extends AsyncWrap {
  #hasRef = true;

  constructor(type) {
    super(type);
    handles.add(this);
  }

  ref() {
    this.#hasRef = true;
  }
  unref() {
    this.#hasRef = false;
  }
  hasRef() {
    return this.#hasRef && handles.has(this);
  }
  [isActive]() {
    return false;
  }
  [release]() {}

  close(callback) {
    if (!handles.delete(this)) return;
    alarms.delete(this);
    this[release]();
    if (typeof callback === "function") this[symbols.handle_onclose] = callback;
    closings.push(this);
  }
}

function isAlive() {
  if (timers.keepsAlive || immediates.info[REFERENCED] || completions.length || closings.length || requests.size)
    return true;
  for (const handle of handles) {
    if (handle.hasRef() && handle[isActive]()) return true;
  }
  return false;
}

function runTimers() {
  const time = now();
  for (const [handle, due] of alarms) {
    if (due <= time && alarms.delete(handle)) handle[tick]();
  }
  if (timers.due > time) return;
  timers.due = Infinity;
  let next;
  while ((next = callBack(undefined, process, timers.run, [now()])) === THREW);
  // The next expiry, negated if no timer keeps the process alive. A tick may have started a timer since.
  if (next !== 0) timers.due = Math.min(timers.due, Math.max(Math.abs(next), now() + 1));
  timers.keepsAlive = timers.counts[0] > 0;
}

function poll() {
  const isBusy = completions.length || closings.length || immediates.info[REFERENCED];
  let due = timers.due;
  for (const time of alarms.values()) due = Math.min(due, time);
  const timeout = isBusy ? 0 : due === Infinity ? -1 : Math.min(Math.max(due - now(), 0), 2 ** 31 - 1);
  if (timeout === 0 && watchers.size === 0) return;

  // Each `struct pollfd` is the descriptor, and then the events that are wanted and those that have come, in 16 bits each.
  const watched = [...watchers];
  const entries = new Int32Array(2 * watched.length);
  watched.forEach(({ fd, events }, i) => {
    entries[2 * i] = fd;
    entries[2 * i + 1] = events;
  });
  const before = calls.nanoseconds();
  const ready = calls.poll(entries, watched.length, timeout);
  if (timeout !== 0) metrics.idleNanoseconds += calls.nanoseconds() - before;
  if (ready <= 0) return;
  watched.forEach((watcher, i) => {
    const events = entries[2 * i + 1] >> 16;
    // After an error or a hang-up, reading or writing tells which.
    const wanted = (events & ~(POLLIN | POLLOUT) ? POLLIN | POLLOUT : events) & watcher.events;
    if (wanted) watcher.onReady(wanted);
  });
}

function turn() {
  metrics.turns++;
  poll();
  const completed = completions;
  completions = [];
  for (const action of completed) action();

  flushDestroyed();
  if (immediates.info[COUNT]) {
    do callBack(undefined, process, immediates.run, []);
    while (immediates.info[OUTSTANDING]);
  }

  const closed = closings.reverse();
  closings = [];
  for (const handle of closed) {
    AsyncWrap.emit(handle, symbols.handle_onclose);
    AsyncWrap.destroy(handle);
  }
  runTimers();
}

function run() {
  if (metrics.startedAt < 0) metrics.startedAt = calls.nanoseconds();
  if (isAlive()) runTimers();
  while (isAlive()) turn();
}

module.exports = {
  POLLIN,
  POLLOUT,
  REFERENCED,
  Watcher,
  Handle,
  isActive,
  release,
  tick,
  alarms,
  timers,
  immediates,
  metrics,
  handles,
  requests,
  startedAt,
  now,
  defer,
  complete,
  isAlive,
  run,
};
