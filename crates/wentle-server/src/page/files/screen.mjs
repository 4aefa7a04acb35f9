// The terminal widget. The server decides its size, so that all windows on a terminal draw the same.

import { FitAddon } from "./vendor/addon-fit.mjs";
import { Terminal } from "./vendor/xterm.mjs";
import { widthProvider } from "./widths.mjs";

/** @typedef {{ cols: number, rows: number }} Size */

/**
 * @typedef {object} Listeners
 * @property {(keys: string) => void} onKeys
 * @property {(bytes: Uint8Array) => void} onBytes Mouse reports that are not text.
 * @property {(text: string) => void} onAnswer
 * @property {(room: Size | undefined) => void} onRoom
 */

/** What xterm.js sends of its own accord: its model, status, cursor, modes, size, focus, colours and settings. */
const ANSWER = /^\x1b(\[[?>]?[\d;]*(\$y|[cnRtIO])|[P\]].*\x1b\\)$/s;

/** A window that is being dragged to a size is not followed step by step. */
const SETTLE_MS = 80;

/** There the clipboard's keys are with Cmd, and leave those with Ctrl to the terminal. */
const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

export class Screen {
  #element;
  #fitter = new FitAddon();
  #hasTty = true;

  /**
   * @param {HTMLElement} element
   * @param {Parameters<typeof widthProvider>[0]} widths
   * @param {Listeners} listeners
   */
  constructor(element, widths, { onKeys, onBytes, onAnswer, onRoom }) {
    this.#element = element;
    const terminal = (this.terminal = new Terminal({
      allowProposedApi: true,
      fontFamily: this.#style("--mono"),
      fontSize: innerWidth < 500 ? 12 : 14,
      lineHeight: 1.15,
      scrollback: 10_000,
      minimumContrastRatio: 4.5,
    }));
    const provider = widthProvider(widths);
    terminal.unicode.register(provider);
    terminal.unicode.activeVersion = provider.version;
    terminal.loadAddon(this.#fitter);
    terminal.open(element);
    this.#setColours();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#setColours());

    terminal.onData((text) => (ANSWER.test(text) ? onAnswer(text) : onKeys(text)));
    terminal.onBinary((text) => onBytes(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
    terminal.attachCustomKeyEventHandler((event) => this.#isForTerminal(event));
    element.addEventListener("paste", (event) => this.#paste(event), { capture: true });

    let timer = 0;
    const settled = () => (this.#hasTty ? onRoom(this.room) : this.#fill());
    new ResizeObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(settled, SETTLE_MS);
    }).observe(element, { box: "border-box" });
  }

  /** The size that would fill its element, unless that is hidden. */
  get room() {
    return this.#element.clientHeight > 0 ? this.#fitter.proposeDimensions() : undefined;
  }

  /**
   * Each of these three takes its turn after what is being drawn.
   * @param {Uint8Array | string} output
   * @param {() => void} [onDrawn]
   */
  write(output, onDrawn) {
    this.terminal.write(output, onDrawn);
  }

  /** @param {Size} size */
  resize({ cols, rows }) {
    this.write("", () => this.terminal.resize(cols, rows));
  }

  /** @param {boolean} hasTty Without a terminal, output has bare newlines and fits any size. */
  reset(hasTty) {
    this.#hasTty = hasTty;
    // CAN ends an escape sequence that was cut off.
    this.write("\x18\x1bc", () => (this.terminal.options.convertEol = !hasTty));
    if (!hasTty) this.#fill();
  }

  #fill() {
    const { room } = this;
    if (room) this.resize(room);
  }

  /** @param {string} name */
  #style(name) {
    return getComputedStyle(this.#element).getPropertyValue(name);
  }

  #setColours() {
    const [background, foreground, cursor] = ["--back", "--text", "--accent"].map((name) => this.#style(name));
    const selectionBackground = `${cursor}55`;
    this.terminal.options.theme = { background, foreground, cursor, cursorAccent: background, selectionBackground };
  }

  /**
   * Leaves to the browser the keys that copy, paste and move the focus out.
   * @param {KeyboardEvent} event
   */
  #isForTerminal(event) {
    if (event.key === "Tab" && event.shiftKey) return false;
    if (IS_APPLE || !event.ctrlKey || event.altKey) return true;
    // This goes by the layout's Latin letters, as xterm.js does.
    const letter = String.fromCharCode(event.keyCode);
    if (letter !== "C" || !(event.shiftKey || this.terminal.hasSelection())) return letter !== "V";
    if (event.type === "keydown") {
      event.preventDefault();
      // Unlike `navigator.clipboard`, this also works over plain HTTP.
      document.execCommand("copy");
      this.terminal.clearSelection();
    }
    return false;
  }

  /**
   * An escape sequence in the text could end the paste early, and have the rest run.
   * @param {ClipboardEvent} event
   */
  #paste(event) {
    event.preventDefault();
    event.stopPropagation();
    this.terminal.paste(event.clipboardData?.getData("text/plain").replaceAll("\x1b", "␛") ?? "");
  }
}
