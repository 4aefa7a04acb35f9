// Starts the engine, and hands it to lib/start.js with the arguments, the environment and the tables of calls.

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv/errno.h>

#include "calls.h"

#define INCLUDES
#include "constants.h"
#undef INCLUDES

extern char **environ;

// What Node exits with when it cannot start.
enum { BOOTSTRAP_FAILURE = 10 };

int copy_text(const char *text, const struct argument *buffer) {
    size_t length = text ? strnlen(text, buffer->size) : 0;
    if (length) memcpy(buffer->data, text, length);
    return length;
}

static JSValue perform(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv, int magic, void *opaque) {
    (void)this, (void)magic;
    const struct call *call = opaque;
    struct argument arguments[MOST_ARGUMENTS] = {0};
    int count = 0;
    bool has_failed = false;
    for (; count < argc && count < MOST_ARGUMENTS && !has_failed; count++) {
        struct argument *argument = &arguments[count];
        if (JS_IsObject(argv[count])) argument->data = engine_bytes(argv[count], &argument->size);
        else if (!JS_IsString(argv[count])) has_failed = JS_ToFloat64(ctx, &argument->number, argv[count]);
        else has_failed = !(argument->data = (char *)JS_ToCStringLen(ctx, &argument->size, argv[count]));
    }
    JSValue result = has_failed ? JS_EXCEPTION : JS_NewNumber(ctx, call->perform(arguments));
    while (count--) {
        if (JS_IsString(argv[count])) JS_FreeCString(ctx, arguments[count].data);
    }
    return result;
}

static JSValue list_calls(JSContext *ctx) {
    const struct call *tables[] = {file_calls, process_calls, socket_calls, compression_calls, hash_calls, http_calls};
    JSValue calls = JS_NewObjectProto(ctx, JS_NULL);
    for (size_t i = 0; i < COUNT(tables); i++) {
        for (const struct call *call = tables[i]; call->name; call++) {
            JSValue function = JS_NewCClosure(ctx, perform, call->name, NULL, 0, 0, (void *)call);
            JS_SetPropertyStr(ctx, calls, call->name, function);
        }
    }
    JS_SetPropertyStr(ctx, calls, "parseHttp", JS_NewCFunction(ctx, parse_http, "parseHttp", 3));
    return calls;
}

// The Makefile takes these lists from the C library's headers and from libuv's.
static JSValue list_constants(JSContext *ctx) {
    JSValue constants = JS_NewObject(ctx), group;
#define GROUP(name) JS_SetPropertyStr(ctx, constants, name, group = JS_NewObjectProto(ctx, JS_NULL));
#define CONSTANT(name) JS_SetPropertyStr(ctx, group, #name, JS_NewInt32(ctx, name));
#include "constants.h"
#define UV_ERROR(name, text) \
    JS_SetPropertyStr(ctx, group, #name, \
                      JS_NewArrayFrom(ctx, 2, (JSValue[]){JS_NewInt32(ctx, UV__##name), JS_NewString(ctx, text)}));
    GROUP("uv")
#include "uv_errors.h"
    return constants;
}

static JSValue list_strings(JSContext *ctx, char **strings) {
    JSValue list = JS_NewArray(ctx);
    for (uint32_t i = 0; strings[i]; i++) {
        JS_SetPropertyUint32(ctx, list, i, engine_decode_utf8(ctx, (uint8_t *)strings[i], strlen(strings[i])));
    }
    return list;
}

// The function that compile.c made of a built-in module.
static JSValue load(JSContext *ctx, const char *id) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s.jsc", LIBRARY, id);
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    uint8_t *bytes = fd >= 0 && !fstat(fd, &status) ? malloc(status.st_size) : NULL;
    JSValue code = bytes && read(fd, bytes, status.st_size) == status.st_size
                       ? JS_ReadObject(ctx, bytes, status.st_size, JS_READ_OBJ_BYTECODE)
                       : JS_ThrowPlainError(ctx, "cannot read %s: %s", path, strerror(errno));
    free(bytes);
    if (fd >= 0) close(fd);
    return JS_IsException(code) ? code : JS_EvalFunction(ctx, code);
}

NATIVE(load_builtin) {
    const char *id = JS_ToCString(ctx, argv[0]);
    JSValue function = id ? load(ctx, id) : JS_EXCEPTION;
    JS_FreeCString(ctx, id);
    return function;
}

int main(int argc, char **argv) {
    (void)argc;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    JSValue engine;
    JSContext *ctx = engine_start(&engine);
    if (!ctx) {
        fprintf(stderr, "node: out of memory\n");
        return BOOTSTRAP_FAILURE;
    }
    JS_SetPropertyStr(ctx, engine, "load", JS_NewCFunction(ctx, load_builtin, "load", 1));
    JS_SetPropertyStr(ctx, engine, "calls", list_calls(ctx));
    JS_SetPropertyStr(ctx, engine, "constants", list_constants(ctx));
    JS_SetPropertyStr(ctx, engine, "args", list_strings(ctx, argv));
    JS_SetPropertyStr(ctx, engine, "environment", list_strings(ctx, environ));

    // It returns only if it fails.
    JSValue start = load(ctx, "native/start");
    if (!JS_IsException(start)) JS_Call(ctx, start, JS_UNDEFINED, 1, &engine);
    JSValue error = JS_GetException(ctx);
    const char *stack = JS_IsError(error) ? JS_ToCString(ctx, JS_GetPropertyStr(ctx, error, "stack")) : NULL;
    fprintf(stderr, "node: %s\n", stack ?: JS_ToCString(ctx, error) ?: "out of memory");
    return BOOTSTRAP_FAILURE;
}
