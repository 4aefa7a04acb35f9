// The structured clone algorithm, within one thread.
"use strict";

const { types, className, entriesOf } = engine;
const realm = require("realm");
const { symbols, privateSymbols } = require("symbols");

const [TRANSFERABLE, CLONEABLE] = [1, 2];

const ERRORS = { __proto__: null, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const BOXES = { __proto__: null, Boolean, Number, String, BigInt };

// The handles behind some of Node's objects extend this, and a clone shares them.
class Shared {}

const cloneError = (message) => new realm.perContext.DOMException(message, "DataCloneError");

const refusalOf = (value) =>
  `${Object(value) === value && typeof value !== "function" ? `#<${className(value)}>` : String(value)} could not be cloned.`;

const define = (object, key, value, enumerable = true) =>
  Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });

class Cloning {
  copies = new Map();
  ports = [];

  #remember(value, copy) {
    this.copies.set(value, copy);
    return copy;
  }

  // One of Node's objects, by its own methods.
  #rebuild(value, takeApart) {
    const { data, deserializeInfo } = value[takeApart]();
    const copy = this.#remember(value, require("binding/messaging").library.createObject(deserializeInfo));
    copy[symbols.messaging_deserialize_symbol](this.copy(data));
    return copy;
  }

  #copyError(error) {
    const copy = this.#remember(error, new (ERRORS[error.name] ?? Error)());
    if (Object.hasOwn(error, "message")) define(copy, "message", String(error.message), false);
    if (Object.hasOwn(error, "cause")) define(copy, "cause", this.copy(error.cause), false);
    copy.stack = error.stack;
    return copy;
  }

  #copyCollection(collection, kind) {
    const copy = this.#remember(collection, kind === "Map" ? new Map() : new Set());
    const entries = entriesOf(collection)[0].map((entry) => this.copy(entry));
    for (let i = 0; i < entries.length;) {
      if (kind === "Map") copy.set(entries[i++], entries[i++]);
      else copy.add(entries[i++]);
    }
    return copy;
  }

  #copyLeaf(value, kind) {
    if (ArrayBuffer.isView(value)) {
      return new globalThis[kind](
        this.copy(value.buffer),
        value.byteOffset,
        kind === "DataView" ? value.byteLength : value.length,
      );
    }
    if (kind in BOXES) return Object(BOXES[kind].prototype.valueOf.call(value));
    if (kind === "Date") return new Date(Date.prototype.getTime.call(value));
    if (kind === "RegExp") return new RegExp(value.source, value.flags);
    if (kind === "SharedArrayBuffer") return value;
    if (kind !== "ArrayBuffer" || value.detached) throw cloneError(refusalOf(value));
    const copy = new ArrayBuffer(
      value.byteLength,
      value.resizable ? { maxByteLength: value.maxByteLength } : undefined,
    );
    new Uint8Array(copy).set(new Uint8Array(value));
    return copy;
  }

  copy(value) {
    if (typeof value === "symbol" || typeof value === "function") throw cloneError(refusalOf(value));
    if (Object(value) !== value) return value;
    if (this.copies.has(value)) return this.copies.get(value);
    if (types.isProxy(value) && !require("binding/util").disguised.has(value)) throw cloneError(refusalOf(value));

    const mode = value[privateSymbols.transfer_mode_private_symbol];
    if (mode & CLONEABLE) return this.#rebuild(value, symbols.messaging_clone_symbol);
    if (mode & TRANSFERABLE)
      throw cloneError("Object that needs transfer was found in message but not listed in transferList");
    if (mode !== undefined) throw cloneError("Cannot clone object of unsupported type.");
    const kind = className(value);
    if (kind === "Error") return this.#copyError(value);
    if (kind === "Map" || kind === "Set") return this.#copyCollection(value, kind);
    if (kind !== "Object" && kind !== "Array" && kind !== "Arguments")
      return this.#remember(value, this.#copyLeaf(value, kind));
    if (value instanceof Shared) return value;

    const copy = this.#remember(value, kind === "Array" ? new Array(value.length) : {});
    for (const key of Object.keys(value)) define(copy, key, this.copy(value[key]));
    return copy;
  }

  static check(item) {
    if (item?.[privateSymbols.untransferable_object_private_symbol])
      throw cloneError("Cannot transfer object of unsupported type.");
    if (
      types.isArrayBuffer(item) ? item.detached : !(item?.[privateSymbols.transfer_mode_private_symbol] & TRANSFERABLE)
    ) {
      throw cloneError("Found invalid object in transferList");
    }
  }

  // Moves one of Node's objects, and first whatever it holds that must move with it.
  move(item) {
    Cloning.check(item);
    if (item instanceof require("ports").MessagePort)
      return this.ports.push(this.#remember(item, require("ports").move(item)));
    for (const inner of item[symbols.messaging_transfer_list_symbol]?.() ?? []) this.move(inner);
    return this.#rebuild(item, symbols.messaging_transfer_symbol);
  }
}

// Returns the copy. The ports that it moved are added to `ports`.
function clone(value, transfer = [], ports = []) {
  if (new Set(transfer).size < transfer.length) throw cloneError("Transfer list contains duplicate object");
  transfer.forEach(Cloning.check);
  const cloning = Object.assign(new Cloning(), { ports });
  for (const item of transfer) if (!types.isArrayBuffer(item)) cloning.move(item);
  const copy = cloning.copy(value);
  for (const item of transfer) if (types.isArrayBuffer(item)) item.transfer(0);
  return copy;
}

module.exports = { Shared, clone, cloneError, refusalOf, define, ERRORS, BOXES };
