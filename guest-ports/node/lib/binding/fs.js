// The file system. Each operation is written once, synchronously, and `offer` adds the forms with a callback and a promise.
"use strict";

const {
  calls,
  constants: { fs: C, system },
} = engine;
const realm = require("realm");
const { AsyncWrap, requestClass } = require("callbacks");
const { uv, checked, coded, systemError, fillContext } = require("errors");
const files = require("files");
const loop = require("loop");
const { encodingNamed, toBytes, toText, concatenate, scratch } = require("text");

const { Field, status } = files;

const kUsePromises = Symbol("fs_use_promises_symbol");
const FSReqCallback = requestClass("FSReqCallback", "FSREQCALLBACK");
const FSReqPromise = requestClass("FSReqPromise", "FSREQPROMISE");

// Starts a request. `whenReady` is given a function to call once the operation would not block.
function start(request, operation, whenReady) {
  if (request === kUsePromises) {
    return new Promise((resolve, reject) => {
      const oncomplete = (error, result) => (error ? reject(error) : resolve(result));
      start(Object.assign(new FSReqPromise(), { oncomplete }), operation, whenReady);
    });
  }
  const perform = () => {
    try {
      const result = operation();
      if (result === undefined) loop.complete(request, null);
      else loop.complete(request, null, result);
    } catch (error) {
      // As in Node, it has no frames.
      error.stack = `${error.name}: ${error.message}`;
      loop.complete(request, error);
    }
  };
  loop.requests.add(request);
  return whenReady ? whenReady(perform) : perform();
}

// A binding whose argument at `index` is a request, if it is to be asynchronous.
const offer =
  (index, operation) =>
  (...args) =>
    args[index] ? start(args[index], () => operation(...args)) : operation(...args);

function validDescriptor(fd) {
  if (fd !== (fd & 0x7fffffff)) realm.builtin("internal/validators").validateInt32(fd, "fd", 0);
  return fd;
}

// The same, if the first argument is a descriptor. With `events`, the loop runs on while a pipe or a terminal is not ready.
const offerOnDescriptor =
  (index, operation, events) =>
  (...args) => {
    const fd = validDescriptor(args[0]);
    if (!args[index]) return operation(...args);
    return start(
      args[index],
      () => operation(...args),
      (perform) => {
        if (!events || calls.poll(Int32Array.of(fd, events), 1, 0) !== 0) return perform();
        const watcher = new loop.Watcher(fd, () => {
          if (calls.poll(Int32Array.of(fd, events), 1, 0) === 0) return;
          watcher.want(0);
          perform();
        });
        return watcher.want(events);
      },
    );
  };

// A path is a string or a Buffer. The first is for calls, and the second for errors.
const terminated = (path) => (typeof path === "string" ? path : concatenate([path, new Uint8Array(1)]));
const shown = (path) => (typeof path === "string" ? path : toText(path));

const onPath = (name, path, ...args) => checked(calls[name](terminated(path), ...args), name, shown(path));
const onPaths = (name, from, to) => {
  checked(calls[name](terminated(from), terminated(to)), name, shown(from), shown(to));
};

// Bindings that call a function of the same name and return nothing.
const plainOnPath = (count, name) =>
  offer(count, (path, ...args) => {
    onPath(name, path, ...args.slice(0, count - 1));
  });
const plainOnDescriptor = (count, name) =>
  offerOnDescriptor(count, (...args) => {
    checked(calls[name](...args.slice(0, count)), name);
  });

// A name from the system, as the caller wants it.
const encoded = (bytes, encoding) =>
  encoding === "buffer" ? realm.bufferOf(bytes.slice()) : toText(bytes, 0, undefined, encodingNamed(encoding));

const statValues = new Float64Array(2 * Field.COUNT);
const copyOf = (fields, wantsBigInts) => (wantsBigInts ? BigInt64Array.from(fields, BigInt) : fields.slice());

const statter = (name) =>
  offer(2, (path, wantsBigInts, request, throwsIfAbsent) => {
    const result = calls[name](terminated(path), statValues);
    if (throwsIfAbsent === false && (result === uv.ENOENT || result === uv.ENOTDIR)) return undefined;
    checked(result, name, shown(path));
    return request || wantsBigInts ? copyOf(statValues, wantsBigInts) : statValues;
  });

function validMode(mode, name) {
  if (mode === undefined || mode === null) return 0;
  if (typeof mode !== "number") throw coded(TypeError, "ERR_INVALID_ARG_TYPE", "mode must be int32 or null/undefined");
  if (!(mode >= 0 && mode <= 7))
    throw coded(RangeError, "ERR_OUT_OF_RANGE", `mode is out of range: >= 0 && <= 7. Received ${mode} for ${name}`);
  return mode;
}

const withMode =
  (index, name, binding) =>
  (...args) => {
    args[index] = validMode(args[index], name);
    return binding(...args);
  };

const isPosition = (position) => (typeof position === "bigint" || Number.isSafeInteger(position)) && position >= 0;

// `name` is `read` or `write`. Returns a count or an error.
function transfer(name, fd, buffer, offset, length, position) {
  const [from, room] = [offset ?? 0, buffer.byteLength - (offset ?? 0)];
  if (from < 0 || room < 0) return uv.EINVAL;
  const count = Math.max(Math.min(length ?? room, room), 0);
  return isPosition(position)
    ? calls[`p${name}`](fd, buffer, from, count, Math.min(Number(position), 2 ** 62))
    : calls[name](fd, buffer, from, count);
}

function transferAll(name, fd, buffers, position) {
  let total = 0;
  for (const buffer of buffers) {
    const count = transfer(name, fd, buffer, 0, undefined, isPosition(position) ? Number(position) + total : -1);
    if (count < 0 && total > 0) break;
    total += checked(count, name);
    if (count < buffer.byteLength) break;
  }
  return total;
}

function write(fd, buffer, offset, length, position, request, context) {
  const result = transfer("write", fd, buffer, offset, length, position);
  return result < 0 && context ? fillContext(context, result, "write") : checked(result, "write");
}

// Calls a function with a descriptor, which it opens and closes if it is given a path.
function withFile(file, flags, mode, use) {
  if (typeof file === "number") return use(file);
  const fd = onPath("open", file, flags, mode);
  try {
    return use(fd);
  } finally {
    calls.close(fd);
  }
}

// Returns the first directory that it made, or an error.
function makeDirectories(path, mode) {
  let result = calls.mkdir(path, mode);
  const parent = realm.builtin("path").dirname(path);
  let first;
  if (result === uv.ENOENT && parent !== path) {
    first = makeDirectories(parent, mode);
    result = typeof first === "number" ? first : calls.mkdir(path, mode);
  }
  if (result === 0) return first ?? path;
  return files.isDirectory(path) ? first : result;
}

function copyFile(from, to, mode) {
  const check = (result) => checked(result, "copyfile", shown(from), shown(to));
  const source = check(calls.open(terminated(from), C.O_RDONLY));
  let target = -1;
  try {
    check(calls.fstat(source, status));
    const [device, inode, permissions] = [status[Field.DEVICE], status[Field.INODE], status[Field.MODE]];
    if ((permissions & C.S_IFMT) === C.S_IFDIR) check(uv.EISDIR);
    if (mode & 4) check(uv.ENOTSUP);
    target = check(calls.open(terminated(to), C.O_WRONLY | C.O_CREAT | (mode & 1 ? C.O_EXCL : 0), permissions));
    check(calls.fstat(target, status));
    if (status[Field.DEVICE] === device && status[Field.INODE] === inode) return;
    if (status[Field.SIZE] > 0) check(calls.ftruncate(target, 0));
    check(calls.fchmod(target, permissions));
    const piece = new Uint8Array(65536);
    for (let count; (count = check(calls.read(source, piece, 0, piece.length)));)
      check(realm.writeAll(target, piece.subarray(0, count)));
  } finally {
    calls.close(source);
    if (target >= 0) calls.close(target);
  }
}

// libuv's number for each `d_type`.
const ENTRY_TYPES = {
  [system.DT_REG]: 1,
  [system.DT_DIR]: 2,
  [system.DT_LNK]: 3,
  [system.DT_FIFO]: 4,
  [system.DT_SOCK]: 5,
  [system.DT_CHR]: 6,
  [system.DT_BLK]: 7,
};

// A name and a type for each entry, in the order of their bytes.
function listSorted(path, encoding, syscall) {
  const entries = checked(files.list(terminated(path)), syscall, shown(path));
  const keyed = entries.map(({ name, type }) => [
    toText(name, 0, undefined, encodingNamed("latin1")),
    encoded(name, encoding),
    type,
  ]);
  return keyed.sort(([one], [other]) => (one < other ? -1 : 1)).map(([, name, type]) => [name, ENTRY_TYPES[type] ?? 0]);
}

const unclosed = new FinalizationRegistry((fd) => {
  calls.close(fd);
  realm.process.emitWarning(`Closing file descriptor ${fd} on garbage collection`);
});

class FileHandle extends AsyncWrap {
  constructor(fd) {
    super("FILEHANDLE");
    this.fd = fd;
    unclosed.register(this, fd, this);
  }

  releaseFD() {
    const { fd } = this;
    unclosed.unregister(this);
    this.fd = uv.EBADF;
    return fd;
  }

  close() {
    return start(kUsePromises, () => {
      checked(calls.close(this.releaseFD()), "close");
    });
  }
}

const MAIN_SUFFIXES = ["", ".js", ".json", ".node", "/index.js", "/index.json", "/index.node"];
const INDEX_FILES = ["index.js", "index.json", "index.node"];

// The index of the first file that exists, in the loader's list of where a package's main file may be.
function legacyMainResolve(folder, main, base) {
  const { resolve } = realm.builtin("path");
  const candidates = [
    ...MAIN_SUFFIXES.map((suffix) => typeof main === "string" && resolve(folder, main) + suffix),
    ...INDEX_FILES.map((name) => resolve(folder, name)),
  ];
  const index = candidates.findIndex((path) => path && files.typeOf(path) === C.S_IFREG);
  if (index >= 0) return index;
  const importer = base?.startsWith("file:")
    ? realm.builtin("internal/url").fileURLToPath(base)
    : (base ?? "<base unknown>");
  throw coded(
    Error,
    "ERR_MODULE_NOT_FOUND",
    `Cannot find package '${resolve(folder, main ?? "index.js")}' imported from ${importer}`,
  );
}

module.exports = {
  start,
  offer,
  listSorted,
  terminated,
  shown,
  copyOf,
  kUsePromises,
  kFsStatsFieldsNumber: Field.COUNT,
  statValues,
  FSReqCallback,
  FileHandle,
  get StatWatcher() {
    return require("binding/fs_event_wrap").StatWatcher;
  },

  open: offer(3, (path, flags, mode) => onPath("open", path, flags, mode)),
  openFileHandle: offer(3, (path, flags, mode) => new FileHandle(onPath("open", path, flags, mode))),
  close: plainOnDescriptor(1, "close"),
  read: offerOnDescriptor(5, (...args) => checked(transfer("read", ...args), "read"), loop.POLLIN),
  readBuffers: offerOnDescriptor(3, (...args) => transferAll("read", ...args), loop.POLLIN),
  writeBuffer: offerOnDescriptor(5, write),
  writeBuffers: offerOnDescriptor(3, (...args) => transferAll("write", ...args)),
  writeString: offerOnDescriptor(4, (fd, text, position, encoding, request, context) =>
    write(fd, toBytes(text, encodingNamed(encoding)), 0, undefined, position, request, context),
  ),
  readFileUtf8: (file, flags) =>
    withFile(file, flags, 0o666, (fd) => {
      const bytes = files.readRest(fd);
      if (typeof bytes === "number") throw systemError(bytes, "read");
      return toText(bytes);
    }),
  writeFileUtf8: (file, text, flags, mode) =>
    withFile(file, flags, mode, (fd) => {
      checked(realm.writeAll(fd, toBytes(text)), "write");
    }),
  ftruncate: plainOnDescriptor(2, "ftruncate"),
  fsync: plainOnDescriptor(1, "fsync"),
  fdatasync: plainOnDescriptor(1, "fdatasync"),

  stat: statter("stat"),
  lstat: statter("lstat"),
  fstat: offerOnDescriptor(2, (fd, wantsBigInts, request) => {
    checked(calls.fstat(fd, statValues), "fstat");
    return request || wantsBigInts ? copyOf(statValues, wantsBigInts) : statValues;
  }),
  statfs: offer(2, (path, wantsBigInts) => {
    onPath("statfs", path, statValues);
    return copyOf(statValues, wantsBigInts);
  }),
  access: withMode(1, "access", plainOnPath(2, "access")),
  existsSync: (path) => calls.access(terminated(path), C.F_OK) === 0,
  chmod: plainOnPath(2, "chmod"),
  fchmod: plainOnDescriptor(2, "fchmod"),
  chown: plainOnPath(3, "chown"),
  lchown: plainOnPath(3, "lchown"),
  fchown: plainOnDescriptor(3, "fchown"),
  utimes: plainOnPath(3, "utime"),
  lutimes: plainOnPath(3, "lutime"),
  futimes: plainOnDescriptor(3, "futime"),

  rename: offer(2, (from, to) => onPaths("rename", from, to)),
  link: offer(2, (from, to) => onPaths("link", from, to)),
  symlink: offer(3, (target, path) => onPaths("symlink", target, path)),
  copyFile: withMode(2, "copyFile", offer(3, copyFile)),
  unlink: plainOnPath(1, "unlink"),
  rmdir: plainOnPath(1, "rmdir"),
  readlink: offer(2, (path, encoding) => encoded(scratch.subarray(0, onPath("readlink", path, scratch)), encoding)),
  realpath: offer(2, (path, encoding) => encoded(scratch.subarray(0, onPath("realpath", path, scratch)), encoding)),
  mkdir: offer(3, (path, mode, isRecursive) => {
    if (!isRecursive) return void onPath("mkdir", path, mode);
    const first = checked(makeDirectories(shown(path), mode), "mkdir", shown(path));
    return first && realm.builtin("path").resolve(first);
  }),
  mkdtemp: offer(2, (prefix, encoding) => {
    const template = concatenate([typeof prefix === "string" ? toBytes(prefix) : prefix, toBytes("XXXXXX\0")]);
    checked(calls.mkdtemp(template), "mkdtemp", `${shown(prefix)}XXXXXX`);
    return encoded(template.subarray(0, -1), encoding);
  }),
  readdir: offer(3, (path, encoding, wantsTypes) => {
    const entries = listSorted(path, encoding, "scandir");
    const names = entries.map(([name]) => name);
    return wantsTypes ? [names, entries.map(([, type]) => type)] : names;
  }),

  cpSyncCheckPaths: (...args) => require("copy").checkPaths(...args),
  cpSyncOverrideFile: (...args) => require("copy").replaceFile(...args),
  cpSyncCopyDir: (...args) => require("copy").copyDirectory(...args),

  // For the loaders. The first gives 0 for a file, 1 for a directory, or an error.
  internalModuleStat(path) {
    const type = files.typeOf(terminated(path));
    return type < 0 ? type : Number(type === C.S_IFDIR);
  },
  legacyMainResolve,
  getFormatOfExtensionlessFile: () => 0,
};
