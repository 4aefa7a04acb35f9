// The terminal widget.

import { FitAddon } from "./vendor/addon-fit.mjs";
import { Terminal } from "./vendor/xterm.mjs";

/**
 * A WebSocket cannot be told to wait. So when output comes faster than it can be drawn, only this much of the latest
 * is kept, which is more than the scrollback shows, and Ctrl-C takes effect at once.
 */
const MAX_QUEUED = 2 << 20;

const encoder = new TextEncoder();

export class Screen {
  #terminal;
  #queue = [];
  #queued = 0;
  #isDrawing = false;

  /** Fills `element`, which must be visible, and follows its size. */
  constructor(element, { onInput, onResize }) {
    const style = getComputedStyle(element);
    const [fontFamily, background, foreground, cursor] = ["--mono", "--back", "--text", "--accent"].map((name) =>
      style.getPropertyValue(name),
    );
    const terminal = new Terminal({
      fontFamily,
      fontSize: 14,
      lineHeight: 1.15,
      scrollback: 10_000,
      minimumContrastRatio: 4.5,
      theme: { background, foreground, cursor },
    });
    const fitter = new FitAddon();
    terminal.loadAddon(fitter);
    terminal.open(element);
    fitter.fit();
    terminal.onData((text) => onInput(encoder.encode(text)));
    terminal.onBinary((text) => onInput(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
    terminal.onResize(onResize);
    new ResizeObserver(() => element.clientHeight > 0 && fitter.fit()).observe(element);
    this.#terminal = terminal;
  }

  get size() {
    return { cols: this.#terminal.cols, rows: this.#terminal.rows };
  }

  focus() {
    this.#terminal.focus();
  }

  /** Resets it by an escape sequence, which takes its turn after what is being drawn. */
  reset() {
    [this.#queue, this.#queued] = [[], 0];
    this.#terminal.write("\x1bc");
  }

  write(bytes) {
    this.#queue.push(bytes);
    this.#queued += bytes.length;
    while (this.#queued - this.#queue[0].length > MAX_QUEUED) this.#queued -= this.#queue.shift().length;
    if (!this.#isDrawing) this.#draw();
  }

  #draw() {
    const batch = this.#queue;
    [this.#queue, this.#queued, this.#isDrawing] = [[], 0, batch.length > 0];
    batch.forEach((bytes, index) => {
      this.#terminal.write(bytes, index === batch.length - 1 ? () => this.#draw() : undefined);
    });
  }
}
