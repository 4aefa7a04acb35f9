// Runs a child to its end, with no event loop.
"use strict";

const {
  calls,
  constants: {
    signals: { SIGTERM, SIGKILL },
  },
} = engine;
const { bufferOf } = require("realm");
const { uv } = require("errors");
const { now, POLLIN, POLLOUT } = require("loop");
const { spawn, reap } = require("spawn");
const { bytesOf, concatenate } = require("text");

// How often a child that has closed its pipes is checked, if it has a timeout.
const CHECK_INTERVAL = 5;

const received = new Uint8Array(65536);
const passedFd = new Int32Array(1);

// Writes some of a pipe's input, and ends it once all is written.
function feed(pipe) {
  const count = pipe.input.length && calls.send(pipe.fd, pipe.input, 0, pipe.input.length, -1);
  if (count === uv.EAGAIN) return 0;
  pipe.input = count < 0 || count === pipe.input.length ? undefined : pipe.input.subarray(count);
  if (!pipe.input) calls.shutdown(pipe.fd);
  return Math.min(count, 0);
}

// Reads some of a pipe's output, and returns how much.
function drain(pipe) {
  const count = calls.receive(pipe.fd, received, passedFd);
  if (count > 0) pipe.output.push(received.slice(0, count));
  else if (count !== uv.EAGAIN) pipe.isReading = false;
  return Math.max(count, 0);
}

// Moves bytes until the child has closed its pipes. Returns the error for which it is to be killed, if any.
function exchange(pipes, deadline, maxBuffer, result) {
  let total = 0;
  for (let open; (open = pipes.filter((pipe) => pipe.input || pipe.isReading)).length > 0;) {
    if (now() >= deadline) return uv.ETIMEDOUT;
    const entries = Int32Array.from(
      open.flatMap((pipe) => [pipe.fd, (pipe.input ? POLLOUT : 0) | (pipe.isReading ? POLLIN : 0)]),
    );
    calls.poll(entries, open.length, deadline === Infinity ? -1 : Math.min(Math.max(deadline - now(), 0), 2 ** 31 - 1));
    for (const pipe of open) {
      const error = pipe.input && feed(pipe);
      if (error) result.error = error;
      if (pipe.isReading) total += drain(pipe);
    }
    if (total > maxBuffer) return uv.ENOBUFS;
  }
  return 0;
}

function spawnSync(options) {
  const { stdio, timeout, maxBuffer, killSignal } = options;
  const { pid, pipes: fds } = spawn(options);
  const pipes = fds.map((fd, i) => ({
    fd,
    isReading: stdio[i].writable,
    output: [],
    input: stdio[i].readable ? bytesOf(stdio[i].input ?? 0) : undefined,
  }));
  const result = {};
  const deadline = timeout > 0 ? now() + timeout : Infinity;
  let error = Math.min(pid, 0) || exchange(pipes, deadline, maxBuffer > 0 ? maxBuffer : Infinity, result);
  let ending;
  while (!error && !(ending = reap(pid, deadline === Infinity))) {
    if (now() >= deadline) error = uv.ETIMEDOUT;
    else calls.poll(undefined, 0, CHECK_INTERVAL);
  }
  if (error && pid > 0 && calls.kill(pid, killSignal ?? SIGTERM) === uv.EINVAL) calls.kill(pid, SIGKILL);
  fds.forEach((fd) => calls.close(fd));
  if (error) result.error = error;
  if (pid < 0) return { ...result, status: null, signal: null, output: null, pid: 0 };

  const [code, signal = null] = ending ?? reap(pid, true);
  const output = stdio.map(({ writable }, i) => (pipes[i] && writable ? bufferOf(concatenate(pipes[i].output)) : null));
  return { ...result, status: signal ? null : code, signal, output, pid };
}

module.exports = { spawn: spawnSync };
