// A process from start to end: sets up Node's library, runs one of its entry points, and then the event loop.
"use strict";

const { calls } = engine;
const realm = require("realm");
const { options, args } = require("options");
const { symbols, privateSymbols } = require("symbols");
const { exit, exitCodes, reportUncaught } = require("fatal");
const { callBack } = require("callbacks");
const { process, print } = realm;

function bootstrap() {
  const { primordials, perContext, load } = realm;
  for (const name of ["primordials", "domexception", "messageport"]) {
    load(`internal/per_context/${name}`)(perContext, primordials, privateSymbols, symbols);
  }
  const getLinkedBinding = (name) => {
    throw require("errors").coded(Error, "ERR_INVALID_MODULE", `No such binding: ${name}`);
  };
  load("internal/bootstrap/realm")(process, getLinkedBinding, require("bindings"), primordials);
  for (const name of [
    "node",
    "web/exposed-wildcard",
    "web/exposed-window-or-worker",
    "switches/is_main_thread",
    "switches/does_own_process_state",
  ]) {
    realm.run(`internal/bootstrap/${name}`);
  }
}

function chooseEntry() {
  if (options["[has_eval_string]"] && !options["--interactive"]) return "eval_string";
  if (options["--check"]) return "check_syntax";
  if (options["--test"]) return "test_runner";
  if (options["--watch"]) return "watch_mode";
  if (args.length > 1 && args[1] !== "-") return "run_main_module";
  return options["--interactive"] || calls.isatty(0) ? "repl" : "eval_stdin";
}

const attempt = (action) => {
  try {
    return action();
  } catch (error) {
    return reportUncaught(error);
  }
};

if (options["--version"] || options["--help"]) {
  print(1, options["--version"] ? `${process.version}\n` : require("help"));
  exit(0);
}

require("stack");
require("globals").install(globalThis);
Error.stackTraceLimit = options["--stack-trace-limit"];
bootstrap();

const loop = require("loop");
callBack({ asyncId: 1, triggerId: 0 }, {}, () => realm.run(`internal/main/${chooseEntry()}`), []);
do {
  loop.run();
  require("callbacks").flushDestroyed();
  callBack(undefined, process, () => process.emit("beforeExit", process.exitCode ?? 0), []);
} while (loop.isAlive());

const entry = globalThis[privateSymbols.entry_point_promise_private_symbol];
if (process.exitCode === undefined && entry && engine.promiseState(entry)[0] === 0) {
  process.exitCode = exitCodes.kUnsettledTopLevelAwait;
  const module = globalThis[privateSymbols.entry_point_module_private_symbol];
  if (options["--warnings"])
    print(2, `Warning: Detected unsettled top-level await in ${module?.url ?? "the program"}\n`);
}
process._exiting = true;
attempt(() => process.emit("exit", process.exitCode ?? 0));
attempt(engine.runMicrotasks);
exit(process.exitCode ?? 0);
