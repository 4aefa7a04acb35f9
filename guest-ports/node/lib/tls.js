// TLS for clients, in place of Node's `internal/tls/wrap`. The host does the TLS, when a socket greets it: see wentle-abi's `http`.
"use strict";

const realm = require("realm");
const { coded, missing, unavailable } = require("errors");

const net = realm.builtin("net");
const { Buffer } = realm.builtin("buffer");
const { getAllowUnauthorized } = realm.builtin("internal/options");

const GREETING = "\0wentle-tls";
const CERTIFICATE_FAILURE = "60";

class TLSSocket extends net.Socket {
  encrypted = true;
  authorized = false;
  authorizationError = null;
  alpnProtocol = false;
  secureConnecting = true;
  #answer = Buffer.alloc(0);
  #agreed = [];
  #verifies;
  // The write that waits for the host's answer.
  #resume;

  constructor(socket, options = {}) {
    if (socket || options.isServer) throw unavailable("TLS over another socket, as through a proxy,");
    if (options.cert || options.pfx) throw unavailable("A client's certificate");
    const { allowHalfOpen, highWaterMark, signal } = options;
    super({ allowHalfOpen, highWaterMark, signal });
    this.#verifies = options.rejectUnauthorized ?? !getAllowUnauthorized();
    this.servername = options.servername || false;
    const name = options.servername || options.host || "localhost";
    const greeting = `${GREETING} ${this.#verifies ? "verify" : "insecure"} ${net.isIPv6(name) ? `[${name}]` : name}\r\n\r\n`;
    this.prependOnceListener("connect", () => {
      super._writeGeneric(false, greeting, "latin1", (error) => error && this.destroy(error));
      this.read(0);
    });
    if (options.ALPNProtocols?.includes?.("http/1.1")) this.alpnProtocol = "http/1.1";
  }

  _writeGeneric(...args) {
    if (this.secureConnecting) this.#resume = () => super._writeGeneric(...args);
    else super._writeGeneric(...args);
  }

  push(chunk) {
    if (!this.secureConnecting) return super.push(chunk);
    this.#answer = Buffer.concat([this.#answer, chunk ?? Buffer.alloc(0)]);
    const answer = this.#answer.toString();
    if (!chunk || !GREETING.startsWith(answer.slice(0, GREETING.length))) {
      this.destroy(unavailable("TLS with anything but an origin that --allow-net grants"));
    } else if (answer.endsWith("\n")) {
      const [, code, ...words] = answer.trimEnd().split(" ");
      if (code === "0") this.#finishHandshake(words);
      else
        this.destroy(
          coded(Error, code === CERTIFICATE_FAILURE ? "UNABLE_TO_VERIFY_LEAF_SIGNATURE" : "EPROTO", words.join(" ")),
        );
    }
    return true;
  }

  #finishHandshake(agreed) {
    this.#agreed = agreed;
    this.secureConnecting = false;
    this.authorized = Boolean(this.#verifies);
    this.#resume?.();
    this.emit("secure");
    this.emit("secureConnect");
  }

  getProtocol() {
    return this.#agreed[0] ?? null;
  }
  getCipher() {
    return { name: this.#agreed[1], standardName: this.#agreed[1], version: this.#agreed[0] };
  }
  // Only the host sees the certificate and the session.
  getPeerCertificate() {
    return {};
  }
  getSession() {}
  setSession() {}
  isSessionReused() {
    return false;
  }
  disableRenegotiation() {}
}

function connect(...args) {
  const [given, callback] = net._normalizeArgs(args);
  const options = { ...given, ...args.slice(1, 3).find((each) => Object(each) === each && typeof each !== "function") };
  const socket = new TLSSocket(options.socket, options);
  if (callback) socket.once("secureConnect", callback);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(options);
}

const Server = missing("A TLS server");

module.exports = { TLSSocket, connect, Server, createServer: Server };
