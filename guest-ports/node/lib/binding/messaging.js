// `structuredClone`, and channels of messages within one thread.
"use strict";

const realm = require("realm");
const { missing } = require("errors");

const library = { createObject: undefined };

module.exports = {
  library,
  get DOMException() {
    return realm.perContext.DOMException;
  },
  get MessagePort() {
    return require("ports").MessagePort;
  },
  get MessageChannel() {
    return require("ports").MessageChannel;
  },
  broadcastChannel: (name) => require("ports").broadcastChannel(name),
  drainMessagePort: (port) => require("ports").drain(port),
  stopMessagePort: (port) => require("ports").stop(port),
  receiveMessageOnPort: (port) => require("ports").receive(port),
  moveMessagePortToContext: missing("moveMessagePortToContext"),
  structuredClone: (value, { transfer }) => require("clone").clone(value, transfer),
  setDeserializerCreateObjectFunction: (create) => {
    library.createObject = create;
  },
  exposeLazyDOMExceptionProperty: (global) =>
    require("globals").defineLazily(global, "DOMException", () => realm.perContext.DOMException),
};
