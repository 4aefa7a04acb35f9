// Numbers, plurals and relative times.
"use strict";

const { unavailable } = require("errors");
const { Service } = require("intl/words");

const SYMBOLS = {
  USD: "$",
  EUR: "€",
  GBP: "£",
  JPY: "¥",
  INR: "₹",
  KRW: "₩",
  CNY: "CN¥",
  CAD: "CA$",
  AUD: "A$",
  BRL: "R$",
  MXN: "MX$",
};
const WITHOUT_CENTS = new Set(["JPY", "KRW", "VND", "CLP", "ISK"]);
const COMPACT = { short: ["", "K", "M", "B", "T"], long: ["", " thousand", " million", " billion", " trillion"] };

// A magnitude as its shortest digits, and the power of ten of the first. ICU rounds these, and not the binary value.
function decimalOf(magnitude) {
  if (typeof magnitude === "bigint") return { digits: `${magnitude}`, exponent: `${magnitude}`.length - 1 };
  const [digits, exponent] = magnitude.toExponential().replace(".", "").split("e");
  return { digits, exponent: Number(exponent) };
}

// The digits before and after the point, rounded half away from zero.
function round({ digits, exponent }, places) {
  const kept = exponent + 1 + places;
  const whole = kept < 0 ? 0n : BigInt(digits.slice(0, kept).padEnd(kept, "0")) + BigInt(digits[kept] >= "5");
  const text = `${whole}${"0".repeat(whole ? Math.max(-places, 0) : 0)}`.padStart(places + 1, "0");
  return places > 0 ? [text.slice(0, -places), text.slice(-places)] : [text, ""];
}

class NumberFormat extends Service {
  #choosesPrecision;

  constructor(locales, options = {}) {
    const { style = "decimal", currency, notation = "standard", roundingMode = "halfExpand" } = options ?? {};
    if (style === "currency" && !currency) throw new TypeError("Currency code is required with currency style.");
    if (style === "unit" || roundingMode !== "halfExpand" || !/^(standard|compact)$/.test(notation)) {
      throw unavailable("This option of Intl.NumberFormat");
    }
    const cents = style === "currency" && notation === "standard" && !WITHOUT_CENTS.has(currency) ? 2 : 0;
    const least = options?.minimumFractionDigits ?? Math.min(cents, options?.maximumFractionDigits ?? cents);
    const most = Math.max(least, style === "decimal" ? 3 : cents);
    super(
      {
        numberingSystem: "latn",
        style,
        minimumIntegerDigits: 1,
        minimumFractionDigits: least,
        maximumFractionDigits: most,
        useGrouping: "auto",
        notation,
        signDisplay: "auto",
      },
      options,
    );
    this.#choosesPrecision =
      notation === "compact" && !Object.keys(options).some((name) => /(Fraction|Significant)Digits$/.test(name));
  }

  #digitParts(magnitude, options) {
    const decimal = decimalOf(magnitude);
    if (options.style === "percent" && magnitude > 0) decimal.exponent += 2;
    const placesFor = (exponent) =>
      this.#choosesPrecision
        ? Math.max(1 - exponent, 0)
        : options.maximumSignificantDigits
          ? options.maximumSignificantDigits - exponent - 1
          : options.maximumFractionDigits;
    let thousands = options.notation === "compact" ? Math.min(Math.max(Math.floor(decimal.exponent / 3), 0), 4) : 0;
    const scaled = () =>
      round({ ...decimal, exponent: decimal.exponent - 3 * thousands }, placesFor(decimal.exponent - 3 * thousands));
    if (options.notation === "compact" && thousands < 4 && scaled()[0].length > 3) thousands++;

    const [whole, fraction] = scaled();
    const least = options.minimumSignificantDigits
      ? options.minimumSignificantDigits - decimal.exponent - 1
      : options.minimumFractionDigits;
    const shown = fraction.replace(/0+$/, "").padEnd(least, "0");
    const groups = whole
      .padStart(options.minimumIntegerDigits, "0")
      .split(options.useGrouping ? /(?=(?:\d{3})+$)/ : /$/);
    return [
      ...groups.flatMap((group, i) => [
        ["group", i ? "," : ""],
        ["integer", group],
      ]),
      ["decimal", shown && "."],
      ["fraction", shown],
      ["compact", COMPACT[options.compactDisplay ?? "short"][thousands]],
    ];
  }

  formatToParts(given) {
    const [number, options] = [typeof given === "bigint" ? given : Number(given), this.resolvedOptions()];
    const isNegative = number < 0 || Object.is(number, -0);
    const magnitude = isNegative ? -number : number;
    const showsSign = { auto: isNegative, always: true, exceptZero: magnitude > 0, negative: number < 0 }[
      options.signDisplay
    ];
    const code = options.style === "currency" ? options.currency.toUpperCase() : "";
    const symbol = options.currencyDisplay === "code" ? undefined : SYMBOLS[code];
    const parts = [
      [isNegative ? "minusSign" : "plusSign", showsSign ? "+-"[Number(isNegative)] : ""],
      ["currency", symbol ?? code],
      ["literal", code && !symbol ? "\xa0" : ""],
      ...(Number.isNaN(number)
        ? [["nan", "NaN"]]
        : magnitude === Infinity
          ? [["infinity", "∞"]]
          : this.#digitParts(magnitude, options)),
      ["percentSign", options.style === "percent" ? "%" : ""],
    ];
    return parts.filter(([, value]) => value).map(([type, value]) => ({ type, value }));
  }

  get format() {
    return (number) =>
      this.formatToParts(number)
        .map(({ value }) => value)
        .join("");
  }
}

class PluralRules extends Service {
  constructor(locales, options) {
    super({ type: "cardinal" }, options);
  }

  select(number) {
    const count = Math.abs(number);
    if (this.resolvedOptions().type === "cardinal") return count === 1 ? "one" : "other";
    return (Math.floor(count / 10) % 10 !== 1 && [undefined, "one", "two", "few"][count % 10]) || "other";
  }
}

class RelativeTimeFormat extends Service {
  constructor(locales, options) {
    super({ style: "long", numeric: "always" }, options);
  }

  format(count, units) {
    const unit = units.replace(/s$/, "");
    const phrases = {
      day: ["yesterday", "today", "tomorrow"],
      second: [undefined, "now"],
      minute: [undefined, "this minute"],
      hour: [undefined, "this hour"],
    }[unit] ?? [`last ${unit}`, `this ${unit}`, `next ${unit}`];
    if (this.resolvedOptions().numeric === "auto" && phrases[count + 1]) return phrases[count + 1];
    const amount = `${new NumberFormat().format(Math.abs(count))} ${unit}${Math.abs(count) === 1 ? "" : "s"}`;
    return count < 0 || Object.is(count, -0) ? `${amount} ago` : `in ${amount}`;
  }
}

module.exports = { NumberFormat, PluralRules, RelativeTimeFormat };
