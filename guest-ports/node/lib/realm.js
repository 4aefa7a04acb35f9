// What is shared with Node's library: the process object, and the way to its modules.
"use strict";

const { calls, constants } = engine;
const { privateSymbols } = require("symbols");
const { toBytes } = require("text");

const VERSION = "22.22.2";

// `util.inspect` shows its constructor's name.
const process = new (function process() {})();
const readOnly = (value) => ({ value, enumerable: true, configurable: true });
Object.defineProperties(process, {
  version: readOnly(`v${VERSION}`),
  // But for QuickJS these are what we stand in for. The library and packages read them to learn what they may use.
  versions: readOnly({
    node: VERSION,
    amaro: "1.1.8",
    modules: "127",
    openssl: "3.5.0",
    quickjs: engine.version,
    uv: "1.51.0",
    v8: "12.4.254.21",
  }),
  arch: readOnly("wasm32"),
  platform: readOnly("linux"),
  release: readOnly({ name: "node", lts: "Jod" }),
});
process.env = require("environment").env;
process[privateSymbols.exit_info_private_symbol] = new Int32Array(3);

const realm = {
  process,
  primordials: { __proto__: null },
  perContext: { __proto__: null },

  // Node's bootstrap sets these two.
  builtin: undefined,
  internalBinding: undefined,

  // The function that is one of Node's files.
  load: (id) => engine.load(`lib/${id}`),

  // Runs one of Node's files that is not a module.
  run: (id) => realm.load(id)(undefined, realm.builtin, undefined, process, realm.internalBinding, realm.primordials),

  // A Buffer on the same memory as a view.
  bufferOf: (view) => new (realm.builtin("internal/buffer").FastBuffer)(view.buffer, view.byteOffset, view.byteLength),

  // Waits until it has written all the bytes. Returns zero or an error.
  writeAll(fd, bytes) {
    for (let done = 0; done < bytes.byteLength;) {
      const result = calls.write(fd, bytes, done, bytes.byteLength - done);
      if (result === -constants.errno.EAGAIN) calls.poll(Int32Array.of(fd, constants.system.POLLOUT), 1, -1);
      else if (result < 0) return result;
      else done += result;
    }
    return 0;
  },

  print: (fd, text) => realm.writeAll(fd, toBytes(text)),
};

module.exports = realm;
