// A child process.
"use strict";

const {
  calls,
  constants: {
    signals: { SIGCHLD },
  },
} = engine;
const { uv } = require("errors");
const { Handle, isActive, release } = require("loop");
const { listen, forget } = require("signals");
const { spawn, reap } = require("spawn");

class Process extends Handle {
  #isRunning = false;

  #check = () => {
    const [code, signal = ""] = (this.#isRunning && reap(this.pid, false)) || [];
    if (code === undefined) return;
    this.#isRunning = false;
    Handle.emit(this, "onexit", code, signal);
  };

  constructor() {
    super("PROCESSWRAP");
  }

  spawn(options) {
    const error = listen(SIGCHLD, this.#check);
    if (error) return error;
    const { pid, pipes } = spawn(options);
    pipes.forEach((fd, i) => options.stdio[i].handle.open(fd));
    if (pid < 0) return pid;
    this.pid = pid;
    this.#isRunning = true;
    return 0;
  }

  kill(signal) {
    return this.#isRunning ? calls.kill(this.pid, signal) : uv.ESRCH;
  }
  [isActive]() {
    return this.#isRunning;
  }
  [release]() {
    forget(SIGCHLD, this.#check);
  }
}

module.exports = { Process };
