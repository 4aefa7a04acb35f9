// What sockets, pipes and terminals share: reading, writing, listening and connecting, as libuv's streams do.
"use strict";

const {
  calls,
  constants: {
    fs: { S_IFSOCK },
    system,
  },
} = engine;
const realm = require("realm");
const { requestClass } = require("callbacks");
const { uv } = require("errors");
const { typeOfDescriptor } = require("files");
const loop = require("loop");
const { encodings, encodingNamed, toBytes, bytesOf, concatenate } = require("text");

const { Handle, Watcher, POLLIN, POLLOUT, isActive, release } = loop;

// Results that the library reads after a call or in a callback.
const streamBaseState = new Int32Array(5);
const [kReadBytesOrError, kArrayBufferOffset, kBytesWritten, kLastWriteWasAsync] = [0, 1, 2, 3];

const LAST_STANDARD_FD = 2;

// How many reads a stream gets before the others have their turn.
const READS_IN_A_TURN = 32;

const received = new Uint8Array(65536);
const passedFd = new Int32Array(1);

// For subclasses: to take a descriptor, to connect it, and to make the handle for one that has been accepted or passed.
const [adopt, connect, makePeer] = [Symbol("adopt"), Symbol("connect"), Symbol("makePeer")];

class Stream extends Handle {
  #fd = -1;
  #watcher;
  #isSocket = false;
  #blocks = false;
  #isReading = false;
  #isListening = false;
  #isShut = false;
  #connection;
  #shutdown;
  // Each has a `request`, the `bytes` that are left, and a descriptor that is to be `passed` with them.
  #writes = [];
  #userBuffer;
  #bytesRead = 0;
  #bytesWritten = 0;

  get fd() {
    return this.#fd < 0 ? uv.EBADF : this.#fd;
  }
  get bytesRead() {
    return this.#bytesRead;
  }
  get bytesWritten() {
    return this.#bytesWritten;
  }
  get writeQueueSize() {
    return this.#writes.reduce((size, { bytes }) => size + bytes.length, 0);
  }

  // The standard streams are shared with other processes, so they stay blocking. That also loses no output at exit.
  [adopt](fd, isSocket = typeOfDescriptor(fd) === S_IFSOCK) {
    this.#fd = fd;
    this.#isSocket = isSocket;
    this.#blocks = fd <= LAST_STANDARD_FD;
    if (!isSocket && !this.#blocks) calls.setBlocking(fd, false);
    this.#watcher = new Watcher(fd, (events) => this.#onReady(events));
    this.#updateWatcher();
    return 0;
  }

  open(fd) {
    return Math.min(typeOfDescriptor(fd), 0) || this[adopt](fd);
  }

  setBlocking(blocks) {
    this.#blocks = blocks;
    return this.#fd < 0 ? uv.EINVAL : 0;
  }

  [isActive]() {
    return Boolean(this.#isReading || this.#isListening || this.#connection || this.#writes.length);
  }

  #updateWatcher() {
    const reads = (this.#isReading && !this.#connection) || this.#isListening;
    this.#watcher?.want((reads ? POLLIN : 0) | (this.#connection || this.#writes.length ? POLLOUT : 0));
  }

  #onReady(events) {
    if (this.#connection) this.#finishConnecting();
    else if (this.#isListening) this.#accept();
    else if (events & POLLIN) this.#read();
    if (events & POLLOUT) this.#flush();
    this.#updateWatcher();
  }

  listen(backlog) {
    const error = calls.listen(this.#fd, backlog);
    this.#isListening = !error;
    this.#updateWatcher();
    return error;
  }

  #accept() {
    const fd = calls.accept(this.#fd);
    if (fd >= 0) Handle.emit(this, "onconnection", 0, this[makePeer](fd));
    else if (fd !== uv.EAGAIN && fd !== uv.ECONNABORTED) Handle.emit(this, "onconnection", fd);
  }

  // Returns an error only if `isReportedNow` says so. The request gets any other.
  [connect](request, address, isReportedNow) {
    const error = calls.connect(this.#fd, address);
    if (error === -engine.constants.errno.EINPROGRESS) {
      loop.requests.add((this.#connection = request));
      this.#updateWatcher();
    } else if (error && isReportedNow(error)) {
      return error;
    } else {
      loop.complete(request, error, this, request, !error, !error);
    }
    return 0;
  }

  #finishConnecting() {
    const [request, error] = [
      this.#connection,
      -Math.abs(calls.getsockopt(this.#fd, system.SOL_SOCKET, system.SO_ERROR)),
    ];
    this.#connection = undefined;
    loop.requests.delete(request);
    Handle.complete(request, error || 0, this, request, !error, !error);
  }

  readStart() {
    if (this.#fd < 0) return uv.ENOTCONN;
    this.#isReading = true;
    this.#updateWatcher();
    return 0;
  }

  readStop() {
    this.#isReading = false;
    this.#updateWatcher();
    return 0;
  }

  useUserBuffer(buffer) {
    this.#userBuffer = buffer;
  }

  #read() {
    for (let reads = 0; this.#isReading && reads < READS_IN_A_TURN; reads++) {
      const room = this.#userBuffer ?? received;
      const count = this.#isSocket
        ? calls.receive(this.#fd, room, passedFd)
        : calls.read(this.#fd, room, 0, room.length);
      if (count === uv.EAGAIN) return;
      if (this.#isSocket && passedFd[0] >= 0) this.pendingHandle = this[makePeer](passedFd[0]);
      this.#isReading = count > 0;
      this.#bytesRead += Math.max(count, 0);
      streamBaseState[kReadBytesOrError] = count || uv.EOF;
      streamBaseState[kArrayBufferOffset] = 0;
      const next = Handle.emit(
        this,
        "onread",
        count > 0 && !this.#userBuffer ? received.buffer.slice(0, count) : undefined,
      );
      if (this.#userBuffer && ArrayBuffer.isView(next)) this.#userBuffer = next;
      // Only a socket can be read again without the risk of waiting.
      if (count < room.length || !this.#isSocket) return;
    }
  }

  // Writes what it can. Returns zero if that was all, or an error.
  #send(write) {
    while (write.bytes.length > 0) {
      const { bytes, passed } = write;
      if (this.#blocks && passed < 0) return realm.writeAll(this.#fd, bytes);
      const count = this.#isSocket
        ? calls.send(this.#fd, bytes, 0, bytes.length, passed)
        : calls.write(this.#fd, bytes, 0, bytes.length);
      if (count < 0) return count;
      Object.assign(write, { bytes: bytes.subarray(count), passed: -1 });
    }
    return 0;
  }

  #write(request, bytes, handle) {
    streamBaseState[kBytesWritten] = bytes.length;
    streamBaseState[kLastWriteWasAsync] = false;
    if (this.#fd < 0 || this.#isShut) return this.#isShut ? uv.EPIPE : uv.EBADF;
    if (handle && handle.fd < 0) return uv.EBADF;
    this.#bytesWritten += bytes.length;
    const write = { request, bytes, passed: handle?.fd ?? -1 };
    const error = this.#writes.length > 0 || this.#connection ? uv.EAGAIN : this.#send(write);
    if (error !== uv.EAGAIN) return error;
    streamBaseState[kLastWriteWasAsync] = true;
    loop.requests.add(request);
    this.#writes.push(write);
    this.#updateWatcher();
    return 0;
  }

  #flush() {
    for (let error; this.#writes.length > 0 && (error = this.#send(this.#writes[0])) !== uv.EAGAIN;) {
      loop.complete(this.#writes.shift().request, error);
    }
    if (this.#shutdown && this.#writes.length === 0) {
      loop.complete(this.#shutdown, calls.shutdown(this.#fd));
      this.#shutdown = undefined;
    }
  }

  writeBuffer(request, buffer, handle) {
    if (!ArrayBuffer.isView(buffer))
      throw require("errors").coded(TypeError, "ERR_INVALID_ARG_TYPE", "Second argument must be a buffer");
    return this.#write(request, bytesOf(buffer), handle);
  }

  writeUtf8String(request, text, handle) {
    return this.#write(request, toBytes(text), handle);
  }
  writeAsciiString(request, text) {
    return this.#write(request, toBytes(text, encodings.ascii));
  }
  writeLatin1String(request, text) {
    return this.#write(request, toBytes(text, encodings.latin1));
  }
  writeUcs2String(request, text) {
    return this.#write(request, toBytes(text, encodings.utf16le));
  }

  // Unless they are all buffers, each chunk is followed by its encoding.
  writev(request, chunks, areAllBuffers) {
    const pieces = areAllBuffers
      ? chunks
      : chunks.flatMap((chunk, i) =>
          i % 2 ? [] : [typeof chunk === "string" ? toBytes(chunk, encodingNamed(chunks[i + 1])) : chunk],
        );
    return this.#write(request, concatenate(pieces));
  }

  shutdown(request) {
    if (this.#fd < 0 || this.#isShut) return uv.ENOTCONN;
    this.#isShut = true;
    this.#shutdown = request;
    if (!this.#connection) this.#flush();
    return 0;
  }

  [release]() {
    const unfinished = [this.#connection, ...this.#writes.map(({ request }) => request), this.#shutdown];
    for (const request of unfinished) if (request) loop.complete(request, uv.ECANCELED, this, request, false, false);
    this.#isReading = this.#isListening = false;
    this.#connection = this.#shutdown = undefined;
    this.#writes = [];
    this.#updateWatcher();
    if (this.#fd > LAST_STANDARD_FD) calls.close(this.#fd);
    this.#fd = -1;
  }
}

module.exports = {
  Stream,
  adopt,
  connect,
  makePeer,
  binding: {
    streamBaseState,
    kReadBytesOrError,
    kArrayBufferOffset,
    kBytesWritten,
    kLastWriteWasAsync,
    LibuvStreamWrap: Stream,
    WriteWrap: requestClass("WriteWrap", "WRITEWRAP"),
    ShutdownWrap: requestClass("ShutdownWrap", "SHUTDOWNWRAP"),
  },
};
