// Terminals.
"use strict";

const {
  calls,
  constants: {
    fs: { S_IFCHR, S_IFIFO, S_IFSOCK },
  },
} = engine;
const { uv, fillContext } = require("errors");
const { typeOfDescriptor } = require("files");
const { Stream, adopt } = require("stream");

class TTY extends Stream {
  constructor(fd, context) {
    super("TTYWRAP");
    const type = typeOfDescriptor(fd);
    if (type === S_IFIFO || type === S_IFSOCK || (type === S_IFCHR && calls.isatty(fd))) this[adopt](fd);
    else fillContext(context, uv.EINVAL, "uv_tty_init");
  }

  getWindowSize(result) {
    const size = calls.windowSize(this.fd);
    if (size >= 0) Object.assign(result, [size & 0xffff, size >> 16]);
    return Math.min(size, 0);
  }

  setRawMode(isRaw) {
    require("signals").guardTerminal();
    return calls.setRaw(this.fd, Boolean(isRaw));
  }
}

module.exports = { TTY, isTTY: (fd) => calls.isatty(fd) === 1 };
