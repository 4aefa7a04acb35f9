// zlib and Brotli. A stream is an address. A step takes (stream, action, input, output, counts), and leaves in the two
// counts how many bytes of the input and the output are unused.

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <stdlib.h>
#include <zlib.h>

#include "calls.h"

#define STREAM ((void *)(uintptr_t)WIDE(0))
#define COUNTS ((uint32_t *)DATA(4))

static int step_zlib(int (*step)(z_stream *, int), const struct argument *arguments) {
    z_stream *stream = STREAM;
    stream->next_in = DATA(2), stream->avail_in = SIZE(2), stream->next_out = DATA(3), stream->avail_out = SIZE(3);
    int result = step(stream, INT(1));
    COUNTS[0] = stream->avail_in, COUNTS[1] = stream->avail_out;
    // The buffers are not ours to keep.
    stream->avail_in = stream->avail_out = 0;
    return result;
}

static int step_brotli(bool encodes, const struct argument *arguments) {
    const uint8_t *input = DATA(2);
    uint8_t *output = DATA(3);
    size_t unread = SIZE(2), room = SIZE(3);
    int result = encodes ? BrotliEncoderCompressStream(STREAM, INT(1), &unread, &input, &room, &output, NULL)
                         : (int)BrotliDecoderDecompressStream(STREAM, &unread, &input, &room, &output, NULL);
    COUNTS[0] = unread, COUNTS[1] = room;
    return result;
}

#define CALLS(CALL)                                                                                           \
    CALL(crc32, crc32_z(WIDE(0), DATA(1), SIZE(1)))                                                           \
    CALL(zlibNew, (uintptr_t)calloc(1, sizeof(z_stream)))                                                     \
    CALL(zlibMessage, copy_text(((z_stream *)STREAM)->msg, &arguments[1]))                                    \
    /* (stream, windowBits, level, memLevel, strategy) */                                                     \
    CALL(deflateInit, deflateInit2(STREAM, INT(2), Z_DEFLATED, INT(1), INT(3), INT(4)))                       \
    CALL(deflate, step_zlib(deflate, arguments))                                                              \
    CALL(deflateParams, deflateParams(STREAM, INT(1), INT(2)))                                                \
    CALL(deflateSetDictionary, deflateSetDictionary(STREAM, DATA(1), SIZE(1)))                                \
    CALL(deflateReset, deflateReset(STREAM))                                                                  \
    CALL(deflateFree, (deflateEnd(STREAM), free(STREAM), 0))                                                  \
    CALL(inflateInit, inflateInit2(STREAM, INT(1)))                                                           \
    CALL(inflate, step_zlib(inflate, arguments))                                                              \
    CALL(inflateSetDictionary, inflateSetDictionary(STREAM, DATA(1), SIZE(1)))                                \
    CALL(inflateReset, inflateReset(STREAM))                                                                  \
    CALL(inflateFree, (inflateEnd(STREAM), free(STREAM), 0))                                                  \
    CALL(brotliEncoderNew, (uintptr_t)BrotliEncoderCreateInstance(NULL, NULL, NULL))                          \
    CALL(brotliEncoderSet, BrotliEncoderSetParameter(STREAM, INT(1), WIDE(2)))                                \
    CALL(brotliEncoderStep, step_brotli(true, arguments))                                                     \
    CALL(brotliEncoderFree, (BrotliEncoderDestroyInstance(STREAM), 0))                                        \
    CALL(brotliDecoderNew, (uintptr_t)BrotliDecoderCreateInstance(NULL, NULL, NULL))                          \
    CALL(brotliDecoderSet, BrotliDecoderSetParameter(STREAM, INT(1), WIDE(2)))                                \
    CALL(brotliDecoderStep, step_brotli(false, arguments))                                                    \
    CALL(brotliDecoderError, BrotliDecoderGetErrorCode(STREAM))                                               \
    CALL(brotliDecoderErrorName, copy_text(BrotliDecoderErrorString(INT(0)), &arguments[1]))                  \
    CALL(brotliDecoderFree, (BrotliDecoderDestroyInstance(STREAM), 0))

DEFINE_CALLS(compression_calls, CALLS)
