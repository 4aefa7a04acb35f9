// The command line, and NODE_OPTIONS.
"use strict";

const { calls } = engine;
const environment = require("environment");

const INVALID_COMMAND_LINE = 9;

const each = (names, make) =>
  Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [`--${name}`, make()]),
  );

// Each option's default, which also gives its type.
const commandOnly = {
  ...each(
    `check help interactive print test test-force-exit test-update-snapshots version watch
    experimental-test-module-mocks`,
    () => false,
  ),
  ...each("eval", () => ""),
  ...each("env-file env-file-if-exists watch-path", () => []),
  ...each("test-concurrency test-timeout", () => 0),
  "--experimental-test-isolation": "process",
};
const defaults = {
  ...commandOnly,
  ...each(
    `addons deprecation experimental-detect-module experimental-fetch experimental-global-customevent
    experimental-global-navigator experimental-global-webcrypto experimental-repl-await experimental-require-module
    experimental-strip-types experimental-websocket extra-info-on-fatal-exception global-search-paths
    network-family-autoselection warnings`,
    () => true,
  ),
  ...each(
    `abort-on-uncaught-exception enable-source-maps entry-url experimental-eventsource
    experimental-import-meta-resolve experimental-print-required-tla experimental-transform-types experimental-vm-modules
    expose-gc expose-internals frozen-intrinsics insecure-http-parser pending-deprecation preserve-symlinks
    preserve-symlinks-main test-only throw-deprecation trace-deprecation trace-warnings watch-preserve-output`,
    () => false,
  ),
  ...each(
    `dns-result-order experimental-default-type input-type redirect-warnings test-shard title trace-require-module
    unhandled-rejections`,
    () => "",
  ),
  ...each(
    `conditions disable-warning import require test-name-pattern test-reporter test-reporter-destination
    test-skip-pattern`,
    () => [],
  ),
  "--max-http-header-size": 16384,
  "--network-family-autoselection-attempt-timeout": 250,
  "--stack-trace-limit": 10,
  "--watch-kill-signal": "SIGTERM",

  // These tune V8, or are on for good. Scripts pass them, and they change no result.
  ...each("experimental-json-modules experimental-modules harmony jitless js-float16array", () => false),
  ...each("trace-uncaught zero-fill-buffers", () => false),
  ...each("max-old-space-size max-semi-space-size stack-size", () => 0),
};

// The library reads these too, but they cannot be set.
const fixed = {
  ...each("allow-fs-read allow-fs-write experimental-loader test-coverage-exclude test-coverage-include", () => []),
  ...each("allow-addons allow-child-process allow-wasi allow-worker experimental-sqlite permission", () => false),
  ...each(
    "heapsnapshot-near-heap-limit secure-heap test-coverage-branches test-coverage-functions test-coverage-lines",
    () => 0,
  ),
  "--tls-cipher-list": "DEFAULT",
  "--tls-keylog": "",
};

const aliases = {
  __proto__: null,
  "-c": "--check",
  "-C": "--conditions",
  "-e": "--eval",
  "-h": "--help",
  "-i": "--interactive",
  "-p": "--print",
  "-pe": "--print",
  "-r": "--require",
  "-v": "--version",
};

function refuse(message) {
  require("realm").print(2, `${engine.args[0]}: ${message}\n`);
  calls.exit(INVALID_COMMAND_LINE);
}

// Sets the options at the start of `words`, and takes them out of it.
function take(words, values, allowed) {
  const nextIsValue = () => words.length > 0 && !(words[0].startsWith("-") && words[0].length > 1);
  while (words[0]?.startsWith("-") && words[0] !== "-") {
    const word = words.shift();
    if (word === "--") return true;
    const split = word.startsWith("--") ? word.indexOf("=") : -1;
    const written = split < 0 ? word : word.slice(0, split);
    const spelled = aliases[written] ?? written.replaceAll("_", "-");
    let name = spelled.replace(/^--no-/, "--");
    if (!Object.hasOwn(defaults, name) || (name !== spelled && typeof defaults[name] !== "boolean"))
      refuse(`bad option: ${word}`);
    if (!allowed(name)) refuse(`${written} is not allowed in NODE_OPTIONS`);
    if (typeof defaults[name] === "boolean") {
      values[name] = name === spelled;
      if (name !== "--print" || !(nextIsValue() || written === "-pe")) continue;
      name = "--eval";
    }
    if (split < 0 ? !nextIsValue() : split === word.length - 1) refuse(`${word} requires an argument`);
    const value = split < 0 ? words.shift().replace(/^\\-/, "-") : word.slice(split + 1);
    if (Array.isArray(defaults[name])) values[name] = [...values[name], value];
    else values[name] = typeof defaults[name] === "number" ? Number.parseInt(value, 10) || 0 : value;
    if (name === "--eval") values["[has_eval_string]"] = true;
  }
  return false;
}

function loadEnvFiles(values) {
  const found = {};
  for (const path of [...values["--env-file"], ...values["--env-file-if-exists"]]) {
    const text = require("files").readText(path);
    if (typeof text === "string") Object.assign(found, environment.parse(text));
    else if (values["--env-file"].includes(path)) refuse(`${path}: not found`);
    else require("realm").print(2, `${path} not found. Continuing without it.\n`);
  }
  environment.adopt(found);
}

function wordsOf(text) {
  const words = text.match(/(?:"(?:\\.|[^"\\])*"|[^ ])+/g) ?? [];
  return words.map((word) => word.replace(/"((?:\\.|[^"\\])*)"/g, (_, quoted) => quoted.replace(/\\(.)/g, "$1")));
}

const options = { __proto__: null, ...fixed, ...defaults };
const args = engine.args.slice(1);
const hasDashes = take(args, options, () => true);
const execArgs = engine.args.slice(1, engine.args.length - args.length - hasDashes);
args.unshift(engine.args[0]);
loadEnvFiles(options);
if (environment.env.NODE_OPTIONS) {
  Object.assign(options, defaults);
  take(wordsOf(environment.env.NODE_OPTIONS), options, (name) => !Object.hasOwn(commandOnly, name));
  take([...execArgs], options, () => true);
}

if (options["--check"] && options["[has_eval_string]"]) refuse("either --check or --eval can be used, not both");
for (const other of ["--check", "--interactive", "--eval"]) {
  if (options[other] && options["--test"]) refuse(`either --test or ${other} can be used, not both`);
}
options["--watch"] ||= options["--watch-path"].length > 0;
if (options["--watch"] && !options["--test"] && args.length < 2) refuse("--watch requires specifying a file");
if (!["", "throw", "strict", "warn", "warn-with-error-code", "none"].includes(options["--unhandled-rejections"])) {
  refuse("invalid value for --unhandled-rejections");
}
options["--enable-source-maps"] ||= options["--experimental-transform-types"];
options["--pending-deprecation"] ||= environment.env.NODE_PENDING_DEPRECATION === "1";
options["--redirect-warnings"] ||= environment.env.NODE_REDIRECT_WARNINGS ?? "";
options["--preserve-symlinks"] ||= environment.env.NODE_PRESERVE_SYMLINKS === "1";
for (const name in options) {
  if (typeof options[name] === "boolean") options[`--no-${name.slice(2)}`] = !options[name];
}

module.exports = { options, args, execArgs, defaults, commandOnly, aliases };
