// What `util` and the library's helpers need of the engine.
"use strict";

const {
  calls,
  types,
  constants: {
    fs: { S_IFREG, S_IFCHR, S_IFIFO, S_IFSOCK },
    system,
  },
} = engine;
const realm = require("realm");
const { constructorName, currentCallSites } = require("stack");

const ONLY_ENUMERABLE = 2;
const SKIP_SYMBOLS = 16;

// In the order of the library's `handleTypes`.
const [TCP, TTY, UDP, FILE, PIPE, UNKNOWN] = [0, 1, 2, 3, 4, 5];

// Proxies of ours that stand for objects with interceptors.
const disguised = new WeakSet([realm.process.env]);

function guessHandleType(fd) {
  if (calls.isatty(fd)) return TTY;
  const type = require("files").typeOfDescriptor(fd);
  if (type === S_IFREG || type === S_IFCHR) return FILE;
  if (type !== S_IFSOCK) return type === S_IFIFO ? PIPE : UNKNOWN;
  const isStream = calls.getsockopt(fd, system.SOL_SOCKET, system.SO_TYPE) === system.SOCK_STREAM;
  if (require("address").familyOf(fd) === system.AF_UNIX) return isStream ? PIPE : UNKNOWN;
  return isStream ? TCP : UDP;
}

// Defines properties that load a built-in module when one is first read.
function defineLazyProperties(target, id, keys, enumerable = true) {
  for (const key of keys) {
    const settle = (value) => {
      Reflect.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
      return value;
    };
    Object.defineProperty(target, key, {
      enumerable,
      configurable: true,
      get: () => settle(realm.builtin(id)[key]),
      set: settle,
    });
  }
}

function getOwnNonIndexProperties(object, filter) {
  let keys = engine.namedKeys(object, filter & ONLY_ENUMERABLE);
  if (types.isProxy(object)) {
    const isWanted = (key) => !(filter & ONLY_ENUMERABLE) || Reflect.getOwnPropertyDescriptor(object, key)?.enumerable;
    keys = Reflect.ownKeys(object).filter(
      (key) => (typeof key === "symbol" || !/^(0|[1-9]\d*)$/.test(key)) && isWanted(key),
    );
  }
  return filter & SKIP_SYMBOLS ? keys.filter((key) => typeof key === "string") : keys;
}

module.exports = {
  disguised,
  privateSymbols: require("symbols").privateSymbols,
  constants: {
    kPending: 0,
    kFulfilled: 1,
    kRejected: 2,
    kExiting: 0,
    kExitCode: 1,
    kHasExitCode: 2,
    ALL_PROPERTIES: 0,
    ONLY_ENUMERABLE,
    SKIP_SYMBOLS,
    kDisallowCloneAndTransfer: 0,
    kTransferable: 1,
    kCloneable: 2,
  },
  shouldAbortOnUncaughtToggle: [1],
  guessHandleType,
  defineLazyProperties,
  getOwnNonIndexProperties,
  getConstructorName: constructorName,
  parseEnv: (text) => require("environment").parse(text),
  sleep: (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds),
  isArrayBufferDetached: (buffer) => types.isArrayBuffer(buffer) && buffer.detached,
  arrayBufferViewHasBuffer: () => true,

  getPromiseDetails(value) {
    const details = types.isPromise(value) ? engine.promiseState(value) : undefined;
    return details?.[0] === 0 ? [0] : details;
  },

  getProxyDetails(value, wantsHandler = true) {
    const parts = engine.proxyParts(value);
    if (!parts || disguised.has(value)) return undefined;
    return wantsHandler ? parts : parts[0];
  },

  previewEntries(value, ...wantsKind) {
    const entries = engine.entriesOf(value);
    return wantsKind.length > 0 ? entries : entries?.[0];
  },

  // The first call site is the library's own.
  getCallSites: (count) =>
    currentCallSites(count + 1)
      .slice(1)
      .map((site) => ({
        __proto__: null,
        functionName: site.getFunctionName() ?? "",
        scriptId: "0",
        scriptName: site.getFileName() ?? "",
        lineNumber: site.getLineNumber(),
        columnNumber: site.getColumnNumber(),
        column: site.getColumnNumber(),
      })),

  getCallerLocation() {
    const [, site] = currentCallSites(2);
    return site && [site.getLineNumber(), site.getColumnNumber(), site.getFileName()];
  },

  isInsideNodeModules(limit, otherwise = false) {
    const file = currentCallSites(limit ?? 100)
      .map((site) => site.getFileName())
      .find((name) => name && !name.startsWith("node:"));
    return file?.includes("/node_modules/") ?? otherwise;
  },
};
