// Decodes a stream of bytes in pieces. The state holds the bytes of a character that is not whole yet.
"use strict";

const { encodings, toText, bytesOf, concatenate } = require("text");

const names = ["ascii", "utf8", "base64", "utf16le", "latin1", "hex", "buffer", "base64url"];
const [MISSING, BUFFERED, ENCODING] = [4, 5, 6];

const encodingOf = (state) => encodings[names[state[ENCODING]]];

// How many bytes at the end are held back, and how many more they need.
function incompleteEnd(bytes, encoding) {
  const { length } = bytes;
  if (encoding === encodings.utf8) {
    for (let held = 1; held <= 3 && held <= length; held++) {
      const byte = bytes[length - held];
      if ((byte & 0xc0) === 0x80) continue;
      const whole = byte >= 0xf8 ? 0 : byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 0;
      return whole > held ? [held, whole - held] : [0, 0];
    }
  } else if (encoding === encodings.utf16le) {
    const odd = length % 2;
    if ((bytes[length - odd - 1] & 0xfc) === 0xd8 && (!odd || length === 3)) return [2 + odd, 2 - odd];
    return [odd, odd];
  } else if (encoding === encodings.base64 || encoding === encodings.base64url) {
    return [length % 3, (3 - (length % 3)) % 3];
  }
  return [0, 0];
}

function decode(state, chunk) {
  const encoding = encodingOf(state);
  const bytes = state[BUFFERED] ? concatenate([state.subarray(0, state[BUFFERED]), chunk]) : bytesOf(chunk);
  [state[BUFFERED], state[MISSING]] = incompleteEnd(bytes, encoding);
  const end = bytes.length - state[BUFFERED];
  if (state[BUFFERED]) state.set(bytes.subarray(end));
  return toText(bytes, 0, end, encoding);
}

function flush(state) {
  const text = toText(state, 0, state[BUFFERED], encodingOf(state));
  state[BUFFERED] = state[MISSING] = 0;
  return text;
}

module.exports = {
  encodings: names,
  kIncompleteCharactersStart: 0,
  kIncompleteCharactersEnd: 4,
  kMissingBytes: MISSING,
  kBufferedBytes: BUFFERED,
  kEncodingField: ENCODING,
  kSize: 7,
  decode,
  flush,
};
