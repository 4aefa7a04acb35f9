// Starts a child, as libuv does.
"use strict";

const {
  calls,
  constants: {
    fs: { O_RDWR, S_IFREG, X_OK },
    signals,
  },
} = engine;
const { uv } = require("errors");
const { typeOf } = require("files");
const { block } = require("binding/process_methods");
const { env } = require("environment");

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";
const STANDARD_STREAMS = 3;

// The program's path, as the child will see it, or an error.
function locate(file, variables, directory) {
  if (file.includes("/")) return file;
  const path = variables.findLast((pair) => pair.startsWith("PATH="))?.slice("PATH=".length) ?? DEFAULT_PATH;
  let error = uv.ENOENT;
  for (const candidate of path.split(":").map((folder) => `${folder || "."}/${file}`)) {
    const fromHere = candidate.startsWith("/") || !directory ? candidate : `${directory}/${candidate}`;
    if (typeOf(fromHere) !== S_IFREG) continue;
    if (calls.access(fromHere, X_OK) === 0) return candidate;
    error = uv.EACCES;
  }
  return error;
}

// Returns the `pid`, which may be an error, and for each of the child's descriptors that is a pipe, our end of it.
function spawn({ file, args = [file], cwd, envPairs, stdio, detached, uid, gid }) {
  const [theirs, pipes, opened] = [[], [], []];
  const pair = new Int32Array(2);
  let result = (uid ?? calls.getuid()) === calls.getuid() && (gid ?? calls.getgid()) === calls.getgid() ? 0 : uv.EPERM;
  stdio.forEach(({ type, fd, handle }, i) => {
    if (type === "pipe" || type === "overlapped") {
      const error = calls.socketpair(pair);
      if (error) result = error;
      else opened.push(([pipes[i], theirs[i]] = pair)[1]);
    } else if (type === "ignore") {
      theirs[i] = i < STANDARD_STREAMS ? calls.open("/dev/null", O_RDWR) : -1;
      if (theirs[i] >= 0) opened.push(theirs[i]);
    } else {
      theirs[i] = type === "wrap" ? handle.fd : fd;
    }
  });

  const variables = envPairs ?? Object.entries(env).map((entry) => entry.join("="));
  const run = (path, words) =>
    calls.spawn(path, block(words), block(variables), cwd ?? "", Int32Array.from(theirs), Boolean(detached));
  const path = result || locate(file, variables, cwd);
  result = typeof path === "string" ? run(path, args) : path;
  if (result === uv.ENOEXEC) result = run("/bin/sh", ["sh", path, ...args.slice(1)]);
  for (const fd of opened) calls.close(fd);
  return { pid: result, pipes };
}

const ending = new Int32Array(2);

// A child's exit code and the name of its signal, or undefined while it runs.
function reap(pid, waits) {
  if (calls.reap(pid, waits, ending) === 0) return undefined;
  return [ending[0], Object.keys(signals).find((name) => signals[name] === ending[1])];
}

module.exports = { spawn, reap };
