// Between strings and bytes.
"use strict";

// As engine/text.c numbers them.
const encodings = { __proto__: null, ascii: 0, utf8: 1, base64: 2, utf16le: 3, latin1: 4, hex: 5, base64url: 6 };
const aliases = { __proto__: null, binary: "latin1", ucs2: "utf16le" };

// An encoding's number, for any name that Node has for it.
function encodingNamed(name, otherwise = encodings.utf8) {
  if (typeof name !== "string") return otherwise;
  const plain = name in encodings ? name : name.toLowerCase().replace("-", "");
  return encodings[aliases[plain] ?? plain] ?? otherwise;
}

function toBytes(text, encoding = encodings.utf8) {
  const bytes = new Uint8Array(engine.encode(undefined, 0, 0, encoding, text));
  engine.encode(bytes, 0, undefined, encoding, text);
  return bytes;
}

const toText = (bytes, start = 0, end = undefined, encoding = encodings.utf8) =>
  engine.decode(bytes, start, end, encoding);

// The bytes of an ArrayBuffer or of any view, not copied.
const bytesOf = (source) =>
  ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);

function concatenate(pieces) {
  const joined = new Uint8Array(pieces.reduce((size, piece) => size + piece.byteLength, 0));
  let offset = 0;
  for (const piece of pieces) {
    joined.set(bytesOf(piece), offset);
    offset += piece.byteLength;
  }
  return joined;
}

// Room for a path or a message that a call writes.
const scratch = new Uint8Array(4096);

// The text that a call has left in `scratch`, given its length. An error is passed on.
const scratchText = (length) => (length < 0 ? length : toText(scratch, 0, length));

module.exports = { encodings, encodingNamed, toBytes, toText, bytesOf, concatenate, scratch, scratchText };
