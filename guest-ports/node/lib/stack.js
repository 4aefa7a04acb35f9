// Turns the engine's frames into V8's call sites, and finds the source that an error points at.
"use strict";

const { types } = engine;
const { toBytes, toText } = require("text");

// The items that engine/stack.c lists for each frame.
const FRAME_ITEMS = 4;

// QuickJS's name for the function that is a whole script.
const SCRIPT = "<eval>";

const EVAL_PREFIX = /^(eval at )+/;

// The scripts that have been compiled, by name. Each has its `text` and the number of its `firstLine`.
const scripts = new Map();

// The value of a data property, found without running any getter or trap.
function peek(object, key) {
  for (let holder = object; holder !== null && !types.isProxy(holder); holder = Object.getPrototypeOf(holder)) {
    const descriptor = Object.getOwnPropertyDescriptor(holder, key);
    if (descriptor) return descriptor.value;
  }
  return undefined;
}

function nameOf(callable) {
  const name = typeof callable === "function" ? peek(callable, "name") : undefined;
  return typeof name === "string" && name !== SCRIPT ? name : "";
}

function constructorName(object) {
  const name = types.isProxy(object) ? "" : nameOf(peek(object, "constructor"));
  return name || engine.className(object);
}

class CallSite {
  #callee;
  #receiver;
  #constructs;
  #file;
  #line;
  #column;
  #isStrict;

  constructor(callee, receiver, offset, constructs) {
    this.#callee = callee;
    this.#receiver = receiver;
    this.#constructs = constructs;
    [this.#file, this.#line, this.#column, this.#isStrict] = engine.position(callee, offset) ?? [
      null,
      null,
      null,
      true,
    ];
  }

  getThis() {
    return this.#isStrict ? undefined : (this.#receiver ?? globalThis);
  }
  getFunction() {
    return this.#isStrict ? undefined : this.#callee;
  }
  getFunctionName() {
    return nameOf(this.#callee) || (this.isEval() ? "eval" : null);
  }
  getFileName() {
    return this.isEval() ? undefined : this.#file;
  }
  getScriptNameOrSourceURL() {
    return this.getFileName();
  }
  getLineNumber() {
    return this.#line;
  }
  getColumnNumber() {
    return this.#column;
  }
  getEnclosingLineNumber() {
    return engine.position(this.#callee, -1)?.[1] ?? null;
  }
  getEnclosingColumnNumber() {
    return engine.position(this.#callee, -1)?.[2] ?? null;
  }
  getEvalOrigin() {
    return this.isEval() ? `eval at <anonymous> (${this.#file.replace(EVAL_PREFIX, "")})` : undefined;
  }
  getPosition() {
    return 0;
  }
  getPromiseIndex() {
    return null;
  }
  getScriptHash() {
    return "";
  }
  isEval() {
    return this.#file?.startsWith("eval at ") ?? false;
  }
  isToplevel() {
    if (peek(this.#callee, "name") === SCRIPT) return true;
    return !this.#constructs && (this.#receiver ?? globalThis) === globalThis;
  }
  isConstructor() {
    return this.#constructs;
  }
  isNative() {
    return false;
  }
  isAsync() {
    return false;
  }
  isPromiseAll() {
    return false;
  }

  getTypeName() {
    if (this.isToplevel() || this.#constructs) return null;
    return nameOf(this.#receiver) || constructorName(Object(this.#receiver));
  }

  getMethodName() {
    if (this.isToplevel()) return null;
    for (
      let holder = Object(this.#receiver);
      holder && !types.isProxy(holder);
      holder = Object.getPrototypeOf(holder)
    ) {
      const name = engine
        .namedKeys(holder)
        .find((key) => typeof key === "string" && peek(holder, key) === this.#callee);
      if (name) return name;
    }
    return null;
  }

  toString() {
    const file = this.isEval() ? `${this.getEvalOrigin()}, <anonymous>` : this.#file || "<anonymous>";
    const place = this.#line === null ? file : `${file}:${this.#line}:${this.#column}`;
    const name = this.getFunctionName();
    if (this.#constructs) return `new ${name ?? "<anonymous>"} (${place})`;
    if (this.isToplevel() || name?.includes(" ")) return name ? `${name} (${place})` : place;
    return `${this.getTypeName()}.${name ?? this.getMethodName() ?? "<anonymous>"} (${place})`;
  }
}

function callSites(frames) {
  const sites = [];
  for (let i = 0; i < frames.length; i += FRAME_ITEMS) {
    sites[sites.length] = new CallSite(frames[i], frames[i + 1], frames[i + 2], frames[i + 3]);
  }
  return sites;
}

// The global object of each context of `vm`, by its `Object.prototype`.
const globals = new WeakMap();

function globalOf(error) {
  let root = error;
  for (let next; !types.isProxy(root) && (next = Object.getPrototypeOf(root));) root = next;
  return globals.get(root)?.deref() ?? globalThis;
}

const plainFormat = (_, error, sites) => [Error.prototype.toString.call(error), ...sites].join("\n    at ");
let format = plainFormat;
let isFormatting = false;

// A script's `Error.prepareStackTrace` is not called for the errors that it makes itself.
engine.hooks.formatStack = (error, frames) => {
  if (isFormatting) return plainFormat(undefined, error, callSites(frames));
  isFormatting = true;
  try {
    return format(globalOf(error), error, callSites(frames));
  } finally {
    isFormatting = false;
  }
};

// The position of an error's first frame.
function topOf(error) {
  const frames = engine.framesOf(error);
  if (frames?.length) return engine.position(frames[0], frames[2]);
  const match = types.isNativeError(error) && /^ +at (?:.*\()?(.+):(\d+):(\d+)\)?$/m.exec(error.stack);
  return match ? [match[1], Number(match[2]), Number(match[3])] : undefined;
}

// The text of the line at a position, and the part of it before the column, which QuickJS counts in bytes.
function lineAt([file, line, column] = []) {
  const script = scripts.get(file);
  const text = script?.text.split(/\r?\n/, line - script.firstLine + 1)[line - script.firstLine];
  return text === undefined ? undefined : { text, before: toText(toBytes(text), 0, column - 1) };
}

// The file and the line at a position, with a mark under the column.
function arrowAt(position) {
  const line = lineAt(position);
  return line && `${position[0]}:${position[1]}\n${line.text}\n${line.before.replace(/[^\t]/g, " ")}^\n`;
}

module.exports = {
  EVAL_PREFIX,
  scripts,
  globals,
  constructorName,
  topOf,
  lineAt,
  arrowAt,
  currentCallSites: (limit) => callSites(engine.currentFrames(limit)),
  setFormat: (callback) => {
    format = callback;
  },
};
