// Tables of C expressions that JavaScript can call.
//
// Each file here lists its calls as `CALL(name, expression)`, and the expression reads its arguments with the macros
// below. JavaScript gets its value as a number. The callers in lib/ see to it that buffers are large enough.

#ifndef CALLS_H
#define CALLS_H

#include <errno.h>
#include <string.h>

#include "engine.h"

enum { MOST_ARGUMENTS = 8 };

// A number or a boolean has `number`. A string, in UTF-8 and with a null after it, or a buffer has `data` and `size`.
struct argument {
    double number;
    void *data;
    size_t size;
};

#define NUMBER(index) (arguments[index].number)
#define INT(index) ((int)(long long)NUMBER(index))
#define WIDE(index) ((long long)NUMBER(index))
#define DATA(index) (arguments[index].data)
#define SIZE(index) (arguments[index].size)

// Two arguments: a buffer and an offset in it.
#define DATA_AT(index) ((uint8_t *)DATA(index) + WIDE(index + 1))

// The result of a function that sets errno, or the error negated. One that a signal interrupts is called again.
#define CHECKED(expression)                                          \
    ({                                                               \
        long long result_;                                           \
        while ((result_ = (expression)) == -1 && errno == EINTR) {} \
        result_ == -1 ? -errno : result_;                            \
    })

#define COPY_NUMBERS(to, ...) memcpy(to, (double[]){__VA_ARGS__}, sizeof (double[]){__VA_ARGS__})

struct call {
    const char *name;
    double (*perform)(const struct argument *);
};

#define DEFINE_CALL(name, expression) \
    static double call_##name(__attribute__((unused)) const struct argument *arguments) { return expression; }
#define LIST_CALL(name, expression) {#name, call_##name},

// Defines the calls in a list, and a table of them that ends with an empty row.
#define DEFINE_CALLS(table, LIST) \
    LIST(DEFINE_CALL)             \
    const struct call table[] = {LIST(LIST_CALL){0}};

extern const struct call file_calls[], process_calls[], socket_calls[], compression_calls[], hash_calls[], http_calls[];

// parseHttp(parser, buffer, callback), which http.c describes.
JSValue parse_http(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv);

// Undoes raw mode. A signal handler may call it.
void restore_terminal(void);

// Copies a string that may be NULL into a buffer, and returns its length.
int copy_text(const char *text, const struct argument *buffer);

#endif
