// `Intl`, and the methods that use it, for American English alone. Any other locale resolves to that, as the standard
// has it for a locale that is not supported.
"use strict";

const { Collator, Segmenter, ListFormat, compare } = require("intl/words");
const { NumberFormat, PluralRules, RelativeTimeFormat } = require("intl/numbers");
const { DateTimeFormat, formatDate } = require("intl/dates");

const getCanonicalLocales = (locales = []) => [...new Set([locales].flat().map(String))];

const Intl = Object.defineProperty({}, Symbol.toStringTag, { value: "Intl", configurable: true });
const define = (name, value) => Object.defineProperty(Intl, name, { value, writable: true, configurable: true });

define("getCanonicalLocales", getCanonicalLocales);
for (const Service of [
  Collator,
  DateTimeFormat,
  ListFormat,
  NumberFormat,
  PluralRules,
  RelativeTimeFormat,
  Segmenter,
]) {
  // The oldest three may be called without `new`.
  const { [Service.name]: constructor } = {
    [Service.name]: function (...args) {
      return Reflect.construct(Service, args, new.target ?? Service);
    },
  };
  constructor.prototype = Object.defineProperty(Service.prototype, Symbol.toStringTag, {
    value: `Intl.${Service.name}`,
  });
  constructor.supportedLocalesOf = (locales) =>
    getCanonicalLocales(locales).filter((locale) => /^en(-US)?$/i.test(locale));
  define(Service.name, constructor);
}

const formatNumber = (number, locales, options) => new NumberFormat(locales, options).format(number.valueOf());

const methods = {
  String: { localeCompare: (text, other, locales, options) => compare(`${text}`, `${other}`, options) },
  Number: { toLocaleString: formatNumber },
  BigInt: { toLocaleString: formatNumber },
  Date: {
    toLocaleString: (date, locales, options) => formatDate(date, options, ["date", "time"]),
    toLocaleDateString: (date, locales, options) => formatDate(date, options, ["date"]),
    toLocaleTimeString: (date, locales, options) => formatDate(date, options, ["time"]),
  },
};

module.exports = { Intl, methods };
