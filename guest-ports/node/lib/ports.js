// MessagePort. There is one thread, so a message goes straight to its receiver's queue.
"use strict";

const realm = require("realm");
const { clone, cloneError } = require("clone");
const { coded } = require("errors");
const { Handle, isActive, release, defer } = require("loop");
const { symbols, privateSymbols } = require("symbols");

const TRANSFERABLE = 1;

// Follows the last message from a port that has closed.
const CLOSED = Symbol("closed");

// The handle behind each port. The library makes a port an EventTarget, so it cannot be a Handle itself.
const handles = new WeakMap();

// One end of a channel. It has the `queue` of what it has been sent, the `group` of all the ends, and the `handle` that owns it.
class PortHandle extends Handle {
  isStarted = false;

  constructor(end) {
    super("MESSAGEPORT");
    this.end = Object.assign(end, { handle: this });
    this.port = Object.create(MessagePort.prototype);
    handles.set(this.port, this);
    this.port[privateSymbols.transfer_mode_private_symbol] = TRANSFERABLE;
    this.port[symbols.oninit]();
    this.schedule();
  }

  schedule() {
    defer(() => this.deliver());
  }

  deliver(isForced = false) {
    for (let count = this.end?.queue.length; count-- > 0 && this.end;) {
      if (this.end.queue[0] === CLOSED) return void this.port.close();
      if (!this.isStarted && !isForced) break;
      const { data, ports } = this.end.queue.shift();
      this.onmessage = () => realm.perContext.emitMessage.call(this.port, data, ports, "message");
      (isForced ? Handle.emitNow : Handle.emit)(this, "onmessage");
    }
    return undefined;
  }

  post(message) {
    for (const other of this.end?.group ?? []) {
      if (other === this.end) continue;
      other.queue.push(message());
      other.handle.schedule();
    }
  }

  [isActive]() {
    return true;
  }

  [release]() {
    if (this.end && !this.end.group.name) this.post(() => CLOSED);
    this.end?.group.delete(this.end);
    this.end = undefined;
  }
}

function join(group) {
  const end = { queue: [], group };
  group.add(end);
  return new PortHandle(end).port;
}

function handleOf(port) {
  if (!handles.has(port))
    throw coded(TypeError, "ERR_INVALID_ARG_TYPE", 'The "port" argument must be a MessagePort instance');
  return handles.get(port);
}

class MessagePort {
  constructor() {
    throw coded(TypeError, "ERR_CONSTRUCT_CALL_INVALID", "Illegal constructor");
  }

  postMessage(value, options) {
    const transfer = [...(options?.[Symbol.iterator] ? options : (options?.transfer ?? []))];
    if (transfer.includes(this)) throw cloneError("Transfer list contains source port");
    const ports = [];
    let first = { data: clone(value, transfer, ports), ports };
    handleOf(this).post(() => {
      const message = first ?? { data: clone(value), ports: [] };
      first = undefined;
      return message;
    });
  }

  start() {
    handleOf(this).isStarted = true;
    handleOf(this).schedule();
  }

  close() {
    handleOf(this).close(() => this[symbols.handle_onclose]());
  }
  ref() {
    handleOf(this).ref();
  }
  unref() {
    handleOf(this).unref();
  }
  hasRef() {
    return handleOf(this).end && handleOf(this).hasRef();
  }
}

class MessageChannel {
  constructor() {
    const group = new Set();
    this.port1 = join(group);
    this.port2 = join(group);
  }
}

const namedGroups = new Map();

function broadcastChannel(name) {
  if (!namedGroups.has(name)) namedGroups.set(name, Object.assign(new Set(), { name: [name] }));
  return join(namedGroups.get(name));
}

// Gives a port's end of its channel to a new port, and closes the old one.
function move(port) {
  const handle = handleOf(port);
  const { end } = handle;
  if (!end) throw cloneError("MessagePort in transfer list is already detached");
  handle.end = undefined;
  port.close();
  return new PortHandle(end).port;
}

function receive(port) {
  const queue = handleOf(port).end?.queue ?? [];
  return queue.length > 0 && queue[0] !== CLOSED ? queue.shift().data : symbols.no_message_symbol;
}

module.exports = {
  MessagePort,
  MessageChannel,
  broadcastChannel,
  move,
  receive,
  drain: (port) => handleOf(port).deliver(true),
  stop: (port) => {
    handleOf(port).isStarted = false;
  },
};
