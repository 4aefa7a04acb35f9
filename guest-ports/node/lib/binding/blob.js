// The bytes behind a Blob.
"use strict";

const { Shared } = require("clone");
const { concatenate } = require("text");

const [ENDED, GOES_ON] = [0, 1];

class BlobHandle extends Shared {
  constructor(pieces) {
    super();
    this.pieces = pieces.filter((piece) => piece.length > 0);
  }

  slice(start, end) {
    return new BlobHandle([concatenate(this.pieces).subarray(start, end)]);
  }

  getReader() {
    const unread = [...this.pieces];
    return {
      pull: (callback) => (unread.length > 0 ? callback(GOES_ON, unread.shift().slice().buffer) : callback(ENDED)),
    };
  }
}

// By the id in a `blob:` URL.
const stored = new Map();

module.exports = {
  createBlob: (sources) =>
    new BlobHandle(sources.flatMap((source) => (source instanceof BlobHandle ? source.pieces : [source]))),
  createBlobFromFilePath(path) {
    const bytes = new Uint8Array(require("realm").builtin("fs").readFileSync(path));
    return [new BlobHandle([bytes]), bytes.length];
  },
  concat: (buffers) => concatenate(buffers).buffer,
  storeDataObject: (id, ...blob) => {
    stored.set(id, blob);
  },
  getDataObject: (id) => stored.get(id),
  revokeObjectURL: (url) => {
    stored.delete(url.split(":").at(-1));
  },
};
