// The streams of the `zlib` module: zlib's and Brotli's.
"use strict";

const { calls } = engine;
const { AsyncWrap } = require("callbacks");
const { coded, missing } = require("errors");
const { defer } = require("loop");
const { toBytes, bytesOf, scratch, scratchText } = require("text");

// Constants that count up from `first`.
const counted = (prefix, names, first = 0) =>
  Object.fromEntries(names.split(" ").map((name, i) => [prefix + name, first + i]));

const results = counted(
  "Z_",
  "VERSION_ERROR BUF_ERROR MEM_ERROR DATA_ERROR STREAM_ERROR ERRNO OK STREAM_END NEED_DICT",
  -6,
);

const C = {
  __proto__: null,
  ...results,
  ...counted("Z_", "NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK"),
  ...counted("Z_", "DEFAULT_COMPRESSION NO_COMPRESSION BEST_SPEED", -1),
  Z_BEST_COMPRESSION: 9,
  ...counted("Z_", "DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED"),
  ...counted(
    "",
    "DEFLATE INFLATE GZIP GUNZIP DEFLATERAW INFLATERAW UNZIP BROTLI_DECODE BROTLI_ENCODE ZSTD_COMPRESS ZSTD_DECOMPRESS",
    1,
  ),
  Z_MIN_WINDOWBITS: 8,
  Z_MAX_WINDOWBITS: 15,
  Z_DEFAULT_WINDOWBITS: 15,
  Z_MIN_CHUNK: 64,
  Z_MAX_CHUNK: Infinity,
  Z_DEFAULT_CHUNK: 16384,
  Z_MIN_MEMLEVEL: 1,
  Z_MAX_MEMLEVEL: 9,
  Z_DEFAULT_MEMLEVEL: 8,
  Z_MIN_LEVEL: -1,
  Z_MAX_LEVEL: 9,
  Z_DEFAULT_LEVEL: -1,
  ...counted("BROTLI_OPERATION_", "PROCESS FLUSH FINISH EMIT_METADATA"),
  ...counted(
    "BROTLI_PARAM_",
    "MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT LARGE_WINDOW NPOSTFIX NDIRECT",
  ),
  ...counted("BROTLI_MODE_", "GENERIC TEXT FONT"),
  ...counted("BROTLI_DECODER_RESULT_", "ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT"),
  ...counted("BROTLI_DECODER_PARAM_", "DISABLE_RING_BUFFER_REALLOCATION LARGE_WINDOW"),
  BROTLI_DEFAULT_MODE: 0,
  BROTLI_MIN_QUALITY: 0,
  BROTLI_MAX_QUALITY: 11,
  BROTLI_DEFAULT_QUALITY: 11,
  BROTLI_MIN_WINDOW_BITS: 10,
  BROTLI_MAX_WINDOW_BITS: 24,
  BROTLI_LARGE_MAX_WINDOW_BITS: 30,
  BROTLI_DEFAULT_WINDOW: 22,
  BROTLI_MIN_INPUT_BLOCK_BITS: 16,
  BROTLI_MAX_INPUT_BLOCK_BITS: 24,
  // The module does not load without these.
  ...counted("ZSTD_e_", "continue flush end"),
  ZSTD_c_compressionLevel: 100,
  ZSTD_d_windowLogMax: 100,
};

const GZIP_MAGIC = [0x1f, 0x8b];

// Frees the streams that were never closed.
const abandoned = new FinalizationRegistry(({ free, stream }) => free(stream));

// For subclasses. `step` returns the arguments for `onerror`, if it fails.
const [begin, step] = [Symbol("begin"), Symbol("step")];

class Codec extends AsyncWrap {
  // How many bytes of the output and of the input the last write left unused.
  #unused;
  #onWritten;
  #held;

  constructor() {
    super("ZLIB");
  }

  [begin](stream, free, unused = this.#unused, onWritten = this.#onWritten) {
    this.close();
    this.#held = { stream, free };
    this.#unused = unused;
    this.#onWritten = onWritten;
    abandoned.register(this, this.#held, this);
    return stream;
  }

  #process(flush, input, inputStart, inputLength, output, outputStart, outputLength) {
    const counts = new Uint32Array(2);
    const failure = this[step](
      this.#held.stream,
      flush,
      bytesOf(input ?? 0).subarray(inputStart, inputStart + inputLength),
      bytesOf(output).subarray(outputStart, outputStart + outputLength),
      counts,
    );
    this.#unused.set(counts.reverse());
    return failure;
  }

  writeSync(...args) {
    const failure = this.#process(...args);
    if (failure) AsyncWrap.emitNow(this, "onerror", ...failure);
  }

  write(...args) {
    const failure = this.#process(...args);
    this.onwritten = this.#onWritten;
    defer(() => (failure ? AsyncWrap.emit(this, "onerror", ...failure) : AsyncWrap.emit(this, "onwritten")));
  }

  close() {
    this.#held?.free(this.#held.stream);
    this.#held = undefined;
    abandoned.unregister(this);
  }
}

class Zlib extends Codec {
  #mode;
  #deflates;
  #stream;
  #dictionary;
  // The first bytes of the input, which tell whether UNZIP has been given gzip.
  #magic = [];

  constructor(mode) {
    super();
    this.#mode = mode;
    this.#deflates = mode === C.DEFLATE || mode === C.GZIP || mode === C.DEFLATERAW;
  }

  init(bits, level, memLevel, strategy, unused, onWritten, dictionary) {
    const windowBits = {
      [C.GZIP]: bits + 16,
      [C.GUNZIP]: bits + 16,
      [C.UNZIP]: bits + 32,
      [C.DEFLATERAW]: -bits,
      [C.INFLATERAW]: -bits,
    };
    this.#stream = this[begin](
      calls.zlibNew(),
      this.#deflates ? calls.deflateFree : calls.inflateFree,
      unused,
      onWritten,
    );
    const setUp = this.#deflates ? calls.deflateInit : calls.inflateInit;
    if (!this.#stream || setUp(this.#stream, windowBits[this.#mode] ?? bits, level, memLevel, strategy) !== C.Z_OK) {
      throw coded(Error, "ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed");
    }
    this.#dictionary = dictionary?.byteLength ? bytesOf(dictionary).slice() : undefined;
    this.#setDictionary();
  }

  #setDictionary() {
    if (!this.#dictionary || this.#mode === C.GZIP) return;
    if (this.#deflates) calls.deflateSetDictionary(this.#stream, this.#dictionary);
    else if (this.#mode === C.INFLATERAW) calls.inflateSetDictionary(this.#stream, this.#dictionary);
  }

  reset() {
    (this.#deflates ? calls.deflateReset : calls.inflateReset)(this.#stream);
    this.#setDictionary();
  }

  params(level, strategy) {
    if (this.#deflates) calls.deflateParams(this.#stream, level, strategy);
  }

  #inflate(stream, flush, input, output, counts) {
    this.#magic.push(...input.subarray(0, GZIP_MAGIC.length - this.#magic.length));
    const isGzip =
      this.#mode === C.GUNZIP || (this.#mode === C.UNZIP && GZIP_MAGIC.every((byte, i) => this.#magic[i] === byte));
    const goOn = () =>
      calls.inflate(
        stream,
        flush,
        input.subarray(input.length - counts[0]),
        output.subarray(output.length - counts[1]),
        counts,
      );
    let result = calls.inflate(stream, flush, input, output, counts);
    if (result === C.Z_NEED_DICT && this.#dictionary && calls.inflateSetDictionary(stream, this.#dictionary) === C.Z_OK)
      result = goOn();
    // A file of gzip may have several members, and zeros after them.
    while (isGzip && result === C.Z_STREAM_END && counts[0] > 0 && input.at(-counts[0]) !== 0) {
      this.reset();
      result = goOn();
    }
    return result;
  }

  [step](stream, flush, input, output, counts) {
    let result = this.#deflates
      ? calls.deflate(stream, flush, input, output, counts)
      : this.#inflate(stream, flush, input, output, counts);
    let message = result === C.Z_NEED_DICT ? `${this.#dictionary ? "Bad" : "Missing"} dictionary` : "zlib error";
    if (result === C.Z_OK || result === C.Z_BUF_ERROR) {
      if (counts[1] === 0 || flush !== C.Z_FINISH) return undefined;
      [result, message] = [C.Z_BUF_ERROR, "unexpected end of file"];
    }
    if (result === C.Z_STREAM_END) return undefined;
    return [
      scratchText(calls.zlibMessage(stream, scratch)) || message,
      result,
      Object.keys(results).find((name) => results[name] === result),
    ];
  }
}

// `side` is Encoder or Decoder. `explain` turns a step's result into a failure, if it is one.
const brotliClass = (side, explain) =>
  class Brotli extends Codec {
    #parameters;

    init(parameters, unused, onWritten) {
      this.#parameters = parameters.slice();
      const stream = this[begin](calls[`brotli${side}New`](), calls[`brotli${side}Free`], unused, onWritten);
      const isSet = (value, key) => value === 2 ** 32 - 1 || calls[`brotli${side}Set`](stream, key, value);
      if (!stream || !parameters.every(isSet))
        throw coded(Error, "ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed");
    }

    reset() {
      this.init(this.#parameters);
    }
    params() {}
    [step](stream, flush, ...rest) {
      return explain(calls[`brotli${side}Step`](stream, flush, ...rest), stream, flush);
    }
  };

function explainDecoding(result, stream, flush) {
  if (result === C.BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT && flush === C.BROTLI_OPERATION_FINISH) {
    return ["unexpected end of file", C.Z_BUF_ERROR, "Z_BUF_ERROR"];
  }
  if (result !== C.BROTLI_DECODER_RESULT_ERROR) return undefined;
  const error = calls.brotliDecoderError(stream);
  return ["Decompression failed", error, `ERR_${scratchText(calls.brotliDecoderErrorName(error, scratch))}`];
}

module.exports = {
  constants: Object.freeze(C),
  Zlib,
  BrotliEncoder: brotliClass("Encoder", (hasWorked) =>
    hasWorked ? undefined : ["Compression failed", -1, "ERR_BROTLI_COMPRESSION_FAILED"],
  ),
  BrotliDecoder: brotliClass("Decoder", explainDecoding),
  ZstdCompress: missing("Zstandard"),
  ZstdDecompress: missing("Zstandard"),
  crc32: (data, initial) => calls.crc32(initial, typeof data === "string" ? toBytes(data) : data),
};
