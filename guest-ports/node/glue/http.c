// llhttp, the parser of HTTP/1. A parser is a buffer of `httpParserSize` bytes.

#include <llhttp.h>

#include "calls.h"

// What a parser's `data` points to while it runs.
struct parse {
    JSContext *ctx;
    JSValueConst callback;
    const char *bytes;
    bool has_thrown;
};

static int report(llhttp_t *parser, int event, const char *start, size_t size) {
    struct parse *parse = parser->data;
    JSContext *ctx = parse->ctx;
    int offset = start ? start - parse->bytes : 0;
    JSValue arguments[] = {JS_NewInt32(ctx, event), JS_NewInt32(ctx, offset), JS_NewInt32(ctx, offset + size)};
    JSValue result = JS_Call(ctx, parse->callback, JS_UNDEFINED, COUNT(arguments), arguments);
    int32_t code = HPE_USER;
    if (JS_IsException(result)) parse->has_thrown = true;
    else JS_ToInt32(ctx, &code, result);
    JS_FreeValue(ctx, result);
    return code;
}

// The events, with the numbers that lib/binding/http_parser.js knows them by.
#define POINTS(EVENT)                                                              \
    EVENT(0, message_begin) EVENT(1, headers_complete) EVENT(2, message_complete) \
    EVENT(3, chunk_header) EVENT(4, header_value_complete)
#define SPANS(EVENT)                                                                               \
    EVENT(5, url) EVENT(6, status) EVENT(7, header_field) EVENT(8, header_value) EVENT(9, body)   \
    EVENT(10, chunk_extension_name) EVENT(10, chunk_extension_value)

#define DEFINE_POINT(number, name) \
    static int on_##name(llhttp_t *parser) { return report(parser, number, NULL, 0); }
#define DEFINE_SPAN(number, name) \
    static int on_##name(llhttp_t *parser, const char *at, size_t size) { return report(parser, number, at, size); }
#define SETTING(number, name) .on_##name = on_##name,

POINTS(DEFINE_POINT)
SPANS(DEFINE_SPAN)
static const llhttp_settings_t settings = {POINTS(SETTING) SPANS(SETTING)};

// Parses a buffer, or without one the end of the stream, and calls `callback(event, start, end)`, which returns what
// llhttp's callbacks do. Returns the error or 0, and how many bytes it read.
JSValue parse_http(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    (void)this, (void)argc;
    size_t size;
    llhttp_t *parser = (llhttp_t *)engine_bytes(argv[0], &size);
    struct parse parse = {ctx, argv[2], (char *)engine_bytes(argv[1], &size), false}, *outer = parser->data;
    parser->data = &parse;
    llhttp_errno_t error = parse.bytes ? llhttp_execute(parser, parse.bytes, size) : llhttp_finish(parser);
    parser->data = outer;
    if (parse.has_thrown) return JS_EXCEPTION;
    if (error && parse.bytes) size = llhttp_get_error_pos(parser) - parse.bytes;
    if (error == HPE_PAUSED_UPGRADE) llhttp_resume_after_upgrade(parser), error = HPE_OK;
    return JS_NewArrayFrom(ctx, 2, (JSValue[]){JS_NewInt32(ctx, error), JS_NewInt32(ctx, size)});
}

// A parser may be set up anew by one of its own callbacks.
static int set_up(llhttp_t *parser, llhttp_type_t type, int lenient_flags) {
    void *data = parser->data;
    llhttp_init(parser, type, &settings);
    parser->data = data, parser->lenient_flags = lenient_flags;
    return 0;
}

static int get_head(const llhttp_t *parser, double *fields) {
    COPY_NUMBERS(fields, parser->http_major, parser->http_minor, parser->method, parser->status_code, parser->upgrade,
                 llhttp_should_keep_alive(parser));
    return 0;
}

#define CALLS(CALL)                                                                    \
    CALL(httpParserSize, sizeof(llhttp_t))                                             \
    CALL(httpSetUp, set_up(DATA(0), INT(1), INT(2)))                                   \
    CALL(httpHead, get_head(DATA(0), DATA(1)))                                         \
    CALL(httpPause, (llhttp_pause(DATA(0)), 0))                                        \
    CALL(httpResume, (llhttp_resume(DATA(0)), 0))                                      \
    CALL(httpReason, copy_text(llhttp_get_error_reason(DATA(0)), &arguments[1]))       \
    CALL(httpErrorName, copy_text(llhttp_errno_name(INT(0)), &arguments[1]))           \
    CALL(httpMethodName, copy_text(llhttp_method_name(INT(0)), &arguments[1]))

DEFINE_CALLS(http_calls, CALLS)
