// Pipes and Unix sockets.
"use strict";

const {
  calls,
  constants: { system: S },
} = engine;
const { requestClass } = require("callbacks");
const { uv } = require("errors");
const { Field, status } = require("files");
const { release } = require("loop");
const { Stream, adopt, connect, makePeer } = require("stream");

const constants = { SOCKET: 0, SERVER: 1, IPC: 2, UV_READABLE: 1, UV_WRITABLE: 2 };

class Pipe extends Stream {
  // The file that it has made, and removes when it is closed.
  #path;

  constructor(type) {
    super(type === constants.SERVER ? "PIPESERVERWRAP" : "PIPEWRAP");
  }

  // Any kind of socket may have been passed.
  [makePeer](fd) {
    const isLocal = require("address").familyOf(fd) === S.AF_UNIX;
    const isStream = calls.getsockopt(fd, S.SOL_SOCKET, S.SO_TYPE) === S.SOCK_STREAM;
    const peer = new (isLocal ? Pipe : isStream ? require("binding/tcp_wrap").TCP : require("binding/udp_wrap").UDP)(
      constants.SOCKET,
    );
    peer.open(fd);
    return peer;
  }

  #ensureSocket() {
    if (this.fd >= 0) return 0;
    const fd = calls.socket(S.AF_UNIX, S.SOCK_STREAM);
    return fd < 0 ? fd : this[adopt](fd, true);
  }

  bind(path) {
    const address = require("address").packPath(path);
    const error = address ? this.#ensureSocket() || calls.bind(this.fd, address) : uv.EINVAL;
    if (!error && !path.startsWith("\0")) this.#path = path;
    return error === uv.ENOENT ? uv.EACCES : error;
  }

  connect(request, path) {
    const address = require("address").packPath(path);
    return address ? this.#ensureSocket() || this[connect](request, address, () => false) : uv.EINVAL;
  }

  fchmod(access) {
    const added = (access & constants.UV_READABLE ? 0o444 : 0) | (access & constants.UV_WRITABLE ? 0o222 : 0);
    return this.#path
      ? calls.stat(this.#path, status) || calls.chmod(this.#path, status[Field.MODE] | added)
      : uv.EINVAL;
  }

  [release]() {
    if (this.#path) calls.unlink(this.#path);
    super[release]();
  }
}

module.exports = { Pipe, PipeConnectWrap: requestClass("PipeConnectWrap", "PIPECONNECTWRAP"), constants };
