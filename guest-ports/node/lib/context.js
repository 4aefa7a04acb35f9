// A context of `vm`. Its global object is a proxy, which shows the properties of the user's object over its own.
"use strict";

const { symbols, privateSymbols } = require("symbols");
const { get, set, has, ownKeys, defineProperty, deleteProperty, getOwnPropertyDescriptor } = Reflect;

function mirror(sandbox, global) {
  // A proxy may call a property fixed only if its target has the same.
  const copyIfFixed = (key, descriptor) => descriptor.configurable || defineProperty(global, key, descriptor);

  const proxy = new Proxy(global, {
    get(_, key) {
      const isGiven = key in sandbox && (!(key in Object.prototype) || Object.hasOwn(sandbox, key));
      const value = isGiven ? sandbox[key] : get(global, key, proxy);
      return value === sandbox ? proxy : value;
    },
    set(_, key, value, receiver) {
      if (receiver !== proxy) return set(global, key, value, receiver);
      const own = getOwnPropertyDescriptor(global, key);
      if (own?.writable === false || !set(sandbox, key, value)) return false;
      if (own?.writable) global[key] = value;
      return true;
    },
    has: (_, key) => has(sandbox, key) || has(global, key),
    ownKeys: () => [...new Set([...ownKeys(sandbox), ...ownKeys(global)])],
    getOwnPropertyDescriptor(_, key) {
      const given = getOwnPropertyDescriptor(sandbox, key);
      const own = getOwnPropertyDescriptor(global, key);
      if (!given) return own;
      if (own?.configurable === false) return own.writable && "value" in given ? { ...own, value: given.value } : own;
      return copyIfFixed(key, given) ? given : own;
    },
    defineProperty(_, key, descriptor) {
      const own = getOwnPropertyDescriptor(global, key);
      if (own?.configurable === false && !defineProperty(global, key, descriptor)) return false;
      if (own?.configurable && !Object.hasOwn(sandbox, key)) defineProperty(sandbox, key, own);
      // A declared function cannot be deleted within the context, but it can be from outside.
      const isDeclaration = descriptor.configurable === false && descriptor.writable && descriptor.enumerable;
      if (!defineProperty(sandbox, key, isDeclaration ? { ...descriptor, configurable: true } : descriptor)) {
        return isDeclaration && set(sandbox, key, descriptor.value) && copyIfFixed(key, descriptor);
      }
      return (
        descriptor.configurable !== false ||
        copyIfFixed(key, { ...getOwnPropertyDescriptor(sandbox, key), configurable: false })
      );
    },
    deleteProperty: (_, key) => deleteProperty(global, key) && deleteProperty(sandbox, key),
    preventExtensions: () => false,
  });
  return proxy;
}

// V8's own console, which only an inspector would hear.
const CONSOLE =
  "assert clear count countReset debug dir dirxml error group groupCollapsed groupEnd info log table time timeEnd timeLog trace warn";

function makeContext(object, name, origin, allowsEval, allowsWasm, runsMicrotasks, importer) {
  const [handle, global] = engine.newContext();
  require("globals").install(global);
  const console = Object.fromEntries(CONSOLE.split(" ").map((method) => [method, () => {}]));
  defineProperty(global, "console", { value: console, writable: true, configurable: true });
  if (!allowsEval) engine.forbidEval(handle);
  if (!allowsWasm) delete global.WebAssembly;

  const sandbox = object === symbols.vm_context_no_contextify ? global : object;
  const prototype = global.Object.prototype;
  if (sandbox !== global) {
    global.globalThis = mirror(sandbox, global);
    require("binding/util").disguised.add(global.globalThis);
    engine.setGlobal(handle, global.globalThis);
  }
  // The map must not keep the context alive, and its values would.
  require("stack").globals.set(prototype, new WeakRef(global.globalThis));
  engine.setPrivate(sandbox, privateSymbols.contextify_context_private_symbol, { handle, runsMicrotasks });
  engine.setPrivate(sandbox, privateSymbols.host_defined_option_symbol, importer);
  return sandbox;
}

module.exports = { makeContext };
