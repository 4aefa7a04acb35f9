// What a touch screen lacks: the keys that its keyboard does not have, and a wheel.

import { element } from "./dom.mjs";

/** @import { Terminal } from "./vendor/xterm.mjs" */

/** @type {Record<string, string>} */
const KEYS = { Escape: "\x1b", Tab: "\t", Interrupt: "\x03" };

/** @type {Record<string, string>} */
const ARROWS = { Up: "A", Down: "B", Right: "C", Left: "D" };

const control = element("control");

/** @param {Terminal} terminal */
export function addTouchControls(terminal) {
  /** @param {string} key */
  function press(key) {
    const start = terminal.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[";
    terminal.input(KEYS[key] ?? start + ARROWS[key]);
  }

  for (const button of element("keys").querySelectorAll("button")) {
    // If the focus moved, the keyboard would close.
    button.onmousedown = (event) => event.preventDefault();
    button.onclick = () => {
      if (button !== control) return press(button.value);
      control.ariaPressed = String(control.ariaPressed !== "true");
      terminal.focus();
    };
  }

  // Touch events would stop once the row under the finger is redrawn, so these are pointer events, captured.
  const screen = element("screen");
  let lastY = 0;
  screen.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "touch" || !event.isPrimary) return;
    lastY = event.clientY;
    terminal.element?.setPointerCapture(event.pointerId);
  });
  screen.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch" || !event.isPrimary) return;
    const rowHeight = (terminal.element?.clientHeight ?? 0) / terminal.rows;
    const rows = Math.trunc((lastY - event.clientY) / rowHeight);
    lastY -= rows * rowHeight;
    if (terminal.buffer.active.type === "normal") return terminal.scrollLines(rows);
    // A full-screen program has no scrollback, and scrolls by its arrow keys.
    for (let row = 0; row < Math.abs(rows); row++) press(rows < 0 ? "Up" : "Down");
  });
}

/**
 * Applies the Ctrl button to the next key, and releases it.
 * @param {string} keys
 */
export function withControl(keys) {
  if (control.ariaPressed !== "true") return keys;
  control.ariaPressed = "false";
  if (/^[ @-_a-z]$/.test(keys)) return String.fromCharCode(keys.charCodeAt(0) & 0x1f);
  return keys.replace(/^\x1b[[O]([A-D])$/, "\x1b[1;5$1");
}
