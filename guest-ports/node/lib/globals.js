// What V8 gives every context and QuickJS does not. Each is loaded when it is first used.
"use strict";

const HIDDEN = { writable: true, configurable: true, enumerable: false };

function defineLazily(object, name, make) {
  const settle = (value) => {
    Reflect.defineProperty(object, name, { ...HIDDEN, value });
    return value;
  };
  Object.defineProperty(object, name, { configurable: true, get: () => settle(make()), set: settle });
}

function install(global) {
  defineLazily(global, "Intl", () => require("intl/index").Intl);
  defineLazily(global, "WebAssembly", () => require("packages")("polywasm/index").WebAssembly);
  for (const [type, name] of [
    ["String", "localeCompare"],
    ["Number", "toLocaleString"],
    ["BigInt", "toLocaleString"],
    ["Date", "toLocaleString"],
    ["Date", "toLocaleDateString"],
    ["Date", "toLocaleTimeString"],
  ]) {
    const { [name]: value } = {
      [name](...args) {
        return require("intl/index").methods[type][name](this, ...args);
      },
    };
    Object.defineProperty(global[type].prototype, name, { ...HIDDEN, value });
  }
  if (require("options").options["--expose-gc"]) global.gc = engine.collectGarbage;
  // QuickJS's own.
  for (const name of ["InternalError", "queueMicrotask"]) delete global[name];
  for (const name of ["fileName", "lineNumber", "columnNumber"]) delete global.Function.prototype[name];
  delete global.Error.prepareStackTrace;
}

module.exports = { install, defineLazily };
