// `fs.watch` and `fs.watchFile`. The kernel reports no changes to files, so both look again and again.
"use strict";

const { calls } = engine;
const realm = require("realm");
const { Field, status, list, isDirectory } = require("files");
const { Handle, alarms, isActive, tick, now } = require("loop");
const { copyOf, terminated, shown } = require("binding/fs");
const { encodingNamed, toBytes, toText } = require("text");

const WATCH_INTERVAL = 100;

// What changes when a file does.
const versionOf = (fields) =>
  [Field.MODE, Field.SIZE, Field.MODIFIED, Field.MODIFIED + 1, Field.CHANGED, Field.CHANGED + 1]
    .map((field) => fields[field])
    .join();

class Poller extends Handle {
  [isActive]() {
    return alarms.has(this);
  }
}

class StatWatcher extends Poller {
  #wantsBigInts;
  #path;
  #interval;
  #result;
  // The file's status now, and before.
  #fields = new Float64Array(2 * Field.COUNT);

  constructor(wantsBigInts) {
    super("STATWATCHER");
    this.#wantsBigInts = wantsBigInts;
  }

  start(path, interval) {
    this.#path = terminated(path);
    this.#interval = Math.max(interval, 1);
    if (calls.stat(this.#path, this.#fields) === 0) this.#result = 0;
    alarms.set(this, now() + (this.#result === 0 ? this.#interval : 0));
    return 0;
  }

  [tick]() {
    alarms.set(this, now() + this.#interval);
    const [fields, before] = [this.#fields, this.#result];
    if (before === 0) fields.copyWithin(Field.COUNT, 0, Field.COUNT);
    this.#result = calls.stat(this.#path, fields.fill(0, 0, Field.COUNT));
    const old = fields.subarray(Field.COUNT);
    const isSame =
      this.#result < 0 || (versionOf(fields) === versionOf(old) && fields[Field.INODE] === old[Field.INODE]);
    if (this.#result !== before || !isSame)
      Handle.emit(this, "onchange", this.#result, copyOf(fields, this.#wantsBigInts));
  }
}

class FSEvent extends Poller {
  #path;
  #encoding;
  #files;

  constructor() {
    super("FSEVENTWRAP");
  }

  get initialized() {
    return alarms.has(this);
  }

  // The inode and the version of the file, or of each file in the directory.
  #survey() {
    const entries = isDirectory(this.#path) ? list(this.#path) : undefined;
    const names = Array.isArray(entries) ? entries.map(({ name }) => toText(name)) : undefined;
    const files = new Map();
    for (const name of names ?? [realm.builtin("path").basename(this.#path)]) {
      if ((names ? calls.lstat(`${this.#path}/${name}`, status) : calls.stat(this.#path, status)) < 0) continue;
      const isFolder = (status[Field.MODE] & engine.constants.fs.S_IFMT) === engine.constants.fs.S_IFDIR;
      files.set(name, {
        inode: status[Field.INODE],
        size: isFolder ? 0 : status[Field.SIZE],
        version: isFolder ? "" : versionOf(status),
      });
    }
    return files;
  }

  start(path, isPersistent, isRecursive, encoding) {
    const result = calls.stat(terminated(path), status);
    if (result < 0) {
      this.close();
      return result;
    }
    this.#path = realm.builtin("path").resolve(shown(path));
    this.#encoding = encoding;
    this.#files = this.#survey();
    if (!isPersistent) this.unref();
    alarms.set(this, now() + WATCH_INTERVAL);
    return 0;
  }

  #report(event, name) {
    const bytes = toBytes(name);
    const shownName =
      this.#encoding === "buffer" ? realm.bufferOf(bytes) : toText(bytes, 0, undefined, encodingNamed(this.#encoding));
    if (alarms.has(this)) Handle.emit(this, "onchange", 0, event, shownName);
  }

  [tick]() {
    alarms.set(this, now() + WATCH_INTERVAL);
    const [before, after] = [this.#files, this.#survey()];
    this.#files = after;
    for (const name of new Set([...before.keys(), ...after.keys()])) {
      const [old, file] = [before.get(name), after.get(name)];
      if (old?.inode !== file?.inode) this.#report("rename", name);
      if (file && (old ? old.version !== file.version : file.size > 0)) this.#report("change", name);
    }
  }
}

module.exports = { FSEvent, StatWatcher };
