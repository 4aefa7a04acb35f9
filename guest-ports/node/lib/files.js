// Reading files for the bindings' own needs.
"use strict";

const {
  calls,
  constants: {
    fs: { O_RDONLY, S_IFMT, S_IFDIR },
  },
} = engine;
const { toText } = require("text");

// Where the `stat` calls put each field.
const Field = { DEVICE: 0, MODE: 1, INODE: 7, SIZE: 8, MODIFIED: 12, CHANGED: 14, COUNT: 18 };

const status = new Float64Array(Field.COUNT);

// These two return a file's S_IFMT bits, or an error.
const typeOf = (path) => calls.stat(path, status) || status[Field.MODE] & S_IFMT;
const typeOfDescriptor = (fd) => calls.fstat(fd, status) || status[Field.MODE] & S_IFMT;

const isDirectory = (path) => typeOf(path) === S_IFDIR;

// All that is left to read, or an error.
function readRest(fd) {
  let bytes = new Uint8Array((calls.fstat(fd, status) ? 0 : status[Field.SIZE]) + 1024);
  for (let size = 0; ;) {
    if (size === bytes.length) bytes = new Uint8Array(bytes.buffer.transfer(2 * size));
    const count = calls.read(fd, bytes, size, bytes.length - size);
    if (count <= 0) return count || bytes.subarray(0, size);
    size += count;
  }
}

// A file's text, or an error.
function readText(path) {
  const fd = calls.open(path, O_RDONLY);
  if (fd < 0) return fd;
  const bytes = readRest(fd);
  calls.close(fd);
  return typeof bytes === "number" ? bytes : toText(bytes);
}

let listing = new Uint8Array(16384);

// A directory's entries, each a name in bytes and its `d_type`, or an error. They last until the next call.
function list(path) {
  let size;
  while ((size = calls.scandir(path, listing)) > listing.length) listing = new Uint8Array(2 * size);
  if (size < 0) return size;
  const entries = [];
  for (let start = 0, end; start < size; start = end + 1) {
    end = listing.indexOf(0, start + 1);
    entries.push({ name: listing.subarray(start + 1, end), type: listing[start] });
  }
  return entries;
}

module.exports = { Field, status, typeOf, typeOfDescriptor, isDirectory, readRest, readText, list };
