// Gathers llhttp's events into the heads and bodies that the `http` module wants.
"use strict";

const { calls } = engine;
const { bufferOf } = require("realm");
const { AsyncWrap } = require("callbacks");
const { now } = require("loop");
const { encodings, toText, bytesOf, scratch, scratchText } = require("text");

// As glue/http.c numbers them.
const [
  MESSAGE_BEGIN,
  HEADERS_COMPLETE,
  MESSAGE_COMPLETE,
  CHUNK_HEADER,
  VALUE_COMPLETE,
  URL,
  STATUS,
  FIELD,
  VALUE,
  BODY,
  EXTENSION,
] = Array(11).keys();

// The indices at which the library puts its callbacks.
const [kOnMessageBegin, kOnHeaders, kOnHeadersComplete, kOnBody, kOnMessageComplete, kOnExecute, kOnTimeout] =
  Array(7).keys();

const [REQUEST, RESPONSE] = [1, 2];
const [HPE_PAUSED, HPE_USER] = [21, 24];
const MOST_EXTENSION_BYTES = 16384;

// What the host sends in place of a response to a request that it refuses.
const REFUSAL = /^wentle: .*/;

// llhttp's numbers after SOURCE are for RTSP, but for the last.
const [LAST_HTTP_METHOD, QUERY] = [33, 46];
const allMethods = Array.from({ length: QUERY + 1 }, (_, i) => scratchText(calls.httpMethodName(i, scratch)));
const methods = allMethods.filter((_, i) => i <= LAST_HTTP_METHOD || i === QUERY);

const head = new Float64Array(6);

// A server's parsers. For each it has when the present message began, which is undefined between messages, and whether
// its head has come.
class ConnectionsList {
  progress = new Map();

  #select(test) {
    return [...this.progress].filter(([, state]) => test(state)).map(([parser]) => parser);
  }

  all() {
    return this.#select(() => true);
  }
  idle() {
    return this.#select(({ began }) => began === undefined);
  }
  active() {
    return this.#select(({ began, hasExpired }) => began !== undefined && !hasExpired);
  }

  expired(headersTimeout, requestTimeout) {
    const isPast = (began, timeout) => timeout > 0 && began + timeout < now();
    return this.#select(
      (state) =>
        !state.hasExpired &&
        (state.hasExpired =
          isPast(state.began, requestTimeout) || (!state.hasHead && isPast(state.began, headersTimeout))),
    );
  }
}

class HTTPParser extends AsyncWrap {
  #state = new Uint8Array(calls.httpParserSize());
  #type;
  #mostHeadBytes;
  #connections;
  #buffer;
  #failure;
  #mustPause = false;
  #url = "";
  #status = "";
  #field = "";
  #value = "";
  #headers = [];
  #headBytes = 0;
  #extensionBytes = 0;

  initialize(type, resource, mostHeadBytes, lenientFlags, connections) {
    this.asyncReset(resource, type === REQUEST ? "HTTPINCOMINGMESSAGE" : "HTTPCLIENTREQUEST");
    calls.httpSetUp(this.#state, type, lenientFlags);
    this.#type = type;
    this.#mostHeadBytes = mostHeadBytes || require("options").options["--max-http-header-size"];
    this.#connections = connections?.progress;
    this.#connections?.set(this, { began: now() });
    this.#failure = undefined;
    this.#headBytes = 0;
    this.#mustPause = false;
  }

  #fail(code, reason) {
    this.#failure = { code, reason };
    return HPE_USER;
  }

  #text(start, end) {
    this.#headBytes += end - start;
    return toText(this.#buffer, start, end, encodings.latin1);
  }

  #takeHeaders() {
    const headers = this.#headers;
    this.#headers = [];
    this.#headBytes = 0;
    return headers;
  }

  #endHead() {
    calls.httpHead(this.#state, head);
    const [major, minor, method, code, isUpgrade, keepsAlive] = head;
    const line =
      this.#type === REQUEST ? [method, this.#url, undefined, undefined] : [undefined, undefined, code, this.#status];
    const progress = this.#connections?.get(this);
    if (progress) progress.hasHead = true;
    return (
      AsyncWrap.emitNow(
        this,
        kOnHeadersComplete,
        major,
        minor,
        this.#takeHeaders(),
        ...line,
        isUpgrade > 0,
        keepsAlive > 0,
      ) ?? 0
    );
  }

  #onEvent = (event, start, end) => {
    let result = 0;
    switch (event) {
      case MESSAGE_BEGIN:
        if (this.#connections?.has(this)) this.#connections.set(this, { began: now() });
        this.#url = this.#status = this.#field = this.#value = "";
        this.#takeHeaders();
        AsyncWrap.emitNow(this, kOnMessageBegin);
        break;
      case URL:
        this.#url += this.#text(start, end);
        break;
      case STATUS:
        this.#status += this.#text(start, end);
        break;
      case FIELD:
        this.#field += this.#text(start, end);
        break;
      case VALUE:
        this.#value += this.#text(start, end);
        break;
      case VALUE_COMPLETE:
        this.#headers.push(
          this.#field,
          /[ \t]/.test(this.#value.at(-1)) ? this.#value.replace(/[ \t]+$/, "") : this.#value,
        );
        this.#field = this.#value = "";
        break;
      case HEADERS_COMPLETE:
        result = this.#endHead();
        break;
      case CHUNK_HEADER:
        this.#extensionBytes = 0;
        break;
      case EXTENSION:
        this.#extensionBytes += end - start;
        if (this.#extensionBytes > MOST_EXTENSION_BYTES)
          return this.#fail("HPE_CHUNK_EXTENSIONS_OVERFLOW", "Chunk extensions overflow");
        break;
      case BODY:
        if (end > start) AsyncWrap.emitNow(this, kOnBody, bufferOf(bytesOf(this.#buffer).slice(start, end)));
        break;
      case MESSAGE_COMPLETE:
        if (this.#connections?.has(this)) this.#connections.set(this, {});
        if (this.#headers.length > 0) AsyncWrap.emitNow(this, kOnHeaders, this.#takeHeaders(), "");
        AsyncWrap.emitNow(this, kOnMessageComplete);
        break;
    }
    if (this.#headBytes >= this.#mostHeadBytes) return this.#fail("HPE_HEADER_OVERFLOW", "Header overflow");
    if (result || !this.#mustPause) return result;
    this.#mustPause = false;
    return HPE_PAUSED;
  };

  // Returns how many bytes it read, or an error.
  #parse(buffer) {
    const outer = this.#buffer;
    this.#buffer = buffer;
    try {
      const [error, bytesParsed] = calls.parseHttp(this.#state, buffer, this.#onEvent);
      if (this.#mustPause) calls.httpPause(this.#state);
      this.#mustPause = false;
      if (!error) return buffer && bytesParsed;
      const refusal = buffer && this.#type === RESPONSE ? REFUSAL.exec(toText(buffer))?.[0] : undefined;
      const { code, reason } = this.#failure ?? {
        code: scratchText(calls.httpErrorName(error, scratch)),
        reason: refusal ?? scratchText(calls.httpReason(this.#state, scratch)),
      };
      return Object.assign(new Error("Parse Error"), { bytesParsed, code, reason });
    } finally {
      this.#buffer = outer;
    }
  }

  execute(buffer) {
    return this.#parse(buffer);
  }
  finish() {
    return this.#parse(undefined);
  }
  getCurrentBuffer() {
    return bufferOf(bytesOf(this.#buffer ?? 0).slice());
  }
  remove() {
    this.#connections?.delete(this);
  }
  free() {
    AsyncWrap.destroy(this);
  }
  close() {
    this.free();
  }

  pause() {
    if (this.#buffer) this.#mustPause = true;
    else calls.httpPause(this.#state);
  }

  resume() {
    this.#mustPause = false;
    calls.httpResume(this.#state);
  }
}

Object.assign(HTTPParser, {
  REQUEST,
  RESPONSE,
  kOnMessageBegin,
  kOnHeaders,
  kOnHeadersComplete,
  kOnBody,
  kOnMessageComplete,
  kOnExecute,
  kOnTimeout,
  kLenientNone: 0,
  kLenientAll: 1023,
});

module.exports = { HTTPParser, ConnectionsList, methods, allMethods };
