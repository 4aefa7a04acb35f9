// `process.env`, and files of variables. Children are given their environment outright, so the C library's is left alone.
"use strict";

const variables = {};
for (const entry of engine.environment) {
  const split = entry.indexOf("=");
  if (split > 0) variables[entry.slice(0, split)] = entry.slice(split + 1);
}

function assign(name, value) {
  const [key, text] = [`${name}`, `${value}`].map((each) => each.split("\0", 1)[0]);
  if (key && !key.includes("=")) variables[key] = text;
  if (key === "TZ") engine.calls.setTimeZone(text);
  return true;
}

const env = new Proxy(variables, {
  set: (_, name, value) => assign(name, value),
  defineProperty(_, name, descriptor) {
    const isAccessor = descriptor.get || descriptor.set;
    if (descriptor.writable && descriptor.enumerable && descriptor.configurable) return assign(name, descriptor.value);
    throw require("errors").coded(
      TypeError,
      "ERR_INVALID_OBJECT_DEFINE_PROPERTY",
      isAccessor
        ? "'process.env' does not accept an accessor(getter/setter) descriptor"
        : "'process.env' only accepts a configurable, writable, and enumerable data descriptor",
    );
  },
  deleteProperty(_, name) {
    if (name === "TZ") engine.calls.setTimeZone();
    return delete variables[name];
  },
  preventExtensions: () => false,
});

// The variables in the text of a `.env` file.
function parse(text) {
  const found = {};
  const line = /^[ \t]*(?:export[ \t]+)?([^#=\s][^=\n]*?)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^#\n]*)).*/gm;
  for (const [, name, double, single, back, bare] of text.replace(/^\uFEFF|\r/g, "").matchAll(line)) {
    found[name] = double?.replaceAll("\\n", "\n") ?? single ?? back ?? bare.trim();
  }
  return found;
}

// Sets those of some variables that are not set already.
function adopt(found) {
  for (const [name, value] of Object.entries(found)) {
    if (!Object.hasOwn(variables, name)) assign(name, value);
  }
}

module.exports = { env, parse, adopt };
