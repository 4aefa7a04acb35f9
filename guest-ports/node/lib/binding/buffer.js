// The methods of Buffer that work on its bytes.
"use strict";

const { calls, decode, encode, isEncoded } = engine;
const { coded } = require("errors");
const { encodings, encodingNamed, toBytes, toText, bytesOf } = require("text");

const { lastIndexOf } = Uint8Array.prototype;

const kStringMaxLength = 2 ** 29 - 24;

const outOfRange = () => coded(RangeError, "ERR_OUT_OF_RANGE", "Index out of range");
const outOfBounds = (name) => coded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", `"${name}" is outside of buffer bounds`);

function lengthOf(buffer) {
  if (!ArrayBuffer.isView(buffer)) throw coded(TypeError, "ERR_INVALID_ARG_TYPE", "argument must be a buffer");
  return buffer.byteLength;
}

function indexFrom(value, otherwise) {
  const index = value === undefined ? otherwise : Math.trunc(value) || 0;
  if (index < 0) throw outOfRange();
  return index;
}

const slicer = (encoding) =>
  function slice(from, to) {
    const length = lengthOf(this);
    const start = indexFrom(from, 0);
    const end = Math.max(indexFrom(to, length), start);
    if (start > length) throw outOfBounds("start");
    if (end > length) throw outOfRange();
    if (end - start > kStringMaxLength) {
      throw coded(
        Error,
        "ERR_STRING_TOO_LONG",
        `Cannot create a string longer than 0x${kStringMaxLength.toString(16)} characters`,
      );
    }
    return decode(this, start, end, encoding);
  };

const writer = (encoding) => (buffer, text, offset, most) => {
  const length = lengthOf(buffer);
  if (typeof text !== "string") throw coded(TypeError, "ERR_INVALID_ARG_TYPE", "argument must be a string");
  const start = indexFrom(offset, 0);
  if (start > length) throw outOfBounds("offset");
  return encode(buffer, start, Math.min(start + indexFrom(most, length), length), encoding, text);
};

const asMethod = (write) =>
  function writeText(text, offset, most) {
    return write(this, text, offset, most);
  };

function compareRanges(one, start, end, other, otherStart, otherEnd) {
  const [length, otherLength] = [
    Math.min(end, lengthOf(one)) - start,
    Math.min(otherEnd, lengthOf(other)) - otherStart,
  ];
  return Math.sign(
    calls.memcmp(one, start, other, otherStart, Math.max(Math.min(length, otherLength), 0)) || length - otherLength,
  );
}

// `step` is 2 for UTF-16, where a match starts only at an even offset.
function search(buffer, needle, offset, goesForward, step) {
  const length = lengthOf(buffer) - (buffer.byteLength % step);
  const size = needle.byteLength - (needle.byteLength % step);
  let start = offset < 0 ? Math.trunc(offset) + length : Math.trunc(offset);
  if (needle.byteLength === 0) return Math.min(Math.max(start, 0), length);
  if (size === 0) return -1;
  if (goesForward) {
    const pattern = bytesOf(needle).subarray(0, size);
    for (start = Math.max(start, 0) & -step; start <= length - size && offset <= length; start++) {
      start = calls.memmem(buffer, start, pattern);
      if (start < 0 || start % step === 0) return start;
    }
    return -1;
  }
  const [bytes, first] = [bytesOf(buffer), bytesOf(needle)[0]];
  for (
    start = Math.min(start, length - size);
    start >= 0 && (start = lastIndexOf.call(bytes, first, start)) >= 0;
    start--
  ) {
    if (start % step === 0 && calls.memcmp(buffer, start, needle, 0, size) === 0) return start;
  }
  return -1;
}

// The library's numbers for encodings are ours, but for the last.
const BUFFER_ENCODING = 6;
const encodingFrom = (number) => (number > BUFFER_ENCODING ? encodings.base64url : number);
const stepOf = (encoding) => (encoding === encodings.utf16le ? 2 : 1);

function fill(buffer, value, start, end, encoding) {
  if (start < 0 || end < 0) throw outOfRange();
  if (start > end || end > lengthOf(buffer)) return -2;
  const pattern =
    typeof value === "string"
      ? toBytes(value, encodingNamed(encoding))
      : ArrayBuffer.isView(value)
        ? bytesOf(value)
        : Uint8Array.of(value);
  if (pattern.length === 0) return -1;
  const bytes = bytesOf(buffer).subarray(start, end);
  bytes.set(pattern.subarray(0, bytes.length));
  for (let done = pattern.length; done < bytes.length; done *= 2) bytes.copyWithin(done, 0, done);
  return undefined;
}

const swapper = (size) => (buffer) => {
  const bytes = bytesOf(buffer);
  for (let i = 0; i < bytes.length; i += size) bytes.subarray(i, i + size).reverse();
  return buffer;
};

const validator = (encoding) => (source) => {
  if ((source.buffer ?? source).detached)
    throw coded(Error, "ERR_INVALID_STATE", "Cannot validate on a detached buffer");
  return isEncoded(source, 0, undefined, encoding);
};

function atob(text) {
  const spaceless = text.replace(/[ \t\n\f\r]/g, "");
  const digits = spaceless.length % 4 === 0 ? spaceless.replace(/==?$/, "") : spaceless;
  if (/[^A-Za-z0-9+/]/.test(digits)) return -2;
  return digits.length % 4 === 1 ? -1 : toText(toBytes(digits, encodings.base64), 0, undefined, encodings.latin1);
}

function copy(source, target, targetStart, sourceStart, length) {
  const count = Math.min(length, source.byteLength - sourceStart, target.byteLength - targetStart);
  if (count > 0 && targetStart >= 0 && sourceStart >= 0) calls.memmove(target, targetStart, source, sourceStart, count);
  return length;
}

module.exports = {
  kMaxLength: 2 ** 31 - 1,
  kStringMaxLength,
  setBufferPrototype() {},
  createUnsafeArrayBuffer: (size) => new ArrayBuffer(size),
  byteLengthUtf8: (text) => encode(undefined, 0, 0, encodings.utf8, text),
  asciiSlice: slicer(encodings.ascii),
  base64Slice: slicer(encodings.base64),
  base64urlSlice: slicer(encodings.base64url),
  hexSlice: slicer(encodings.hex),
  latin1Slice: slicer(encodings.latin1),
  ucs2Slice: slicer(encodings.utf16le),
  utf8Slice: slicer(encodings.utf8),
  asciiWriteStatic: writer(encodings.ascii),
  latin1WriteStatic: writer(encodings.latin1),
  utf8WriteStatic: writer(encodings.utf8),
  base64Write: asMethod(writer(encodings.base64)),
  base64urlWrite: asMethod(writer(encodings.base64url)),
  hexWrite: asMethod(writer(encodings.hex)),
  ucs2Write: asMethod(writer(encodings.utf16le)),
  copy,
  copyArrayBuffer: (target, targetStart, source, sourceStart, length) =>
    copy(source, target, targetStart, sourceStart, length),
  compare: (one, other) => compareRanges(one, 0, Infinity, other, 0, Infinity),
  compareOffset(source, target, targetStart, sourceStart, targetEnd, sourceEnd) {
    if (sourceStart > source.byteLength || targetStart > target.byteLength) throw outOfRange();
    return compareRanges(source, sourceStart, sourceEnd, target, targetStart, targetEnd);
  },
  indexOfString: (buffer, text, offset, encoding, goesForward) =>
    search(buffer, toBytes(text, encodingFrom(encoding)), offset, goesForward, stepOf(encoding)),
  indexOfBuffer: (buffer, needle, offset, encoding, goesForward) =>
    search(buffer, needle, offset, goesForward, stepOf(encoding)),
  indexOfNumber: (buffer, byte, offset, goesForward) => search(buffer, Uint8Array.of(byte), offset, goesForward, 1),
  fill,
  swap16: swapper(2),
  swap32: swapper(4),
  swap64: swapper(8),
  isAscii: validator(encodings.ascii),
  isUtf8: validator(encodings.utf8),
  atob,
  btoa: (text) =>
    /[^\0-\xff]/.test(text) ? -1 : toText(toBytes(text, encodings.latin1), 0, undefined, encodings.base64),
};
