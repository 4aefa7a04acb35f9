// Uncaught exceptions, and leaving.
"use strict";

const { calls, types } = engine;
const { process, print } = require("realm");
const { privateSymbols } = require("symbols");

const exitCodes = {
  kNoFailure: 0,
  kGenericUserError: 1,
  kInvalidFatalExceptionMonkeyPatching: 6,
  kExceptionInFatalExceptionHandler: 7,
  kInvalidCommandLineArgument: 9,
  kUnsettledTopLevelAwait: 13,
};

// Node's library sets these, which give an error's text.
const enhancers = { before: (error) => error.stack, after: (error) => error.stack };

const exit = (code) => calls.exit(code);

function textOf(error) {
  try {
    if (Object(error) !== error) return String(error);
    enhancers.before(error);
    return enhancers.after(error);
  } catch {
    return "<toString() threw exception>";
  }
}

function report(error, position) {
  const isObject = Object(error) === error && !types.isProxy(error);
  const isDecorated = isObject && error[privateSymbols.decorated_private_symbol];
  const arrow = (isObject && error[privateSymbols.arrow_message_private_symbol]) || require("stack").arrowAt(position);
  const head = isDecorated || !arrow ? "" : types.isNativeError(error) ? `${arrow}\n` : `\n${arrow}`;
  const tail = require("options").options["--extra-info-on-fatal-exception"] ? `\nNode.js ${process.version}\n` : "";
  print(2, `${head}${textOf(error)}\n${tail}`);
}

// Returns only if the program handles it.
function reportUncaught(error, isFromPromise = false) {
  let position;
  try {
    position = (!isFromPromise && engine.origin(error)) || require("stack").topOf(error);
  } catch {
    // Its `stack` cannot be read, so it has no arrow.
  }
  let code = exitCodes.kInvalidFatalExceptionMonkeyPatching;
  if (typeof process._fatalException === "function") {
    const isCaught = () => process.hasUncaughtExceptionCaptureCallback() || process.domain;
    if (require("options").options["--abort-on-uncaught-exception"] && !isCaught()) {
      report(error, position);
      calls.abort();
    }
    try {
      if (process._fatalException(error, isFromPromise)) return;
    } catch (another) {
      report(another, engine.origin(another));
      exit(exitCodes.kExceptionInFatalExceptionHandler);
    }
    code = process.exitCode ?? exitCodes.kGenericUserError;
  }
  report(error, position);
  exit(code);
}

module.exports = { exitCodes, enhancers, exit, reportUncaught };
