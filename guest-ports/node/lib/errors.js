// The errors that bindings throw.
"use strict";

// libuv's name and description of each error, by its number, which is negative.
const uvErrors = new Map();
const uv = { __proto__: null };
for (const [name, [number, text]] of Object.entries(engine.constants.uv)) {
  uvErrors.set(number, [name, text]);
  uv[name] = number;
}

function describe(number) {
  return uvErrors.get(number) ?? [`Unknown system error ${number}`, `Unknown system error ${number}`];
}

function coded(Type, code, message) {
  return Object.assign(new Type(message), { code });
}

function systemError(errno, syscall, path, dest) {
  const [code, text] = describe(errno);
  const paths = [path, dest]
    .filter((each) => each !== undefined)
    .map((each) => ` '${each}'`)
    .join(" ->");
  const error = Object.assign(new Error(`${code}: ${text}, ${syscall}${paths}`), { errno, code, syscall });
  if (path !== undefined) error.path = path;
  if (dest !== undefined) error.dest = dest;
  return error;
}

// Returns a call's result, or throws its error.
function checked(result, syscall, path, dest) {
  if (result < 0) throw systemError(result, syscall, path, dest);
  return result;
}

// Some of Node's functions pass an object for the error instead.
function fillContext(context, errno, syscall) {
  const [code, message] = describe(errno);
  Object.assign(context, { errno, code, message, syscall });
}

const unavailable = (feature) =>
  coded(Error, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", `${feature} is not available in the sandbox's Node.js`);

// A function or class that throws.
const missing = (feature) =>
  function refuse() {
    throw unavailable(feature);
  };

// A binding in which all that `present` lacks is missing, so that a module loads and fails only where it is used.
const partial = (area, present = {}) =>
  new Proxy(present, { get: (_, name) => (name in present ? present[name] : missing(`${area} (${String(name)})`)) });

module.exports = { uv, uvErrors, describe, coded, systemError, checked, fillContext, unavailable, missing, partial };
