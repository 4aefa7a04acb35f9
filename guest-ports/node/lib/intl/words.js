// Sorting, dividing and listing text.
"use strict";

// ASCII in the order of Unicode's collation, but for capitals, which go with their small letters.
const ORDER = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";
const FIRST_DIGIT = ORDER.indexOf("0");

// The marks that may follow a letter, in their order.
const ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304";
const EXPANSIONS = { ß: "s\u036fs", æ: "a\u036fe", œ: "o\u036fe", ø: "o\u0338", đ: "d\u036f", ł: "l\u036f" };

const weightOf = (c) =>
  c < "\x80" ? ORDER.indexOf(c) : /[\p{L}\p{N}]/u.test(c) ? c.codePointAt(0) : FIRST_DIGIT - 1 / c.codePointAt(0);

// Weights at three levels: the letters, their accents and their case.
function keysOf(text, { numeric, ignorePunctuation }) {
  const [letters, accents, cases] = [[], [], []];
  const plain = /^[\0-\x7f]*$/.test(text) ? text : text.normalize("NFKD").replace(/[ßæœøđł]/g, (c) => EXPANSIONS[c]);
  for (const piece of numeric ? (plain.match(/\d+|./gsu) ?? []) : plain) {
    const small = piece.toLowerCase();
    if (piece >= "\u0300" && /\p{M}/u.test(piece)) {
      accents.push(ACCENTS.indexOf(piece) + 1 || piece.codePointAt(0));
    } else if (numeric && /\d/.test(piece)) {
      const digits = piece.replace(/^0+(?=.)/, "");
      letters.push(FIRST_DIGIT, digits.length, ...[...digits].map(Number));
    } else if (weightOf(small) >= 0 && !(ignorePunctuation && /[\p{P}\s]/u.test(piece))) {
      letters.push(weightOf(small));
      accents.push(0);
      cases.push(Number(small !== piece));
    }
  }
  return [letters, accents, cases];
}

function compareLists(one, other) {
  for (let i = 0; i < one.length && i < other.length; i++) if (one[i] !== other[i]) return Math.sign(one[i] - other[i]);
  return Math.sign(one.length - other.length);
}

const ASCII_WEIGHTS = Int8Array.from({ length: 128 }, (_, code) =>
  ORDER.indexOf(String.fromCharCode(code).toLowerCase()),
);

function compare(one, other, options) {
  // Most pairs are settled by their first difference in ASCII.
  for (let i = 0; !options?.numeric && !options?.ignorePunctuation && i < one.length && i < other.length; i++) {
    const [weight, otherWeight] = [ASCII_WEIGHTS[one.charCodeAt(i)], ASCII_WEIGHTS[other.charCodeAt(i)]];
    if (!(weight >= 0 && otherWeight >= 0)) break;
    if (weight !== otherWeight) return weight < otherWeight ? -1 : 1;
  }
  const { sensitivity = "variant", caseFirst } = options ?? {};
  const [keys, otherKeys] = [keysOf(one, options ?? {}), keysOf(other, options ?? {})];
  const [byLetter, byAccent, byCase] = keys.map((key, level) => compareLists(key, otherKeys[level]));
  return (
    byLetter ||
    (/accent|variant/.test(sensitivity) && byAccent) ||
    (/case|variant/.test(sensitivity) && (caseFirst === "upper" ? -byCase : byCase)) ||
    0
  );
}

// What the services share.
class Service {
  #options;

  constructor(defaults, options) {
    const given = Object.entries(options ?? {}).filter(([, value]) => value !== undefined);
    this.#options = { ...defaults, ...Object.fromEntries(given), locale: "en-US" };
  }

  resolvedOptions() {
    return { ...this.#options };
  }
}

class Collator extends Service {
  constructor(locales, options) {
    super({ usage: "sort", sensitivity: "variant", numeric: false, caseFirst: "false" }, options);
  }

  get compare() {
    const options = this.resolvedOptions();
    return (one, other) => compare(`${one}`, `${other}`, options);
  }
}

const EXTENDERS = "[\\p{M}\\p{Emoji_Modifier}\\u200c\\u{e0020}-\\u{e007f}]*";
const SEGMENTS = {
  grapheme:
    `\\r\\n|\\p{Cc}|(?:\\p{RI}{2}|\\p{Extended_Pictographic}(?:${EXTENDERS}\\u200d\\p{Extended_Pictographic})*|` +
    `[\\u1100-\\u115f]+[\\u1160-\\u11ff]*|.)(?:${EXTENDERS}\\u200d?)`,
  word: "[\\p{L}\\p{N}\\p{M}_]+(?:(?:(?<=\\p{L})['’.](?=\\p{L})|(?<=\\d)[.,](?=\\d))[\\p{L}\\p{N}\\p{M}_]+)*| +|\\r\\n|.",
  sentence: ".+?(?:[.!?]+[)\"'”’]*(?: +(?![ \\p{Ll}])|$)|\\n|$)",
};

class Segmenter extends Service {
  #pattern;

  constructor(locales, options) {
    super({ granularity: "grapheme" }, options);
  }

  segment(input) {
    const { granularity } = this.resolvedOptions();
    const pattern = (this.#pattern ??= new RegExp(SEGMENTS[granularity], "gsu"));
    function* segments() {
      for (const { 0: segment, index } of `${input}`.matchAll(pattern)) {
        yield { segment, index, input, ...(granularity === "word" && { isWordLike: /[\p{L}\p{N}]/u.test(segment) }) };
      }
    }
    return {
      [Symbol.iterator]: segments,
      containing: (offset = 0) => segments().find(({ segment, index }) => offset < index + segment.length),
    };
  }
}

class ListFormat extends Service {
  constructor(locales, options) {
    super({ type: "conjunction", style: "long" }, options);
  }

  format(list) {
    const [items, { type, style }] = [[...list], this.resolvedOptions()];
    const word = type === "disjunction" ? "or" : type === "conjunction" && { long: "and", short: "&" }[style];
    if (!word || items.length < 2) return items.join(type === "unit" && style === "narrow" ? " " : ", ");
    return `${items.slice(0, -1).join(", ")}${items.length > 2 ? "," : ""} ${word} ${items.at(-1)}`;
  }
}

module.exports = { Service, Collator, Segmenter, ListFormat, compare };
