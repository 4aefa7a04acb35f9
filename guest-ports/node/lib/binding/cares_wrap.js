// `dns.lookup`. No query leaves the sandbox, so `dns.resolve` and its kin find no server.
"use strict";

const {
  calls,
  constants: { system: S },
} = engine;
const { STORAGE_SIZE, packAny, unpack, hostBytes } = require("address");
const { requestClass } = require("callbacks");
const { uv } = require("errors");
const { complete } = require("loop");
const { scratch, toText } = require("text");

const [DNS_ORDER_VERBATIM, DNS_ORDER_IPV4_FIRST, DNS_ORDER_IPV6_FIRST] = [0, 1, 2];
const MOST_ADDRESSES = 8;

const errorOf = (code) =>
  code === S.EAI_MEMORY ? uv.EAI_MEMORY : code === S.EAI_NODATA ? uv.EAI_NODATA : uv.EAI_NONAME;

function getaddrinfo(request, name, version, hints, order) {
  const found = new Uint8Array(MOST_ADDRESSES * STORAGE_SIZE);
  const family = { 4: S.AF_INET, 6: S.AF_INET6 }[version] ?? 0;
  const count = calls.getaddrinfo(
    require("binding/encoding_binding").toASCII(name),
    family,
    hints & ~S.AI_ADDRCONFIG,
    found,
  );
  const hosts = Array.from({ length: count }, (_, i) => unpack(found.subarray(i * STORAGE_SIZE)).address);
  const direction = { [DNS_ORDER_IPV4_FIRST]: 1, [DNS_ORDER_IPV6_FIRST]: -1 }[order] ?? 0;
  hosts.sort((one, other) => direction * (one.includes(":") - other.includes(":")));
  complete(request, count > 0 ? 0 : errorOf(count), count > 0 ? hosts : null);
  return 0;
}

// The host's name and the service's, or an error.
function namesOf(host, port) {
  const rooms = [scratch.subarray(0, 256), scratch.subarray(256, 512)];
  const error = calls.getnameinfo(packAny(host, port), ...rooms);
  return error ? errorOf(error) : rooms.map((room) => toText(room, 0, room.indexOf(0)));
}

function getnameinfo(request, host, port) {
  const names = namesOf(host, port);
  complete(request, ...(Array.isArray(names) ? [0, ...names] : [names, null, null]));
  return 0;
}

// patches/node/refusals.patch adds this to the messages of errors.
function explainRefusal(syscall, code, host, port) {
  if (syscall === "getaddrinfo" && code === "ENOTFOUND") return `; --allow-net ${host} would allow it`;
  if (syscall !== "connect" || code !== "ENETUNREACH" || !packAny(host, port)) return "";
  const name = namesOf(host, port)[0] ?? (host.includes(":") ? `[${host}]` : host);
  return `; --allow-net ${name}:${port} would allow it`;
}

class ChannelWrap {
  #servers = [];

  getServers() {
    return this.#servers;
  }
  setLocalAddress() {}
  cancel() {}

  setServers(servers) {
    this.#servers = servers.map(([, host, port]) => [host, port]);
    return 0;
  }
}

for (const kind of ["A", "Aaaa", "Any", "Caa", "Cname", "Mx", "Naptr", "Ns", "Ptr", "Soa", "Srv", "Tlsa", "Txt"]) {
  ChannelWrap.prototype[`query${kind}`] = (request) => complete(request, "ECONNREFUSED") ?? 0;
}
ChannelWrap.prototype.getHostByAddr = ChannelWrap.prototype.queryPtr;

module.exports = {
  DNS_ORDER_VERBATIM,
  DNS_ORDER_IPV4_FIRST,
  DNS_ORDER_IPV6_FIRST,
  AI_ADDRCONFIG: S.AI_ADDRCONFIG,
  AI_ALL: S.AI_ALL,
  AI_V4MAPPED: S.AI_V4MAPPED,
  GetAddrInfoReqWrap: requestClass("GetAddrInfoReqWrap", "GETADDRINFOREQWRAP"),
  GetNameInfoReqWrap: requestClass("GetNameInfoReqWrap", "GETNAMEINFOREQWRAP"),
  QueryReqWrap: requestClass("QueryReqWrap", "QUERYWRAP"),
  ChannelWrap,
  getaddrinfo,
  getnameinfo,
  explainRefusal,
  canonicalizeIP: (host) => packAny(host) && unpack(packAny(host)).address,
  convertIpv6StringToBuffer: (host) => require("realm").bufferOf(hostBytes(packAny(host))),
};
