// What the engine offers beyond QuickJS's own interface.

#ifndef ENGINE_H
#define ENGINE_H

#include <quickjs.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// The head of a function that JavaScript calls. `argv` has as many values as its entry in a table declares.
#define NATIVE(name)                                                                                      \
    static JSValue name(JSContext *ctx, __attribute__((unused)) JSValueConst this,                        \
                        __attribute__((unused)) int argc, __attribute__((unused)) JSValueConst *argv)

// Makes the first context, with the object through which lib/ reaches the engine.
JSContext *engine_start(JSValue *engine);

// Set by the handler of SIGINT.
extern volatile int engine_interrupted;

// The bytes of an ArrayBuffer or of a view of one, or NULL for any other value.
uint8_t *engine_bytes(JSValueConst value, size_t *size);

// Any bytes as a string, with U+FFFD for what is not UTF-8.
JSValue engine_decode_utf8(JSContext *ctx, const uint8_t *bytes, size_t size);

// Compiles a script whose first line has the given number, which may be zero or less.
JSValue engine_compile(JSContext *ctx, const char *source, size_t size, const char *name, int line);

// The bytecode of a compiled script, which it leaves unfit to run or free.
uint8_t *engine_save(JSContext *ctx, JSValueConst script, size_t *size);

// V8's wording for one of QuickJS's messages.
const char *reword(const char *format);

#endif
