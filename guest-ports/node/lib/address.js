// Between addresses as text and Linux's `struct sockaddr`.
"use strict";

const {
  calls,
  constants: {
    system: { AF_INET, AF_INET6, AF_UNIX },
  },
} = engine;
const { scratch, scratchText, toBytes } = require("text");

// The size of a `struct sockaddr_storage`, and the room for a path in a `struct sockaddr_un`.
const [STORAGE_SIZE, PATH_ROOM] = [128, 108];

// For each family: the size of its structure, where the host is in it, and how long that is.
const LAYOUTS = { [AF_INET]: [16, 4, 4], [AF_INET6]: [28, 8, 16] };

// Undefined if the host is no address of that family.
function pack(family, host, port = 0) {
  const [size, offset] = LAYOUTS[family];
  const address = new Uint8Array(size);
  address.set([family, 0, port >> 8, port]);
  return calls.parseAddress(family, host.split("%", 1)[0], address, offset) === 1 ? address : undefined;
}

const packAny = (host, port) => pack(AF_INET, host, port) ?? pack(AF_INET6, host, port);

// A name that starts with a null is abstract, and has no null after it.
function packPath(path) {
  const name = toBytes(path);
  return name.length > PATH_ROOM ? undefined : Uint8Array.of(AF_UNIX, 0, ...name);
}

function unpack(address) {
  const [family] = address;
  if (!LAYOUTS[family]) return { address: "" };
  const host = scratchText(calls.formatAddress(family, address, LAYOUTS[family][1], scratch));
  return { address: host, family: family === AF_INET ? "IPv4" : "IPv6", port: (address[2] << 8) | address[3] };
}

function hostBytes(address) {
  const [, offset, length] = LAYOUTS[address[0]];
  return address.subarray(offset, offset + length);
}

// Calls `getsockname` or `getpeername`, and fills an object.
function describe(name, fd, result) {
  const address = new Uint8Array(STORAGE_SIZE);
  const error = calls[name](fd, address);
  if (!error) Object.assign(result, unpack(address));
  return error;
}

function familyOf(fd) {
  const address = new Uint8Array(STORAGE_SIZE);
  return calls.getsockname(fd, address) || address[0];
}

const setOption = (fd, level, name, ...values) => calls.setsockopt(fd, level, name, Int32Array.from(values));

module.exports = { STORAGE_SIZE, pack, packAny, packPath, unpack, hostBytes, describe, familyOf, setOption };
