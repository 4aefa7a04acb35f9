// The first code to run: a loader for the other files here. Each is the body of a function of (engine, require, module).
"use strict";

const modules = { __proto__: null };

function load(name) {
  if (!modules[name]) engine.load(`native/${name}`)(engine, load, (modules[name] = { exports: {} }));
  return modules[name].exports;
}

load("main");
