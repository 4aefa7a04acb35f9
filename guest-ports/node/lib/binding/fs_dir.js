// `fs.opendir`. A directory is listed when it is first read.
"use strict";

const {
  calls,
  constants: {
    fs: { O_RDONLY, O_DIRECTORY },
  },
} = engine;
const { checked } = require("errors");
const { start, offer, listSorted, terminated, shown } = require("binding/fs");

class DirHandle {
  #path;
  #entries;

  constructor(path) {
    calls.close(checked(calls.open(terminated(path), O_RDONLY | O_DIRECTORY), "opendir", shown(path)));
    this.#path = path;
  }

  read(encoding, count, request) {
    const next = () => {
      this.#entries ??= listSorted(this.#path, encoding, "readdir");
      return this.#entries.length > 0 ? this.#entries.splice(0, count).flat() : null;
    };
    return request ? start(request, next) : next();
  }

  close(request) {
    return request && start(request, () => {});
  }
}

module.exports = {
  DirHandle,
  opendir: offer(2, (path) => new DirHandle(path)),
  opendirSync: (path) => new DirHandle(path),
};
