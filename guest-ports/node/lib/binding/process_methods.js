// The methods of `process`.
"use strict";

const { calls } = engine;
const { process, print } = require("realm");
const { checked, coded, missing } = require("errors");
const loop = require("loop");
const { symbols } = require("symbols");
const { scratch, scratchText } = require("text");

const EXECUTABLE = "/usr/bin/node";

const hrtimeBuffer = new Uint32Array(4);
const hrtimeAsBigInt = new BigUint64Array(hrtimeBuffer.buffer);

function usage() {
  const fields = new Float64Array(3);
  checked(calls.usage(fields), "uv_getrusage");
  return fields;
}

// The heap never shrinks, so its peak is its size.
const rss = () => Math.max(usage()[2] * 1024, engine.heapSize());

function patchProcessObject() {
  const { options, args, execArgs } = require("options");
  Object.assign(process, {
    title: options["--title"] || args[0],
    argv: [...args],
    execArgv: [...execArgs],
    execPath: EXECUTABLE,
    debugPort: 9229,
  });
  Object.defineProperties(process, {
    pid: { value: calls.getpid(), enumerable: true, configurable: true },
    ppid: { get: () => calls.getppid(), set() {}, enumerable: true, configurable: true },
  });
}

function cwd() {
  return scratchText(checked(calls.getcwd(scratch), "uv_cwd"));
}

function umask(mask) {
  const old = calls.umask(mask ?? 0);
  if (mask === undefined) calls.umask(old);
  return old;
}

function loadEnvFile(path = ".env") {
  const { parse, adopt } = require("environment");
  adopt(parse(checked(require("files").readText(`${path}`), "open", `${path}`)));
}

const activeHandles = () => [...loop.handles].filter((handle) => handle.hasRef());

const RESOURCE_NAMES = {
  TCPWRAP: "TCPSocketWrap",
  TCPSERVERWRAP: "TCPServerWrap",
  PIPEWRAP: "PipeWrap",
  TTYWRAP: "TTYWrap",
  PROCESSWRAP: "ProcessWrap",
  UDPWRAP: "UDPWrap",
};

const getActiveResourcesInfo = () => [
  ...[...loop.requests, ...activeHandles()].map(
    (each) => RESOURCE_NAMES[each.getProviderType()] ?? each.constructor.name,
  ),
  ...Array(loop.timers.counts[0]).fill("Timeout"),
  ...Array(loop.immediates.info[loop.REFERENCED]).fill("Immediate"),
];

// Returns 1 for a name, which the library reports as unknown.
const idSetter = (name) => (id) => {
  if (typeof id !== "number") return 1;
  const result = calls[name](id);
  if (result === 0) return 0;
  const [code, text] = require("errors").describe(result);
  throw Object.assign(new Error(`${code}, ${text[0].toUpperCase()}${text.slice(1)}`), {
    errno: -result,
    code,
    syscall: name,
  });
};

const credentials = {
  implementsPosixCredentials: true,
  safeGetenv: (name) => process.env[name],
  getTempDir: () => (process.env.TMPDIR || process.env.TMP || process.env.TEMP)?.replace(/(?<=.)\/$/, ""),
  getuid: () => calls.getuid(),
  geteuid: () => calls.geteuid(),
  getgid: () => calls.getgid(),
  getegid: () => calls.getegid(),
  getgroups() {
    const groups = new Uint32Array(64);
    return [...new Set([...groups.subarray(0, checked(calls.getgroups(groups), "getgroups")), calls.getegid()])];
  },
  setuid: idSetter("setuid"),
  seteuid: idSetter("seteuid"),
  setgid: idSetter("setgid"),
  setegid: idSetter("setegid"),
  setgroups: missing("process.setgroups"),
  initgroups: missing("process.initgroups"),
};

const block = (strings) => strings.map((string) => `${string}\0`).join("");

module.exports = {
  credentials,
  block,
  hrtimeBuffer,
  hrtime() {
    const time = calls.nanoseconds();
    hrtimeBuffer.set([0, time / 1e9, time % 1e9]);
  },
  hrtimeBigInt() {
    hrtimeAsBigInt[0] = BigInt(calls.nanoseconds());
  },
  uptime: () => (calls.nanoseconds() - loop.startedAt) / 1e9,
  patchProcessObject,
  cwd,
  chdir: (path) => {
    checked(calls.chdir(path), "chdir", scratchText(Math.max(calls.getcwd(scratch), 0)), path);
  },
  umask,
  loadEnvFile,
  reallyExit: (code) => require("fatal").exit(code),
  abort: () => {
    calls.abort();
  },
  execve: (path, args, env) => checked(calls.execve(path, block(args), block(env)), "execve", path),
  _kill: (pid, signal) => calls.kill(Number(pid), signal),
  _rawDebug: (text) => {
    print(2, `${text}\n`);
  },
  cpuUsage: (fields) => fields.set(usage().subarray(0, 2)),
  threadCpuUsage: (fields) => fields.set(usage().subarray(0, 2)),
  resourceUsage: (fields) => fields.set(usage()),
  memoryUsage: (fields) => fields.set([rss(), rss(), engine.heapSize(), 0, 0]),
  rss,
  constrainedMemory: () => require("binding/os").getTotalMem(),
  availableMemory: () => require("binding/os").getFreeMem(),
  _getActiveRequests: () => [...loop.requests],
  _getActiveHandles: () => activeHandles().map((handle) => handle[symbols.owner_symbol] ?? handle),
  getActiveResourcesInfo,
  dlopen(module, path) {
    throw coded(Error, "ERR_DLOPEN_FAILED", `${path}: native addons cannot be loaded in the sandbox`);
  },
  setEmitWarningSync() {},
  _debugProcess: missing("The inspector"),
  _debugEnd() {},
};
