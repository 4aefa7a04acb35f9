// Loads the packages from npm that are compiled in with Node's library.
"use strict";

const realm = require("realm");

const MAINS = {
  __proto__: null,
  "balanced-match": "balanced-match/index",
  "brace-expansion": "brace-expansion/index",
  "punycode/": "punycode/punycode",
  tr46: "tr46/index",
};

const modules = { __proto__: null };
let ids;

function resolve(request, parent) {
  if (!request.startsWith(".")) return MAINS[request];
  // polywasm has no SIMD, and does not say so until the code runs.
  request = request.replace("llhttp_simd", "llhttp");
  const id = realm
    .builtin("path")
    .join(parent, "..", request)
    .replace(/\.js(on)?$|\/$/, "");
  ids ??= new Set(require("package_ids"));
  return ids.has(id) ? id : `${id}/index`;
}

// Takes a file's path in the sources, without its extension.
function load(id) {
  if (!modules[id]) {
    const loaded = (modules[id] = { exports: {} });
    const requireFrom = (request) => {
      const found = resolve(request, id);
      return found ? load(found) : realm.builtin(request.replace(/^node:/, ""));
    };
    engine
      .load(`packages/${id}`)
      .call(loaded.exports, loaded.exports, requireFrom, loaded, realm.process, `node:${id}`);
  }
  return modules[id].exports;
}

module.exports = load;
