// The `os` module.
"use strict";

const { calls } = engine;
const { process, bufferOf } = require("realm");
const { checked, fillContext, uv } = require("errors");
const { scratch, scratchText, toBytes } = require("text");

function system() {
  const fields = new Float64Array(7);
  checked(calls.sysinfo(fields), "sysinfo");
  const [uptime, total, free, ...loads] = fields;
  return { uptime, total, free, processors: loads.pop(), loads };
}

const names = () => scratchText(calls.uname(scratch)).split("\n");

function user(context) {
  const result = scratchText(calls.user(scratch));
  return typeof result === "string" ? result.split("\n") : fillContext(context, result, "uv_os_get_passwd");
}

function getUserInfo(options, context) {
  const encode = (text) => (options?.encoding === "buffer" ? bufferOf(toBytes(text)) : text);
  const [username, homedir, shell] = user(context)?.map(encode) ?? [];
  return username && { __proto__: null, uid: calls.geteuid(), gid: calls.getegid(), username, homedir, shell };
}

const LOOPBACK = [
  "lo",
  "127.0.0.1",
  "255.0.0.0",
  "IPv4",
  "00:00:00:00:00:00",
  true,
  -1,
  "lo",
  "::1",
  "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
  "IPv6",
  "00:00:00:00:00:00",
  true,
  0,
];

module.exports = {
  isBigEndian: false,
  getOSInformation: () => names().slice(0, 4),
  getHostname: () => names()[4],
  getUptime: () => system().uptime,
  getTotalMem: () => system().total,
  getFreeMem: () => system().free,
  getLoadAvg: (fields) => fields.set(system().loads),
  getAvailableParallelism: () => system().processors,
  getCPUs: () => Array(system().processors).fill(["wasm32", 0, 0, 0, 0, 0, 0]).flat(),
  getInterfaceAddresses: () => LOOPBACK,
  getHomeDirectory: (context) => process.env.HOME ?? user(context)?.[1],
  getUserInfo,
  // The sandbox's scheduler has no priorities.
  getPriority: (pid, context) => (calls.kill(pid, 0) ? fillContext(context, uv.ESRCH, "uv_os_getpriority") : 0),
  setPriority: (pid, priority, context) =>
    priority === 0 ? 0 : (fillContext(context, uv.ENOSYS, "uv_os_setpriority") ?? uv.ENOSYS),
};
