// Dates and times.
"use strict";

const { env } = require("environment");
const { Service } = require("intl/words");

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const N = "numeric";

const FIELDS = {
  date: ["weekday", "year", "month", "day"],
  time: ["hour", "minute", "second", "fractionalSecondDigits"],
};
const DEFAULTS = { date: { year: N, month: N, day: N }, time: { hour: N, minute: N, second: N } };
const DATE_STYLES = {
  full: { weekday: "long", year: N, month: "long", day: N },
  long: { year: N, month: "long", day: N },
  medium: { year: N, month: "short", day: N },
  short: { year: "2-digit", month: N, day: N },
};
const TIME_STYLES = {
  full: { ...DEFAULTS.time, timeZoneName: "long" },
  long: { ...DEFAULTS.time, timeZoneName: "short" },
  medium: DEFAULTS.time,
  short: { hour: N, minute: N },
};

const isUniversal = (zone) => /^(Etc\/)?(UTC|GMT)$/i.test(zone);

// How many minutes a zone is ahead of UTC at some time. The C library knows the zones, by way of TZ.
function offsetOf(zone, time) {
  if (isUniversal(zone)) return 0;
  engine.calls.setTimeZone(zone);
  const offset = -new Date(time).getTimezoneOffset();
  engine.calls.setTimeZone(env.TZ);
  return offset;
}

function zoneName(zone, offset, style) {
  if (isUniversal(zone)) return style === "long" ? "Coordinated Universal Time" : "UTC";
  const [hours, minutes] = [Math.floor(Math.abs(offset) / 60), `${Math.abs(offset) % 60}`.padStart(2, "0")];
  const sign = offset < 0 ? "-" : "+";
  return style.startsWith("long")
    ? `GMT${sign}${`${hours}`.padStart(2, "0")}:${minutes}`
    : `GMT${sign}${hours}${minutes === "00" ? "" : `:${minutes}`}`;
}

const digits = (number, style) => (style === "2-digit" ? `${number % 100}`.padStart(2, "0") : style && `${number}`);
const word = (name, style) => ({ long: name, short: name.slice(0, 3), narrow: name[0] })[style];

// Each field is the literal that goes before it, its type and its value, if it is shown.
const join = (fields) =>
  fields
    .filter(([, , value]) => value)
    .flatMap(([literal, type, value], i) => [...(i > 0 ? [{ type: "literal", value: literal }] : []), { type, value }]);

function dateParts(date, { weekday, year, month, day }) {
  const name = word(MONTHS[date.getUTCMonth()], month);
  return join([
    ["", "weekday", word(WEEKDAYS[date.getUTCDay()], weekday)],
    [", ", "month", name ?? digits(date.getUTCMonth() + 1, month)],
    [name || !month ? " " : "/", "day", digits(date.getUTCDate(), day)],
    [name ? (day ? ", " : " ") : "/", "year", digits(date.getUTCFullYear(), year)],
  ]);
}

function timeParts(date, { hour, minute, second, fractionalSecondDigits, hour12, hourCycle }, zone) {
  const hasPeriod = hour12 ?? !/^h2/.test(hourCycle);
  const hours = date.getUTCHours();
  return join([
    [
      "",
      "hour",
      hasPeriod ? digits(hours % 12 || 12, hour) : digits(hours || (hourCycle === "h23" ? 0 : 24), hour && "2-digit"),
    ],
    [":", "minute", digits(date.getUTCMinutes(), minute && (hour || second ? "2-digit" : N))],
    [":", "second", digits(date.getUTCSeconds(), second && (minute ? "2-digit" : N))],
    [".", "fractionalSecond", `${date.getUTCMilliseconds()}`.padStart(3, "0").slice(0, fractionalSecondDigits ?? 0)],
    [" ", "dayPeriod", hour && hasPeriod && (hours < 12 ? "AM" : "PM")],
    [" ", "timeZoneName", zone],
  ]);
}

// Adds the default fields of `kinds`, unless the options have a style or some field of `checked`.
function withDefaults(options, kinds, checked = kinds) {
  const hasAny =
    options?.dateStyle || options?.timeStyle || checked.some((kind) => FIELDS[kind].some((field) => options?.[field]));
  return Object.assign({ ...options }, ...(hasAny ? [] : kinds.map((kind) => DEFAULTS[kind])));
}

class DateTimeFormat extends Service {
  constructor(locales, options) {
    const zone = options?.timeZone;
    if (zone !== undefined && !isUniversal(zone) && require("files").typeOf(`/usr/share/zoneinfo/${zone}`) < 0) {
      throw new RangeError(`Invalid time zone specified: ${zone}`);
    }
    super(
      { calendar: "gregory", numberingSystem: "latn", timeZone: env.TZ || "UTC" },
      withDefaults(options, ["date"], ["date", "time"]),
    );
  }

  formatToParts(when = Date.now()) {
    const given = this.resolvedOptions();
    const options = { ...given, ...DATE_STYLES[given.dateStyle], ...TIME_STYLES[given.timeStyle] };
    const offset = offsetOf(options.timeZone, Number(when));
    const shifted = new Date(Number(when) + offset * 60000);
    if (Number.isNaN(shifted.getTime())) throw new RangeError("Invalid time value");
    const date = dateParts(shifted, options);
    const time = timeParts(
      shifted,
      options,
      options.timeZoneName && zoneName(options.timeZone, offset, options.timeZoneName),
    );
    const between = {
      type: "literal",
      value: options.month === "long" ? " at " : date.length === 1 && options.weekday ? " " : ", ",
    };
    return date.length > 0 && time.length > 0 ? [...date, between, ...time] : [...date, ...time];
  }

  get format() {
    return (when) =>
      this.formatToParts(when)
        .map(({ value }) => value)
        .join("");
  }
}

function formatDate(date, options, kinds) {
  const time = Date.prototype.getTime.call(date);
  return Number.isNaN(time) ? "Invalid Date" : new DateTimeFormat(undefined, withDefaults(options, kinds)).format(time);
}

module.exports = { DateTimeFormat, formatDate };
