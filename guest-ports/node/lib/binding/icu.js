// What Node takes from ICU: the width of text, and decoders, of which we have those for Unicode and Windows-1252.
"use strict";

const { encodings, toBytes, toText, bytesOf, concatenate } = require("text");

const [FLUSH, FATAL, KEEP_MARK] = [1, 2, 4];
const U_ILLEGAL_ARGUMENT_ERROR = 1;

const ZERO_WIDTH = /(?!\xad)[\p{Cc}\p{Cf}\p{Me}\p{Mn}\p{Emoji_Modifier}]/u;
const DOUBLE_WIDTH = new RegExp(
  "[\\p{Emoji_Presentation}\u1100-\u115f\u2329\u232a\u2e80-\u303e\u3041-\u3247\u3250-\u4dbf" +
    "\u4e00-\ua4c6\ua960-\ua97c\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6b\uff01-\uff60\uffe0-\uffe6" +
    "\u{1b000}-\u{1b2ff}\u{1f200}-\u{1f251}\u{20000}-\u{3fffd}]",
  "u",
);

function getStringWidth(text) {
  let width = 0;
  for (const character of text) width += ZERO_WIDTH.test(character) ? 0 : DOUBLE_WIDTH.test(character) ? 2 : 1;
  return width;
}

// The text of the whole characters in some bytes, whether it is valid, and how many bytes that leaves.
const decoders = {
  __proto__: null,

  "utf-8"(bytes, isLast) {
    // The start of a character decodes as a single U+FFFD, and could go on.
    const canGoOn = (count) =>
      count <= bytes.length &&
      bytes.at(-count) >= 0xc2 &&
      bytes.at(-count) <= 0xf4 &&
      count < (bytes.at(-count) >= 0xf0 ? 4 : bytes.at(-count) >= 0xe0 ? 3 : 2) &&
      toText(bytes, bytes.length - count).length === 1;
    const left = isLast ? 0 : ([1, 2, 3].find(canGoOn) ?? 0);
    return [
      toText(bytes, 0, bytes.length - left),
      engine.isEncoded(bytes, 0, bytes.length - left, encodings.utf8),
      left,
    ];
  },

  "utf-16le"(bytes, isLast) {
    const whole = toText(bytes, 0, undefined, encodings.utf16le);
    const isCut = /[\ud800-\udbff]$/.test(whole);
    const left = (bytes.length % 2) + 2 * isCut;
    const text = isCut ? whole.slice(0, -1) : whole;
    if (isLast && left) return [`${text.toWellFormed()}\uFFFD`, false, 0];
    return [text.toWellFormed(), text.isWellFormed(), left];
  },

  "utf-16be": (bytes, isLast) =>
    decoders["utf-16le"](
      bytes.map((byte, i) => bytes[i ^ 1] ?? byte),
      isLast,
    ),

  "windows-1252": (bytes) => [require("binding/encoding_binding").decodeWindows1252(bytes), true, 0],
};

function decode(converter, input, flags) {
  const { checkInput, invalidData } = require("binding/encoding_binding");
  const bytes = concatenate([converter.left, checkInput(input)]);
  const [text, isValid, left] = decoders[converter.name](bytes, flags & FLUSH);
  const dropsMark = converter.isAtStart && !(converter.flags & KEEP_MARK) && text[0] === "\uFEFF";
  converter.left = bytes.slice(bytes.length - left);
  converter.isAtStart = flags & FLUSH || (converter.isAtStart && !text);
  if (!isValid && converter.flags & FATAL) throw invalidData(converter.name);
  return dropsMark ? text.slice(1) : text;
}

function transcode(source, from, to) {
  const names = ["ascii", "latin1", "utf8", "utf16le"];
  if (!names.includes(from) || !names.includes(to)) return U_ILLEGAL_ARGUMENT_ERROR;
  const text = toText(bytesOf(source), 0, undefined, encodings[from]);
  const beyond = { ascii: /[^\0-\x7f]/gu, latin1: /[^\0-\xff]/gu }[to];
  return require("realm").bufferOf(toBytes(beyond ? text.replace(beyond, "?") : text, encodings[to]));
}

module.exports = {
  getStringWidth,
  decode,
  transcode,
  hasConverter: (name) => name in decoders,
  getConverter: (name, flags) =>
    name in decoders ? { name, flags, left: new Uint8Array(0), isAtStart: true } : undefined,
  icuErrName: () => "U_ILLEGAL_ARGUMENT_ERROR",
};
