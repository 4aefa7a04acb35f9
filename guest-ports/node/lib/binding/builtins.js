// Node's built-in modules, with those that come from packages and those that we replace.
"use strict";

const realm = require("realm");
const { missing } = require("errors");

const fromPackage = (id) => () => require("packages")(id);

const replaced = {
  __proto__: null,
  // Packages load it to ask whether a debugger is attached.
  inspector: () => ({ url() {}, close() {}, open: missing("The inspector"), Session: missing("The inspector") }),
  "internal/deps/acorn/acorn/dist/acorn": fromPackage("acorn/dist/acorn"),
  "internal/deps/acorn/acorn-walk/dist/walk": fromPackage("acorn-walk/dist/walk"),
  "internal/deps/amaro/dist/index": () => require("typescript"),
  "internal/deps/cjs-module-lexer/lexer": fromPackage("cjs-module-lexer/lexer"),
  "internal/deps/cjs-module-lexer/dist/lexer": () => ({
    ...require("packages")("cjs-module-lexer/lexer"),
    initSync() {},
  }),
  "internal/deps/minimatch/index": fromPackage("minimatch/dist/commonjs/index"),
  "internal/deps/undici/undici": fromPackage("undici/index-fetch"),
  "internal/tls/wrap": () => require("tls"),
};

const builtinIds = [...require("builtin_ids"), ...Object.keys(replaced)];

module.exports = {
  builtinIds,
  config: JSON.stringify({
    target_defaults: { default_configuration: "Release" },
    variables: {
      host_arch: "wasm32",
      target_arch: "wasm32",
      napi_build_version: "0",
      node_module_version: Number(realm.process.versions.modules),
      node_use_amaro: true,
      node_shared: false,
    },
  }),
  // They are compiled, so they have no text.
  get natives() {
    return Object.fromEntries(builtinIds.map((id) => [id, ""]));
  },
  hasCachedBuiltins: () => true,
  compileFunction: (id) =>
    id in replaced
      ? (exports, require, module) => {
          module.exports = replaced[id]();
        }
      : realm.load(id),
  setInternalLoaders(internalBinding, builtin) {
    Object.assign(realm, { internalBinding, builtin });
  },
};
