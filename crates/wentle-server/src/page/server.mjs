// The server's terminal routes, for one key and one user.

const encoder = new TextEncoder();

/** The server limits the size of a frame, and a paste can be of any size. */
const MAX_FRAME = 16 << 10;

/** Often enough that proxies keep a quiet connection open. */
const PING_MS = 25_000;

/** A request that the server refused, or that never reached it (status 0). */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A header holds bytes, which `fetch` takes as the characters up to U+00FF. */
const headerValue = (text) => String.fromCharCode(...encoder.encode(text));

export class Server {
  #key;

  constructor(key, user) {
    this.#key = key;
    this.user = user;
  }

  async create(shared) {
    return { shared, ...(await this.#request("POST", `api/terminals${shared ? "?shared=true" : ""}`)) };
  }

  find(id) {
    return this.#request("GET", `api/terminals/${encodeURIComponent(id)}`);
  }

  /** Connects to a terminal. The key goes in the first frame, never in the URL. */
  attach(id, { onOpen, onOutput, onClose }) {
    const url = new URL(`api/terminals/${encodeURIComponent(id)}`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    if (this.user) url.search = `user_id=${encodeURIComponent(this.user)}`;
    const socket = new WebSocket(url);
    const send = (frame) => socket.readyState === WebSocket.OPEN && socket.send(frame);
    const control = (message) => send(JSON.stringify(message));
    const pings = setInterval(() => control({ type: "ping" }), PING_MS);

    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      control({ type: "auth", token: this.#key });
      onOpen();
    };
    socket.onmessage = ({ data }) => data instanceof ArrayBuffer && onOutput(new Uint8Array(data));
    socket.onclose = (event) => {
      clearInterval(pings);
      onClose(event);
    };
    return {
      type(bytes) {
        for (let at = 0; at < bytes.length; at += MAX_FRAME) send(bytes.subarray(at, at + MAX_FRAME));
      },
      resize: ({ cols, rows }) => control({ type: "resize", cols, rows }),
      detach() {
        clearInterval(pings);
        socket.onclose = null;
        socket.close();
      },
    };
  }

  async #request(method, path) {
    const headers = { Authorization: headerValue(`Bearer ${this.#key}`) };
    if (this.user) headers["X-User-Id"] = headerValue(this.user);
    const response = await fetch(path, { method, headers }).catch(() => {
      throw new Refusal(0, "The server cannot be reached.");
    });
    const body = await response.json().catch(() => ({}));
    if (response.ok) return body;
    const cause = [body.error, body.detail].find((text) => typeof text === "string");
    throw new Refusal(response.status, cause ?? `The server answered with status ${response.status}.`);
  }
}
