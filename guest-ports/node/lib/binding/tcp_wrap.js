// TCP sockets.
"use strict";

const {
  calls,
  constants: { system: S },
} = engine;
const { pack, describe, setOption } = require("address");
const { requestClass } = require("callbacks");
const { uv } = require("errors");
const { Stream, adopt, connect, makePeer } = require("stream");

const constants = { SOCKET: 0, SERVER: 1, UV_TCP_IPV6ONLY: 1, UV_TCP_REUSEPORT: 2 };

class TCP extends Stream {
  // As in libuv, an address that is in use is reported by `listen` or `connect`.
  #bindError = 0;
  // Options that were set before there was a socket.
  #options = [];

  constructor(type) {
    super(type === constants.SERVER ? "TCPSERVERWRAP" : "TCPWRAP");
  }

  [makePeer](fd) {
    const peer = new TCP(constants.SOCKET);
    peer[adopt](fd, true);
    return peer;
  }

  #ensureSocket(family) {
    if (this.fd >= 0) return 0;
    const fd = calls.socket(family, S.SOCK_STREAM);
    if (fd < 0) return fd;
    for (const option of this.#options) setOption(fd, ...option);
    return this[adopt](fd, true);
  }

  #setOption(...option) {
    if (this.fd >= 0) return setOption(this.fd, ...option);
    this.#options.push(option);
    return 0;
  }

  #bind(family, host, port, flags) {
    const address = pack(family, host, port);
    let error = address ? this.#ensureSocket(family) : uv.EINVAL;
    error ||= this.#setOption(S.SOL_SOCKET, S.SO_REUSEADDR, 1);
    if (flags & constants.UV_TCP_REUSEPORT) error ||= this.#setOption(S.SOL_SOCKET, S.SO_REUSEPORT, 1);
    if (family === S.AF_INET6)
      error ||= this.#setOption(S.IPPROTO_IPV6, S.IPV6_V6ONLY, flags & constants.UV_TCP_IPV6ONLY);
    error ||= calls.bind(this.fd, address);
    this.#bindError = error === uv.EADDRINUSE ? error : 0;
    return this.#bindError ? 0 : error;
  }

  #connect(request, family, host, port) {
    const address = pack(family, host, port);
    if (!address) return uv.EINVAL;
    return (
      this.#bindError ||
      this.#ensureSocket(family) ||
      this[connect](request, address, (error) => error !== uv.ECONNREFUSED)
    );
  }

  bind(host, port, flags) {
    return this.#bind(S.AF_INET, host, port, flags);
  }
  bind6(host, port, flags) {
    return this.#bind(S.AF_INET6, host, port, flags);
  }
  connect(request, host, port) {
    return this.#connect(request, S.AF_INET, host, port);
  }
  connect6(request, host, port) {
    return this.#connect(request, S.AF_INET6, host, port);
  }
  listen(backlog) {
    return this.#bindError || this.#ensureSocket(S.AF_INET) || super.listen(backlog);
  }
  getsockname(result) {
    return this.#bindError || describe("getsockname", this.fd, result);
  }
  getpeername(result) {
    return this.#bindError || describe("getpeername", this.fd, result);
  }
  setNoDelay(isOn) {
    return this.#setOption(S.IPPROTO_TCP, S.TCP_NODELAY, isOn);
  }
  setKeepAlive(isOn) {
    return this.#setOption(S.SOL_SOCKET, S.SO_KEEPALIVE, isOn);
  }

  reset(callback) {
    const error = this.#setOption(S.SOL_SOCKET, S.SO_LINGER, 1, 0);
    this.close(callback);
    return error;
  }
}

module.exports = { TCP, TCPConnectWrap: requestClass("TCPConnectWrap", "TCPCONNECTWRAP"), constants };
