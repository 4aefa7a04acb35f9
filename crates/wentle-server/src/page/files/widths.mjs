// Gives xterm.js the widths of characters that the shell counts with. `widths.rs` says why.

/**
 * @param {[number, 0 | 1 | 2][]} runs The first code point and the width of each run of characters.
 * @returns {import("./vendor/xterm.mjs").IUnicodeVersionProvider}
 */
export function widthProvider(runs) {
  const widths = new Uint8Array(0x110000);
  runs.forEach(([start, width], index) => widths.fill(width, start, runs[index + 1]?.[0]));
  return {
    version: "wentle",
    wcwidth: (code) => /** @type {0 | 1 | 2} */ (widths[code]),
    // Bits 1 and 2 are the width of the cell, and bit 0 joins the character to the one before it.
    charProperties: (code, preceding) => (widths[code] === 0 ? preceding | 1 : widths[code] << 1),
  };
}
