// `v8.serialize` and `v8.deserialize`, in V8's own format, so that other Nodes can read what we write.
"use strict";

const { types, className, entriesOf } = engine;
const { bufferOf } = require("realm");
const { refusalOf, define, ERRORS, BOXES } = require("clone");
const { coded } = require("errors");
const { encodings, toBytes, toText, bytesOf } = require("text");

const [VERSION_TAG, VERSION] = [0xff, 15];

const CONSTANTS = new Map([
  ["_", undefined],
  ["0", null],
  ["T", true],
  ["F", false],
]);
const VIEWS = {
  b: "Int8Array",
  B: "Uint8Array",
  C: "Uint8ClampedArray",
  w: "Int16Array",
  W: "Uint16Array",
  d: "Int32Array",
  D: "Uint32Array",
  f: "Float32Array",
  F: "Float64Array",
  q: "BigInt64Array",
  Q: "BigUint64Array",
  "?": "DataView",
};
const ERROR_KINDS = {
  E: "EvalError",
  R: "RangeError",
  F: "ReferenceError",
  S: "SyntaxError",
  T: "TypeError",
  U: "URIError",
};
// A regular expression's flags, by bit.
const FLAGS = "gimyusldv";

const tagOf = (table, name) => Object.keys(table).find((tag) => table[tag] === name);

class Serializer {
  #bytes = new Uint8Array(256);
  #size = 0;
  #ids = new Map();
  #delegatesViews = false;

  #reserve(count) {
    if (this.#size + count > this.#bytes.length)
      this.#bytes = new Uint8Array(this.#bytes.buffer.transfer(2 * (this.#size + count)));
    return (this.#size += count) - count;
  }

  #byte(byte) {
    const offset = this.#reserve(1);
    this.#bytes[offset] = byte;
  }

  // Writes a tag, and then numbers.
  #tag(tag, ...numbers) {
    this.#byte(tag.charCodeAt(0));
    for (const number of numbers) this.writeUint32(number);
  }

  #string(text) {
    const isWide = /[^\0-\xff]/.test(text);
    const bytes = toBytes(text, isWide ? encodings.utf16le : encodings.latin1);
    // V8 aligns wide characters.
    if (isWide && (this.#size + 1 + Math.ceil((32 - Math.clz32(bytes.length)) / 7)) % 2) this.#byte(0);
    this.#tag(isWide ? "c" : '"', bytes.length);
    this.writeRawBytes(bytes);
  }

  #bigInt(tag, number) {
    const words = [];
    for (let rest = number < 0n ? -number : number; rest > 0n; rest >>= 64n) words.push(rest);
    this.#tag(tag, 16 * words.length + (number < 0n));
    this.writeRawBytes(BigUint64Array.from(words));
  }

  #double(tag, number) {
    this.#tag(tag);
    this.writeDouble(number);
  }

  #properties(object, keys) {
    for (const key of keys) {
      this.writeValue(String(key & 0x7fffffff) === key ? Number(key) : key);
      this.writeValue(object[key]);
    }
    return keys.length;
  }

  #array(array) {
    const [keys, { length }] = [Object.keys(array), array];
    const isDense = length === 0 || keys[length - 1] === String(length - 1);
    this.#tag(isDense ? "A" : "a", length);
    for (let i = 0; isDense && i < length; i++) this.writeValue(array[i]);
    this.#tag(isDense ? "$" : "@", this.#properties(array, isDense ? keys.slice(length) : keys), length);
  }

  #error(error) {
    this.#tag("r");
    if (error.name in ERRORS) this.#tag(tagOf(ERROR_KINDS, error.name));
    for (const [tag, key] of [
      ["m", "message"],
      ["s", "stack"],
      ["c", "cause"],
    ]) {
      if (!Object.hasOwn(error, key) || (key === "stack" && typeof error.stack !== "string")) continue;
      this.#tag(tag);
      this.writeValue(key === "message" ? String(error.message) : error[key]);
    }
    this.#tag(".");
  }

  #object(object) {
    if (this.#ids.has(object)) return this.#tag("^", this.#ids.get(object));
    const kind = types.isProxy(object) ? "Proxy" : className(object);
    if (ArrayBuffer.isView(object) && !this.#delegatesViews) this.#object(object.buffer);
    this.#ids.set(object, this.#ids.size);
    if (ArrayBuffer.isView(object)) {
      if (!this.#delegatesViews)
        return this.#tag("V", tagOf(VIEWS, kind).charCodeAt(0), object.byteOffset, object.byteLength, 0);
      this.#tag("\\");
      return this._writeHostObject(object);
    }
    const boxed = BOXES[kind]?.prototype.valueOf.call(object);
    switch (kind) {
      case "Arguments":
      case "Object":
        this.#tag("o");
        return this.#tag("{", this.#properties(object, Object.keys(object)));
      case "Array":
        return this.#array(object);
      case "Error":
        return this.#error(object);
      case "Date":
        return this.#double("D", Date.prototype.getTime.call(object));
      case "Boolean":
        return this.#tag(boxed ? "y" : "x");
      case "Number":
        return this.#double("n", boxed);
      case "BigInt":
        return this.#bigInt("z", boxed);
      case "String":
        this.#tag("s");
        return this.#string(boxed);
      case "ArrayBuffer":
        this.#tag("B", object.byteLength);
        return this.writeRawBytes(new Uint8Array(object));
      case "RegExp":
        this.#tag("R");
        this.#string(object.source);
        return this.writeUint32([...object.flags].reduce((bits, flag) => bits | (1 << FLAGS.indexOf(flag)), 0));
      case "Map":
      case "Set": {
        const [entries] = entriesOf(object);
        this.#tag(kind === "Map" ? ";" : "'");
        for (const entry of entries) this.writeValue(entry);
        return this.#tag(kind === "Map" ? ":" : ",", entries.length);
      }
      default:
        throw this._getDataCloneError(refusalOf(object));
    }
  }

  writeValue(value) {
    if (typeof value === "string") this.#string(value);
    else if (typeof value === "number" && Object.is(value, value | 0)) this.#tag("I", (value << 1) ^ (value >> 31));
    else if (typeof value === "number") this.#double("N", value);
    else if (typeof value === "bigint") this.#bigInt("Z", value);
    else if (typeof value === "symbol" || typeof value === "function") throw this._getDataCloneError(refusalOf(value));
    else if (Object(value) === value) this.#object(value);
    else this.#tag([...CONSTANTS].find(([, constant]) => constant === value)[0]);
    return true;
  }

  writeUint32(number) {
    for (number >>>= 0; number > 0x7f; number >>>= 7) this.#byte(number | 0x80);
    this.#byte(number);
  }

  writeUint64(high, low) {
    let number = (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
    for (; number > 0x7fn; number >>= 7n) this.#byte(Number(number & 0x7fn) | 0x80);
    this.#byte(Number(number));
  }

  writeRawBytes(view) {
    if (!ArrayBuffer.isView(view))
      throw coded(TypeError, "ERR_INVALID_ARG_TYPE", "source must be a TypedArray or a DataView");
    const offset = this.#reserve(view.byteLength);
    this.#bytes.set(bytesOf(view), offset);
  }

  writeDouble(number) {
    this.writeRawBytes(Float64Array.of(number));
  }
  writeHeader() {
    this.writeRawBytes(Uint8Array.of(VERSION_TAG, VERSION));
  }
  _setTreatArrayBufferViewsAsHostObjects(isOn) {
    this.#delegatesViews = isOn;
  }

  releaseBuffer() {
    const bytes = this.#bytes.slice(0, this.#size);
    this.#size = 0;
    return bufferOf(bytes);
  }
}

const unreadable = () => new Error("Unable to deserialize cloned data.");

class Deserializer {
  #bytes;
  #offset = 0;
  #version = 0;
  #objects = [];

  constructor(buffer) {
    if (!ArrayBuffer.isView(buffer))
      throw coded(TypeError, "ERR_INVALID_ARG_TYPE", "buffer must be a TypedArray or a DataView");
    this.buffer = buffer;
    this.#bytes = bytesOf(buffer);
  }

  _readRawBytes(count) {
    if (count > this.#bytes.length - this.#offset) throw unreadable();
    return (this.#offset += count) - count;
  }

  #take(count) {
    return this.#bytes.subarray(this._readRawBytes(count), this.#offset);
  }
  #nextTag() {
    return String.fromCharCode(this.#bytes[this._readRawBytes(1)]);
  }
  #skipIf(tag) {
    return this.#bytes[this.#offset] === tag.charCodeAt(0) && this._readRawBytes(1) >= 0;
  }
  #keep(object) {
    return (this.#objects[this.#objects.length] = object);
  }

  #bigInt() {
    const header = this.readUint32();
    const magnitude = this.#take(header >>> 1).reduceRight((number, byte) => (number << 8n) | BigInt(byte), 0n);
    return header & 1 ? -magnitude : magnitude;
  }

  // Reads pairs up to a tag, and then some counts, which it has no need of.
  #properties(object, endTag, counts) {
    while (!this.#skipIf(endTag)) define(object, this.readValue(), this.readValue());
    while (counts--) this.readUint32();
    return object;
  }

  #collection(collection, endTag) {
    while (!this.#skipIf(endTag)) {
      if (collection instanceof Map) collection.set(this.readValue(), this.readValue());
      else collection.add(this.readValue());
    }
    this.readUint32();
    return collection;
  }

  #denseArray() {
    const array = this.#keep(new Array(this.readUint32()));
    for (let i = 0; i < array.length; i++) if (!this.#skipIf("-")) array[i] = this.readValue();
    return this.#properties(array, "$", 2);
  }

  #error() {
    const error = Object.assign(this.#keep(new Error()), { stack: undefined });
    for (let tag; (tag = this.#nextTag()) !== ".";) {
      if (tag in ERROR_KINDS) Object.setPrototypeOf(error, ERRORS[ERROR_KINDS[tag]].prototype);
      else define(error, { m: "message", s: "stack", c: "cause" }[tag], this.readValue(), false);
    }
    return error;
  }

  // A view follows its buffer.
  #withView(buffer) {
    if (!types.isArrayBuffer(buffer) || !this.#skipIf("V")) return buffer;
    const [View, offset, size] = [globalThis[VIEWS[this.#nextTag()]], this.readUint32(), this.readUint32()];
    if (this.#version >= 14) this.readUint32();
    return this.#keep(new View(buffer, offset, size / (View.BYTES_PER_ELEMENT ?? 1)));
  }

  readValue() {
    const tag = this.#nextTag();
    switch (tag) {
      case "\0":
        return this.readValue();
      case "I": {
        const number = this.readUint32();
        return (number >>> 1) ^ -(number & 1);
      }
      case "U":
        return this.readUint32();
      case "N":
        return this.readDouble();
      case "Z":
        return this.#bigInt();
      case "S":
        return toText(this.#take(this.readUint32()));
      case '"':
        return toText(this.#take(this.readUint32()), 0, undefined, encodings.latin1);
      case "c":
        return toText(this.#take(this.readUint32()), 0, undefined, encodings.utf16le);
      case "^":
        return this.#withView(this.#objects[this.readUint32()]);
      case "o":
        return this.#properties(this.#keep({}), "{", 1);
      case "a":
        return this.#properties(this.#keep(new Array(this.readUint32())), "@", 2);
      case "A":
        return this.#denseArray();
      case ";":
        return this.#collection(this.#keep(new Map()), ":");
      case "'":
        return this.#collection(this.#keep(new Set()), ",");
      case "r":
        return this.#error();
      case "D":
        return this.#keep(new Date(this.readDouble()));
      case "y":
      case "x":
        return this.#keep(Object(tag === "y"));
      case "n":
        return this.#keep(Object(this.readDouble()));
      case "z":
        return this.#keep(Object(this.#bigInt()));
      case "s":
        return this.#keep(Object(this.readValue()));
      case "B":
        return this.#withView(this.#keep(this.#take(this.readUint32()).slice().buffer));
      case "\\": {
        const id = this.#objects.length++;
        return (this.#objects[id] = this._readHostObject());
      }
      case "R": {
        const [source, bits] = [this.readValue(), this.readUint32()];
        return this.#keep(new RegExp(source, [...FLAGS].filter((_, bit) => bits & (1 << bit)).join("")));
      }
      default:
        if (!CONSTANTS.has(tag)) throw unreadable();
        return CONSTANTS.get(tag);
    }
  }

  readUint32() {
    let number = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7)
      number |= ((byte = this.#bytes[this._readRawBytes(1)]) & 0x7f) << shift;
    return number >>> 0;
  }

  readUint64() {
    let number = 0n;
    for (let shift = 0n, byte = 0x80; byte & 0x80; shift += 7n)
      number |= BigInt((byte = this.#bytes[this._readRawBytes(1)]) & 0x7f) << shift;
    return [Number(number >> 32n), Number(number & 0xffffffffn)];
  }

  readDouble() {
    return new Float64Array(this.#take(8).slice().buffer)[0];
  }
  getWireFormatVersion() {
    return this.#version;
  }

  readHeader() {
    if (this.#skipIf(String.fromCharCode(VERSION_TAG))) this.#version = this.readUint32();
    if (this.#version < 13 || this.#version > VERSION)
      throw new Error("Unable to deserialize cloned data due to invalid or unsupported version.");
    return true;
  }
}

module.exports = { Serializer, Deserializer };
