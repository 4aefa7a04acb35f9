// What `node --help` prints.
"use strict";

const { defaults, aliases } = require("options");

const lines = Object.keys(defaults)
  .sort()
  .map((name) => {
    const short = Object.keys(aliases).find((alias) => aliases[alias] === name);
    const spelled = { true: name.replace("--", "--no-"), false: name }[defaults[name]] ?? `${name}=...`;
    return `  ${short ? `${short}, ` : ""}${spelled}\n`;
  });

module.exports = `Usage: node [options] [ script.js | -e CODE | - ] [arguments]

This is Node.js's library on the QuickJS engine. It has no JIT, native addons, worker threads or inspector.

Options, which https://nodejs.org/docs/latest-v22.x/api/cli.html describes:
${lines.join("")}`;
