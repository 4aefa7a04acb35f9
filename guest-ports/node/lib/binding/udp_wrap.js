// UDP sockets. A send never waits, since every peer is in the sandbox.
"use strict";

const {
  calls,
  constants: { system: S },
} = engine;
const { bufferOf } = require("realm");
const { STORAGE_SIZE, pack, unpack, describe, setOption } = require("address");
const { requestClass } = require("callbacks");
const { uv, fillContext } = require("errors");
const { Handle, Watcher, POLLIN, isActive, release } = require("loop");
const { concatenate } = require("text");

const constants = { UV_UDP_IPV6ONLY: 1, UV_UDP_REUSEADDR: 4, UV_UDP_REUSEPORT: 64 };

const received = new Uint8Array(65536);

class UDP extends Handle {
  #watcher;

  constructor() {
    super("UDPWRAP");
  }

  get fd() {
    return this.#watcher?.fd ?? uv.EBADF;
  }

  open(fd) {
    if (fd >= 0) this.#watcher = new Watcher(fd, () => this.#receive());
    return Math.min(fd, 0);
  }

  // Calls a function with the address, once there is a socket.
  #withAddress(family, host, port, use) {
    const address = pack(family, host, port);
    if (!address) return uv.EINVAL;
    return (this.#watcher ? 0 : this.open(calls.socket(family, S.SOCK_DGRAM))) || use(address);
  }

  #bind(family, host, port, flags) {
    return this.#withAddress(family, host, port, (address) => {
      if (flags & constants.UV_UDP_REUSEADDR) setOption(this.fd, S.SOL_SOCKET, S.SO_REUSEADDR, 1);
      if (flags & constants.UV_UDP_REUSEPORT) setOption(this.fd, S.SOL_SOCKET, S.SO_REUSEPORT, 1);
      if (flags & constants.UV_UDP_IPV6ONLY) setOption(this.fd, S.IPPROTO_IPV6, S.IPV6_V6ONLY, 1);
      return calls.bind(this.fd, address);
    });
  }

  // The library takes a result above zero for one more than the size of a message that has been sent.
  #send(family, chunks, port, host) {
    const send = (address) => calls.sendto(this.fd, concatenate(chunks), address);
    const result = host === undefined ? send() : this.#withAddress(family, host, port, send);
    return result < 0 ? result : result + 1;
  }

  #receive() {
    const sender = new Uint8Array(STORAGE_SIZE);
    const count = calls.recvfrom(this.fd, received, sender);
    if (count >= 0) Handle.emit(this, "onmessage", count, this, bufferOf(received.slice(0, count)), unpack(sender));
    else if (count !== uv.EAGAIN) Handle.emit(this, "onmessage", count, this);
  }

  bind(...args) {
    return this.#bind(S.AF_INET, ...args);
  }
  bind6(...args) {
    return this.#bind(S.AF_INET6, ...args);
  }
  connect(host, port) {
    return this.#withAddress(S.AF_INET, host, port, (address) => calls.connect(this.fd, address));
  }
  connect6(host, port) {
    return this.#withAddress(S.AF_INET6, host, port, (address) => calls.connect(this.fd, address));
  }
  disconnect() {
    return calls.connect(this.fd, new Uint8Array(STORAGE_SIZE));
  }
  send(request, chunks, count, port, host) {
    return this.#send(S.AF_INET, chunks, port, host);
  }
  send6(request, chunks, count, port, host) {
    return this.#send(S.AF_INET6, chunks, port, host);
  }
  recvStart() {
    return this.#watcher ? (this.#watcher.want(POLLIN) ?? 0) : uv.EBADF;
  }
  recvStop() {
    return this.#watcher?.want(0) ?? 0;
  }
  getsockname(result) {
    return describe("getsockname", this.fd, result);
  }
  getpeername(result) {
    return describe("getpeername", this.fd, result);
  }
  getSendQueueSize() {
    return 0;
  }
  getSendQueueCount() {
    return 0;
  }
  setBroadcast(isOn) {
    return setOption(this.fd, S.SOL_SOCKET, S.SO_BROADCAST, isOn);
  }
  setTTL(hops) {
    return setOption(this.fd, S.IPPROTO_IP, S.IP_TTL, hops);
  }

  bufferSize(size, isForReceiving, context) {
    const name = isForReceiving ? S.SO_RCVBUF : S.SO_SNDBUF;
    const result = size
      ? setOption(this.fd, S.SOL_SOCKET, name, size) || size
      : calls.getsockopt(this.fd, S.SOL_SOCKET, name);
    return result < 0 ? fillContext(context, result, `uv_${isForReceiving ? "recv" : "send"}_buffer_size`) : result;
  }

  [isActive]() {
    return Boolean(this.#watcher?.events);
  }

  [release]() {
    this.recvStop();
    if (this.#watcher) calls.close(this.fd);
    this.#watcher = undefined;
  }
}

// The sandbox has no multicast.
for (const name of [
  "setMulticastTTL",
  "setMulticastLoopback",
  "setMulticastInterface",
  "addMembership",
  "dropMembership",
  "addSourceSpecificMembership",
  "dropSourceSpecificMembership",
]) {
  UDP.prototype[name] = () => uv.ENOTSUP;
}

module.exports = { UDP, SendWrap: requestClass("SendWrap", "UDPSENDWRAP"), constants };
