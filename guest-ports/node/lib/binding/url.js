// Parsing URLs, with whatwg-url. That is slow, so URLs that need no change but to their dots are taken apart here.
"use strict";

const { coded } = require("errors");

const whatwg = () => require("packages")("whatwg-url/lib/url-state-machine");

// Where each part of the last URL begins or ends, as the Ada parser has it.
const urlComponents = new Uint32Array(9);
const OMITTED = 2 ** 32 - 1;
const SCHEMES = { __proto__: null, http: 0, https: 2, ws: 3, ftp: 4, wss: 5, file: 6 };
const NOT_SPECIAL = 1;
const DEFAULT_PORTS = { http: 80, https: 443 };

// The parts have been encoded. `host`, `port`, `query` and `fragment` may be null.
function join({ scheme, username = "", password = "", host, port, path, query, fragment }) {
  let href = `${scheme}:`;
  const protocolEnd = href.length;
  if (host !== null) href += `//${username}`;
  const usernameEnd = href.length;
  if (password) href += `:${password}`;
  const hostStart = href.length;
  if (username || password) href += "@";
  href += host ?? "";
  const hostEnd = href.length;
  if (port !== null) href += `:${port}`;
  if (host === null && path.startsWith("//")) href += "/.";
  const pathStart = href.length;
  href += path;
  const queryStart = query === null ? OMITTED : href.length;
  if (query !== null) href += `?${query}`;
  const fragmentStart = fragment === null ? OMITTED : href.length;
  if (fragment !== null) href += `#${fragment}`;
  urlComponents.set([
    protocolEnd,
    usernameEnd,
    hostStart,
    hostEnd,
    port ?? OMITTED,
    pathStart,
    queryStart,
    fragmentStart,
    SCHEMES[scheme] ?? NOT_SPECIAL,
  ]);
  return href;
}

const partsOf = (url) =>
  url && {
    ...url,
    host: url.host === null ? null : whatwg().serializeHost(url.host),
    path: whatwg().serializePath(url),
  };

const PATH = "(?:[\\w!$&'()*+,./;=@~-]+|%(?!2[eE]))*";
const REST = "(?:\\?([\\w!$%&()*+,./:;=?@~-]*))?(?:#([\\w!$%&()*+,./:;=?@~-]*))?$";
const NAME = "(?:(?!xn--)[a-z0-9-]+\\.)*(?!xn--)[a-z][a-z0-9-]*|127\\.0\\.0\\.1";
// The lookaheads keep a path from being matched in more than one way.
const SIMPLE = new RegExp(`^(?:file://|(https?)://(${NAME})(?::([1-9]\\d{0,4}))?)(?=(/${PATH})?)\\4${REST}`);
const SIMPLE_RELATIVE = new RegExp(`^(?!//)(?=(${PATH}))\\1${REST}`);

function withoutDots(path) {
  if (!path.includes("/.")) return path;
  const kept = [];
  const segments = path.split("/").slice(1);
  for (const segment of segments) {
    if (segment === "..") kept.pop();
    else if (segment !== ".") kept.push(segment);
  }
  if (/^\.\.?$/.test(segments.at(-1))) kept.push("");
  return `/${kept.join("/")}`;
}

function parseSimple(input, base) {
  const match = SIMPLE.exec(input);
  if (match) {
    const [, scheme = "file", host = "", port, path = "/", query = null, fragment = null] = match;
    if (port > 65535) return undefined;
    const isDefault = port === undefined || Number(port) === DEFAULT_PORTS[scheme];
    return { scheme, host, port: isDefault ? null : Number(port), path: withoutDots(path), query, fragment };
  }
  if (/^node:\w[\w/]*$/.test(input)) {
    return { scheme: "node", host: null, port: null, path: input.slice("node:".length), query: null, fragment: null };
  }
  const [, path, query = null, fragment = null] = (base?.host !== null && SIMPLE_RELATIVE.exec(input)) || [];
  if (!base || !path) return undefined;
  const folder = path.startsWith("/") ? "" : base.path.slice(0, base.path.lastIndexOf("/") + 1);
  return { ...base, path: withoutDots(folder + path), query, fragment };
}

function parseParts(input, base) {
  const simpleBase = base === undefined ? undefined : parseSimple(base);
  const simple = (base === undefined || simpleBase) && parseSimple(input, simpleBase);
  if (simple) return simple;
  if (base === undefined && !input.includes(":")) return null;
  const baseURL = base === undefined ? undefined : whatwg().parseURL(base.toWellFormed());
  return baseURL === null ? null : partsOf(whatwg().parseURL(input.toWellFormed(), { baseURL }));
}

function parse(input, base, throws) {
  const parts = parseParts(input, base);
  if (parts || !throws) return parts ? join(parts) : undefined;
  throw Object.assign(
    coded(TypeError, "ERR_INVALID_URL", "Invalid URL"),
    { input },
    base === undefined ? {} : { base },
  );
}

// The URL standard's setters, in the order of the library's `updateActions`.
function settersFor(url) {
  const { basicURLParse, cannotHaveAUsernamePasswordPort, hasAnOpaquePath, setTheUsername, setThePassword } = whatwg();
  const reparse = (stateOverride, text) => basicURLParse(text, { url, stateOverride });
  const hasAuthority = !cannotHaveAUsernamePasswordPort(url);
  const hasSegments = !hasAnOpaquePath(url);
  const suffix = (part, mark) => (text) => {
    url[part] = text ? "" : null;
    if (text) reparse(part, text.startsWith(mark) ? text.slice(1) : text);
    else if (!hasSegments && url.query === null && url.fragment === null) url.path = url.path.replace(/ +$/, "");
  };
  return [
    (text) => reparse("scheme start", `${text}:`),
    (text) => hasSegments && reparse("host", text),
    (text) => hasSegments && reparse("hostname", text),
    (text) => hasAuthority && (text ? reparse("port", text) : (url.port = null)),
    (text) => hasAuthority && setTheUsername(url, text),
    (text) => hasAuthority && setThePassword(url, text),
    (text) => hasSegments && (url.path = []) && reparse("path start", text),
    suffix("query", "?"),
    suffix("fragment", "#"),
  ];
}

function update(href, action, text) {
  const url = whatwg().parseURL(href);
  const set = settersFor(url)[action];
  if (!set) return parse(text) ?? false;
  set(text.toWellFormed());
  return join(partsOf(url));
}

function pathToFileURL(path, isWindows, host = "") {
  const encoded = path.replace(/[\0\t\n\r "#%?[\\\]^|~]/g, (character) =>
    isWindows && character === "\\" ? "/" : `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
  return parse(`file://${host}${encoded.startsWith("/") ? "" : "/"}${encoded}`, undefined, true);
}

function domainToASCII(name) {
  const url = whatwg().parseURL("ws://x");
  return whatwg().basicURLParse(name.toWellFormed(), { url, stateOverride: "hostname" }) ? partsOf(url).host : "";
}

const toUnicode = (name) => require("packages")("tr46/index").toUnicode(name).domain;

function format(href, keepsFragment, showsUnicode, keepsQuery, keepsCredentials) {
  const parts = parseParts(href);
  if (!keepsFragment) parts.fragment = null;
  if (!keepsQuery) parts.query = null;
  if (!keepsCredentials) parts.username = parts.password = "";
  if (showsUnicode && parts.host) parts.host = toUnicode(parts.host);
  return join(parts);
}

module.exports = {
  urlComponents,
  parse,
  update,
  format,
  pathToFileURL,
  domainToASCII,
  domainToUnicode: (name) => toUnicode(domainToASCII(name)),
  canParse: (input, base) => parseParts(input, base) !== null,
  getOrigin(input) {
    const url = whatwg().parseURL(input);
    return url ? whatwg().serializeURLOrigin(url) : undefined;
  },
};
