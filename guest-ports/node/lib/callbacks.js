// Calls from the event loop into the program: each runs in its asynchronous context, and then the ticks and microtasks run.
"use strict";

const { reportUncaught } = require("fatal");
const { process } = require("realm");
const { apply } = Reflect;

// Indices in the arrays that are shared with Node's `async_hooks`.
const constants = {
  kInit: 0,
  kBefore: 1,
  kAfter: 2,
  kDestroy: 3,
  kPromiseResolve: 4,
  kTotals: 5,
  kCheck: 6,
  kStackLength: 7,
  kUsesExecutionAsyncResource: 8,
  kExecutionAsyncId: 0,
  kTriggerAsyncId: 1,
  kAsyncIdCounter: 2,
  kDefaultTriggerAsyncId: 3,
};
const { kInit, kDestroy, kStackLength, kExecutionAsyncId, kTriggerAsyncId, kAsyncIdCounter, kDefaultTriggerAsyncId } =
  constants;

const counts = new Uint32Array(9);
const ids = Float64Array.of(0, 0, 1, -1);
// It grows, so the library never finds it full. It has two ids for each context that has been entered.
const idStack = Object.assign([], { length: 2 ** 31 });
const resources = [];

// Whether a tick is scheduled, and whether a rejection has to be reported.
const tickInfo = new Uint8Array(2);

// What the library sets.
const library = { hooks: undefined, trampoline: undefined, runTicks: undefined };

function enter(asyncId, triggerId, resource) {
  const depth = counts[kStackLength]++;
  idStack[2 * depth] = ids[kExecutionAsyncId];
  idStack[2 * depth + 1] = ids[kTriggerAsyncId];
  ids[kExecutionAsyncId] = asyncId;
  ids[kTriggerAsyncId] = triggerId;
  resources[depth] = resource;
}

function leave() {
  if (counts[kStackLength] === 0) return false;
  const depth = --counts[kStackLength];
  ids[kExecutionAsyncId] = idStack[2 * depth];
  ids[kTriggerAsyncId] = idStack[2 * depth + 1];
  resources.length = Math.min(depth, resources.length);
  return depth > 0;
}

function leaveAll() {
  counts[kStackLength] = ids[kExecutionAsyncId] = ids[kTriggerAsyncId] = resources.length = 0;
}

function runMicrotasks() {
  for (;;) {
    try {
      return engine.runMicrotasks();
    } catch (error) {
      reportUncaught(error);
    }
  }
}

const NO_CONTEXT = { asyncId: 0, triggerId: 0 };

// Calls a function in a context. Exceptions are the caller's.
function callInContext({ asyncId, triggerId, resource }, receiver, callback, args) {
  enter(asyncId, triggerId, resource ?? receiver);
  // The main script has the id 1, and no hook sees it.
  const result =
    library.trampoline && asyncId !== 1
      ? apply(library.trampoline, receiver, [asyncId, resource ?? receiver, callback, ...args])
      : apply(callback, receiver, args);
  leave();
  return result;
}

// What `callBack` returns if there was an uncaught exception.
const THREW = Symbol("threw");

function callBack(context, receiver, callback, args) {
  try {
    const result = callInContext(context ?? NO_CONTEXT, receiver, callback, args);
    if (!tickInfo[0]) runMicrotasks();
    if (tickInfo[0] || tickInfo[1]) apply(library.runTicks, process, []);
    return result;
  } catch (error) {
    reportUncaught(error);
    leaveAll();
    return THREW;
  }
}

let destroyed = [];

function noteDestroyed(asyncId) {
  if (counts[kDestroy]) destroyed.push(asyncId);
}

function flushDestroyed() {
  while (destroyed.length > 0) {
    const batch = destroyed;
    destroyed = [];
    for (const asyncId of batch) callBack(undefined, process, library.hooks.destroy, [asyncId]);
  }
}

// Something that calls back later: a request or a handle. It keeps the context in which it was made.
class AsyncWrap {
  #context;
  #type;

  constructor(type) {
    this.#type = type;
    if (type) this.asyncReset(this);
  }

  asyncReset(resource, type = this.#type) {
    if (this.#context) noteDestroyed(this.#context.asyncId);
    const asyncId = ++ids[kAsyncIdCounter];
    const triggerId = ids[kDefaultTriggerAsyncId] < 0 ? ids[kExecutionAsyncId] : ids[kDefaultTriggerAsyncId];
    this.#context = { asyncId, triggerId, resource };
    if (counts[kInit]) library.hooks.init(asyncId, type, triggerId, resource);
  }

  getAsyncId() {
    return this.#context?.asyncId ?? -1;
  }
  getProviderType() {
    return this.#type;
  }

  // Calls the function that the library has put in a property, from the event loop.
  static emit(wrap, name, ...args) {
    return typeof wrap[name] === "function" ? callBack(wrap.#context, wrap, wrap[name], args) : undefined;
  }

  // The same, from within a call of the program's.
  static emitNow(wrap, name, ...args) {
    return typeof wrap[name] === "function" ? callInContext(wrap.#context, wrap, wrap[name], args) : undefined;
  }

  static destroy(wrap) {
    if (wrap.#context) noteDestroyed(wrap.#context.asyncId);
  }

  // Ends a request.
  static complete(wrap, ...args) {
    AsyncWrap.emit(wrap, "oncomplete", ...args);
    AsyncWrap.destroy(wrap);
  }
}

// A class of requests that have no behaviour of their own.
const requestClass = (name, type) =>
  ({
    [name]: class extends AsyncWrap {
      constructor() {
        super(type);
      }
    },
  })[name];

module.exports = {
  constants,
  counts,
  ids,
  idStack,
  resources,
  tickInfo,
  library,
  THREW,
  AsyncWrap,
  requestClass,
  enter,
  leave,
  leaveAll,
  runMicrotasks,
  callBack,
  noteDestroyed,
  flushDestroyed,
};
