// Hashes, what is built on them, and random numbers. There are no ciphers and no public keys.
"use strict";

const { calls } = engine;
const realm = require("realm");
const { AsyncWrap } = require("callbacks");
const { checked, coded, partial, unavailable } = require("errors");
const { defer } = require("loop");
const { encodings, encodingNamed, toBytes, toText, bytesOf, concatenate } = require("text");

// In the order of glue/hashes.c.
const algorithms = [
  "md5",
  "sha1",
  "sha224",
  "sha256",
  "sha384",
  "sha512",
  "sha512-224",
  "sha512-256",
  "sha3-224",
  "sha3-256",
  "sha3-384",
  "sha3-512",
  "ripemd160",
  "blake2b512",
  "blake2s256",
];

const [kCryptoJobAsync, kCryptoJobSync] = [0, 1];
const [kSignJobModeSign, kSignJobModeVerify] = [0, 1];
const kKeyTypeSecret = 0;

const plainName = (name) =>
  name
    .toLowerCase()
    .replace(/^(rsa-|ssl3-)|withrsaencryption$|[-/]/g, "")
    .replace(/^(rmd160|ripemd)$/, "ripemd160");
const indexOf = (name) => algorithms.findIndex((algorithm) => plainName(algorithm) === plainName(name));

function algorithmNamed(name, Type = TypeError) {
  if (indexOf(name) < 0) throw coded(Type, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`);
  return indexOf(name);
}

const inputOf = (data, encoding) => (typeof data === "string" ? toBytes(data, encodingNamed(encoding)) : data);

// Node gives a Buffer for a name that is no encoding.
function outputOf(bytes, name) {
  const encoding = encodingNamed(name, null);
  return encoding === null ? realm.bufferOf(bytes.slice()) : toText(bytes, 0, undefined, encoding);
}

function begin(algorithm, ...pieces) {
  const state = new Uint8Array(calls.hashStateSize());
  calls.hashInit(algorithm, state);
  for (const piece of pieces) calls.hashUpdate(algorithm, state, piece);
  return state;
}

// Leaves the state as it is.
function finish(algorithm, state, ...pieces) {
  const [copy, digest] = [state.slice(), new Uint8Array(calls.hashSize(algorithm))];
  for (const piece of pieces) calls.hashUpdate(algorithm, copy, piece);
  calls.hashFinish(algorithm, copy, digest);
  return digest;
}

class Hash {
  #algorithm;
  #state;

  constructor(source, length) {
    this.#algorithm = source instanceof Hash ? source.#algorithm : indexOf(source);
    if (this.#algorithm < 0) throw coded(Error, "ERR_OSSL_EVP_UNSUPPORTED", `Digest method not supported: ${source}`);
    if (length !== undefined && length !== calls.hashSize(this.#algorithm)) {
      throw coded(Error, "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH", "Unsupported output length for this digest");
    }
    this.#state = source instanceof Hash ? source.#state.slice() : begin(this.#algorithm);
  }

  update(data, encoding) {
    return calls.hashUpdate(this.#algorithm, this.#state, inputOf(data, encoding)) === 0;
  }
  digest(encoding) {
    return outputOf(finish(this.#algorithm, this.#state), encoding);
  }
}

class KeyObjectHandle {
  #bytes;

  init(type, data) {
    if (type !== kKeyTypeSecret) throw unavailable("A public or private key");
    this.#bytes = bytesOf(data).slice();
  }

  initJwk({ kty, k }) {
    this.init(kty === "oct" ? kKeyTypeSecret : undefined, toBytes(k ?? "", encodings.base64url));
    return kKeyTypeSecret;
  }

  export() {
    return realm.bufferOf(this.#bytes.slice());
  }
  exportJwk(key) {
    return Object.assign(key, { kty: "oct", k: toText(this.#bytes, 0, undefined, encodings.base64url) });
  }
  getSymmetricKeySize() {
    return this.#bytes.length;
  }
  keyDetail(details) {
    return Object.assign(details, { length: 8 * this.#bytes.length });
  }
  equals(other) {
    return this.#bytes.length === other.#bytes.length && areEqual(this.#bytes, other.#bytes);
  }
}

// The library passes a key as bytes, as a handle, or as a KeyObject.
const keyBytes = (key) => bytesOf(typeof key.export === "function" ? key.export() : key);

// The inner and the outer state of HMAC, once they have hashed the key.
function keyedStates(algorithm, key) {
  const block = new Uint8Array(calls.hashBlockSize(algorithm));
  const bytes = keyBytes(key);
  block.set(bytes.length > block.length ? finish(algorithm, begin(algorithm, bytes)) : bytes);
  return [0x36, 0x5c].map((pad) =>
    begin(
      algorithm,
      block.map((byte) => byte ^ pad),
    ),
  );
}

const authenticate = (algorithm, [inner, outer], ...pieces) =>
  finish(algorithm, outer, finish(algorithm, inner, ...pieces));

class Hmac {
  #algorithm;
  #states;

  init(name, key) {
    this.#states = keyedStates((this.#algorithm = algorithmNamed(name, Error)), key);
  }
  update(data, encoding) {
    return calls.hashUpdate(this.#algorithm, this.#states[0], inputOf(data, encoding)) === 0;
  }
  digest(encoding) {
    return outputOf(authenticate(this.#algorithm, this.#states), encoding);
  }
}

// Joins blocks, each made from its number and the one before, until there are enough bytes.
function expand(algorithm, length, makeBlock) {
  const blocks = [];
  for (let size = 0; size < length; size += calls.hashSize(algorithm))
    blocks.push(makeBlock(blocks.length + 1, blocks.at(-1)));
  return concatenate(blocks).slice(0, length);
}

function pbkdf2(algorithm, password, salt, rounds, length) {
  const states = keyedStates(algorithm, password);
  return expand(algorithm, length, (number) => {
    const block = authenticate(algorithm, states, salt, Uint8Array.of(number >> 24, number >> 16, number >> 8, number));
    calls.iterateHmac(algorithm, ...states, block, rounds - 1);
    return block;
  });
}

function hkdf(algorithm, key, salt, info, length) {
  const states = keyedStates(algorithm, authenticate(algorithm, keyedStates(algorithm, salt), keyBytes(key)));
  return expand(algorithm, length, (number, last) =>
    authenticate(algorithm, states, last ?? "", info, Uint8Array.of(number)),
  );
}

function scrypt(password, salt, cost, blockSize, parallelism, length) {
  const [sha256, size] = [indexOf("sha256"), 128 * blockSize];
  const [blocks, work] = [pbkdf2(sha256, password, salt, 1, parallelism * size), new Uint8Array((cost + 1) * size)];
  for (let start = 0; start < blocks.length; start += size)
    calls.scryptMix(blocks.subarray(start), work, cost, blockSize);
  return pbkdf2(sha256, password, blocks, 1, length);
}

function fillRandomly(buffer, offset = 0, size = buffer.byteLength) {
  for (let done = 0; done < size;) done += checked(calls.getrandom(buffer, offset + done, size - done), "getrandom");
  return buffer;
}

function areEqual(one, other) {
  return bytesOf(one).reduce((difference, byte, i) => difference | (byte ^ other[i]), 0) === 0;
}

function timingSafeEqual(one, other) {
  [one, other].forEach((buffer, i) => {
    if (ArrayBuffer.isView(buffer) || engine.types.isAnyArrayBuffer(buffer)) return;
    throw coded(
      TypeError,
      "ERR_INVALID_ARG_TYPE",
      `The "buf${i + 1}" argument must be an instance of ArrayBuffer, Buffer, TypedArray, or DataView.`,
    );
  });
  if (one.byteLength !== other.byteLength) {
    throw coded(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
  }
  return areEqual(one, bytesOf(other));
}

// A class of jobs. `prepare` checks the arguments, and returns the function that does the work.
const job = (type, prepare) =>
  class Job extends AsyncWrap {
    #mode;
    #work;

    constructor(mode, ...args) {
      super(type);
      this.#mode = mode;
      this.#work = prepare(...args);
    }

    run() {
      const result = this.#work();
      return this.#mode === kCryptoJobSync
        ? [undefined, result]
        : defer(() => AsyncWrap.emit(this, "ondone", undefined, result));
    }
  };

// Settings of TLS are the host's, so a context holds none.
class SecureContext {}
for (const name of [
  "init",
  "addCACert",
  "addRootCerts",
  "setCiphers",
  "setCipherSuites",
  "setECDHCurve",
  "setOptions",
  "setSigalgs",
  "setSessionIdContext",
  "setSessionTimeout",
  "setMinProto",
  "setMaxProto",
  "setAllowPartialTrustChain",
]) {
  SecureContext.prototype[name] = () => {};
}

module.exports = partial("This part of crypto", {
  kCryptoJobAsync,
  kCryptoJobSync,
  kSignJobModeSign,
  kSignJobModeVerify,
  kKeyTypeSecret,
  kKeyTypePublic: 1,
  kKeyTypePrivate: 2,
  Hash,
  Hmac,
  KeyObjectHandle,
  SecureContext,
  timingSafeEqual,
  createNativeKeyObjectClass: (derive) => derive(class NativeKeyObject {}),
  getHashes: () => algorithms,
  getCachedAliases: () => ({ __proto__: null }),
  getCiphers: () => [],
  getCurves: () => [],
  getSSLCiphers: () => [],
  getBundledRootCertificates: () => [],
  getExtraCACertificates: () => [],
  getSystemCACertificates: () => [],
  startLoadingCertificatesOffThread() {},
  getFipsCrypto: () => 0,
  secureBuffer: (size) => realm.bufferOf(new Uint8Array(size)),

  oneShotDigest(name, id, cache, data, encoding) {
    const hash = new Hash(name);
    hash.update(data);
    return hash.digest(encoding);
  },

  RandomBytesJob: job(
    "RANDOMBYTESREQUEST",
    (...args) =>
      () =>
        void fillRandomly(...args),
  ),
  HashJob: job(
    "HASHREQUEST",
    (name, data) => () => finish(algorithmNamed(name), begin(algorithmNamed(name), data)).buffer,
  ),
  HmacJob: job("SIGNREQUEST", (mode, name, key, data, signature) => () => {
    const code = authenticate(algorithmNamed(name), keyedStates(algorithmNamed(name), key), data);
    return mode === kSignJobModeSign ? code.buffer : code.length === signature.byteLength && areEqual(signature, code);
  }),
  SecretKeyGenJob: job("KEYGENREQUEST", (bits) => () => {
    const key = new KeyObjectHandle();
    key.init(kKeyTypeSecret, fillRandomly(new Uint8Array(bits / 8)));
    return key;
  }),
  PBKDF2Job: job("PBKDF2REQUEST", (password, salt, rounds, length, name) => {
    const algorithm = algorithmNamed(name);
    return () => pbkdf2(algorithm, password, salt, rounds, length).buffer;
  }),
  HKDFJob: job("DERIVEBITSREQUEST", (name, key, salt, info, length) => {
    const algorithm = algorithmNamed(name);
    if (length > 255 * calls.hashSize(algorithm))
      throw coded(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
    return () => hkdf(algorithm, key, salt, info, length).buffer;
  }),
  ScryptJob: job("SCRYPTREQUEST", (password, salt, cost, blockSize, parallelism, mostMemory, length) => {
    const isValid = cost > 1 && (cost & (cost - 1)) === 0 && cost < 2 ** (16 * blockSize);
    if (!isValid || 128 * blockSize * (cost + 2 + parallelism) > mostMemory) {
      throw coded(
        RangeError,
        "ERR_CRYPTO_INVALID_SCRYPT_PARAMS",
        `Invalid scrypt params${isValid ? ": memory limit exceeded" : ""}`,
      );
    }
    return () => scrypt(password, salt, cost, blockSize, parallelism, length).buffer;
  }),
});
