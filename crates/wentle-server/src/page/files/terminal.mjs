// The view of one terminal or command, with the state of its connection.

import { Connection } from "./connection.mjs";
import { element } from "./dom.mjs";
import { Screen } from "./screen.mjs";
import { addTouchControls, withControl } from "./touch.mjs";

/** @import { Server } from "./server.mjs" */

const UNREACHABLE = "The server cannot be reached. What you type is kept, and sent when it is back.";

const encoder = new TextEncoder();

export class TerminalView {
  /** The terminal or command that is joined, if it has not ended. */
  id = "";
  /** @type {Connection | undefined} */
  #connection;
  #screen;
  #onEnd;

  /**
   * Its element must be visible.
   * @param {ConstructorParameters<typeof Screen>[1]} widths
   * @param {() => void} onEnd
   */
  constructor(widths, onEnd) {
    this.#onEnd = onEnd;
    this.#screen = new Screen(element("screen"), widths, {
      onKeys: (keys) => this.#connection?.type(encoder.encode(withControl(keys))),
      onBytes: (bytes) => this.#connection?.type(bytes),
      onAnswer: (text) => this.#connection?.answer(text),
      onRoom: (room) => this.#connection?.offer(room),
    });
    addTouchControls(this.#screen.terminal);
    element("copy-link").onclick = () => this.#copyLink();
    addEventListener("beforeunload", (event) => this.#connection?.hasUnsentKeys && event.preventDefault());
  }

  /**
   * @param {Server} server
   * @param {string} id
   */
  join(server, id) {
    this.leave();
    this.id = id;
    this.#showState("Connecting");
    this.#connection = new Connection(server, id, this.#screen, {
      onState: (isConnected) => (isConnected ? this.#showState("Connected") : this.#showState("Reconnecting", UNREACHABLE)),
      onEnd: (ending) => this.end("reason" in ending ? ending.reason : describeExit(ending.status)),
    });
    this.focus();
  }

  /** The terminal lives on. */
  leave() {
    this.#connection?.close();
    this.#connection = undefined;
    this.id = "";
    this.#screen.reset(true);
    element("name").textContent = "";
  }

  /** @param {string} reason Why there is nothing to type into. */
  end(reason) {
    this.#connection = undefined;
    this.id = "";
    this.#showState("Closed", reason);
    // Not the button, which a key that was meant for the shell would press.
    if (element("screen").contains(document.activeElement)) element("trouble").focus();
    this.#onEnd();
  }

  focus() {
    this.#screen.terminal.focus();
  }

  /**
   * @param {"Connecting" | "Connected" | "Reconnecting" | "Closed"} state
   * @param {string} trouble
   */
  #showState(state, trouble = "") {
    element("status").textContent = element("status").dataset.state = state;
    element("trouble").hidden = !trouble;
    element("trouble-text").textContent = trouble;
    element("again").hidden = state !== "Closed" || element("new-terminal").hidden;
    element("copy-link").hidden = state === "Closed";
  }

  async #copyLink() {
    const button = element("copy-link");
    try {
      await navigator.clipboard.writeText(location.href);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy link"), 1500);
    } catch {
      // Only a secure context has a clipboard.
      prompt("The link to this terminal:", location.href);
    }
  }
}

/** @param {string | null} status It names the limit that was reached, if one was. */
const describeExit = (status) => (status ? `It has ended: ${status}.` : "It has ended.");
