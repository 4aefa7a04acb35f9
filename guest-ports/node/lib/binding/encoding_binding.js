// TextEncoder, and the quick paths of TextDecoder.
"use strict";

const { coded } = require("errors");
const { encodings, toBytes, toText } = require("text");

const encodeIntoResults = new Uint32Array(2);

// What Windows-1252 has from 0x80 to 0x9f, where Latin-1 has controls.
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

function checkInput(input) {
  if (ArrayBuffer.isView(input) || engine.types.isAnyArrayBuffer(input)) return input;
  throw coded(
    TypeError,
    "ERR_INVALID_ARG_TYPE",
    'The "input" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.',
  );
}

const invalidData = (encoding) =>
  coded(TypeError, "ERR_ENCODING_INVALID_ENCODED_DATA", `The encoded data was not valid for encoding ${encoding}`);

module.exports = {
  checkInput,
  invalidData,
  encodeIntoResults,
  encodeInto: (text, target) => encodeIntoResults.set(engine.encode(target, 0, undefined, encodings.utf8, text, true)),
  encodeUtf8String: (text) => toBytes(text),
  decodeUTF8(input, keepsMark, isFatal) {
    checkInput(input);
    if (isFatal && !engine.isEncoded(input, 0, undefined, encodings.utf8)) throw invalidData("utf-8");
    const text = toText(input);
    return !keepsMark && text[0] === "\uFEFF" ? text.slice(1) : text;
  },
  decodeWindows1252: (input) =>
    toText(checkInput(input), 0, undefined, encodings.latin1).replace(
      /[\x80-\x9f]/g,
      (c) => WINDOWS_1252[c.charCodeAt(0) - 0x80],
    ),
  toASCII: (name) =>
    /^[\0-\x7f]*$/.test(name) ? name.toLowerCase() : (require("packages")("tr46/index").toASCII(name) ?? ""),
};
