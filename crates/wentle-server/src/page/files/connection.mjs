// A connection to a terminal or a command, which is resumed when it is lost. `socket.rs` describes its frames.

import { WRONG_KEY } from "./server.mjs";

/** @import { Server } from "./server.mjs" */
/** @import { Screen, Size } from "./screen.mjs" */

/**
 * @typedef {object} Listeners
 * @property {(isConnected: boolean) => void} onState
 * @property {(ending: { status: string | null } | { reason: string }) => void} onEnd
 */

const MAX_IN_FLIGHT = 64 << 10;

/** Three of the server's heartbeats. */
const SILENCE_MS = 6000;
const RETRY_MS = 1000;

/** @type {Record<number, string>} The close codes after which there is nothing to return to. */
const ENDINGS = {
  1001: "The server has shut down.",
  4001: WRONG_KEY,
  4004: "That terminal or command has ended, or the server has restarted.",
  4009: "That terminal is private to the program that opened it.",
  4029: "This user has too many terminals open in windows.",
};

export class Connection {
  #server;
  #id;
  #screen;
  #listeners;
  #viewer = crypto.getRandomValues(new Uint32Array(4)).join("-");
  /** @type {WebSocket | undefined} */
  #socket;
  #timer = 0;
  #isWelcome = false;
  /** Whether the screen has got past the backlog. */
  #isLive = false;

  /** How many bytes the server has typed, those that follow them, and how many of these it has been sent. */
  #typed = 0;
  #waiting = new Uint8Array();
  #sent = 0;

  /**
   * @param {Server} server
   * @param {string} id
   * @param {Screen} screen
   * @param {Listeners} listeners
   */
  constructor(server, id, screen, listeners) {
    this.#server = server;
    this.#id = id;
    this.#screen = screen;
    this.#listeners = listeners;
    this.#connect();
  }

  get hasUnsentKeys() {
    return !this.#isWelcome && this.#waiting.length > 0;
  }

  /** @param {Uint8Array} keys */
  type(keys) {
    const waiting = new Uint8Array(this.#waiting.length + keys.length);
    waiting.set(this.#waiting);
    waiting.set(keys, this.#waiting.length);
    this.#waiting = waiting;
    this.#sendKeys();
  }

  /** @param {string} text The screen's reply to a query. */
  answer(text) {
    if (this.#isLive) this.#tell({ type: "answer", text });
  }

  /** @param {Size | undefined} size What fits in the window. */
  offer(size) {
    if (size) this.#tell({ type: "size", ...size });
  }

  close() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = undefined;
    this.#isWelcome = this.#isLive = false;
  }

  #connect() {
    const url = new URL("page/api/socket", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.searchParams.set("user_id", this.#server.user);
    const socket = (this.#socket = new WebSocket(url));
    let drawn = 0;
    const reportDrawn = () => socket === this.#socket && this.#tell({ type: "drawn", bytes: drawn });
    this.#expectFrame();

    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      const { key, user } = this.#server;
      socket.send(JSON.stringify({ key, user, id: this.#id, viewer: this.#viewer, typed: this.#typed }));
    };
    socket.onmessage = ({ data }) => {
      this.#expectFrame();
      if (typeof data === "string") {
        this.#take(JSON.parse(data), socket);
        // This also tells the server that the page is still there.
        return reportDrawn();
      }
      this.#screen.write(new Uint8Array(data), () => {
        drawn += data.byteLength;
        reportDrawn();
      });
    };
    socket.onclose = ({ code, reason }) => {
      // A proxy that restarts may close with 1001 too, but gives no reason.
      if (reason && code in ENDINGS) this.#end({ reason: ENDINGS[code] });
      else this.#reconnect();
    };
  }

  /**
   * @param {{ type: "welcome", tty: boolean, typed: number } | { type: "typed", bytes: number }
   *   | { type: "size" } & Size | { type: "live" } | { type: "exit", status: string | null }} notice
   * @param {WebSocket} socket
   */
  #take(notice, socket) {
    switch (notice.type) {
      case "welcome":
        this.#isWelcome = true;
        this.#sent = 0;
        // Each connection starts with the backlog.
        this.#screen.reset(notice.tty);
        this.offer(this.#screen.room);
        this.#confirm(notice.typed);
        return this.#listeners.onState(true);
      case "typed":
        return this.#confirm(notice.bytes);
      case "size":
        return this.#screen.resize(notice);
      case "live":
        return this.#screen.write("", () => (this.#isLive ||= socket === this.#socket));
      case "exit":
        return this.#end(notice);
    }
  }

  /** @param {number} typed */
  #confirm(typed) {
    const count = typed - this.#typed;
    this.#typed = typed;
    this.#waiting = this.#waiting.subarray(count);
    this.#sent = Math.max(0, this.#sent - count);
    this.#sendKeys();
  }

  #sendKeys() {
    const keys = this.#waiting.subarray(this.#sent, MAX_IN_FLIGHT);
    if (!this.#isWelcome || keys.length === 0) return;
    this.#socket?.send(keys);
    this.#sent += keys.length;
  }

  /** @param {object} request */
  #tell(request) {
    if (this.#isWelcome) this.#socket?.send(JSON.stringify(request));
  }

  #expectFrame() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#reconnect(), SILENCE_MS);
  }

  #reconnect() {
    this.close();
    this.#timer = setTimeout(() => this.#connect(), RETRY_MS);
    this.#listeners.onState(false);
  }

  /** @param {Parameters<Listeners["onEnd"]>[0]} ending */
  #end(ending) {
    this.close();
    this.#listeners.onEnd(ending);
  }
}
