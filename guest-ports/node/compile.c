// Runs on the build machine, and compiles modules to bytecode.
//
//     compile PARAMETERS PREFIX OUT FILE...
//
// Each FILE becomes the body of a function with those parameters, in OUT/FILE with the extension `.jsc`. Stack traces
// call it PREFIX and then FILE without its extension. A file of JSON becomes a module that exports it.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine.h"

static void fail(const char *file, const char *cause) {
    fprintf(stderr, "%s: %s\n", file, cause);
    exit(1);
}

static void compile(JSContext *ctx, const char *parameters, const char *prefix, const char *out, const char *file) {
    const char *extension = strrchr(file, '.');
    char *source, name[1024], path[4096];
    size_t size;
    snprintf(name, sizeof name, "%s%.*s", prefix, (int)(extension - file), file);
    snprintf(path, sizeof path, "%s/%.*s.jsc", out, (int)(extension - file), file);

    FILE *input = fopen(file, "r"), *wrapped = open_memstream(&source, &size);
    if (!input) fail(file, "cannot read it");
    fprintf(wrapped, "(function (%s) {\n%s", parameters, strcmp(extension, ".json") ? "" : "module.exports = ");
    for (int byte; (byte = getc(input)) != EOF;) putc(byte, wrapped);
    fputs("\n})", wrapped);
    fclose(wrapped);
    fclose(input);

    JSValue code = engine_compile(ctx, source, size, name, 0);
    if (JS_IsException(code)) fail(file, JS_ToCString(ctx, JS_GetException(ctx)));
    uint8_t *bytes = engine_save(ctx, code, &size);
    FILE *output = fopen(path, "w");
    if (!bytes || !output || fwrite(bytes, 1, size, output) != size || fclose(output)) fail(path, "cannot write it");
}

int main(int argc, char **argv) {
    JSValue engine;
    JSContext *ctx = engine_start(&engine);
    for (int i = 4; i < argc; i++) compile(ctx, argv[1], argv[2], argv[3], argv[i]);
}
