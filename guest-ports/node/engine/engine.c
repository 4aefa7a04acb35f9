// QuickJS, and the parts of V8's interface that Node's library needs and QuickJS keeps to itself.
//
// The other files here are included below, since they use QuickJS's internals. So do the patches, which call the
// functions that are declared first.

#include "engine.h"

static void capture_stack(JSContext *, JSValueConst error, JSValueConst above, const char *file, int line, int column,
                          int flags);
static void note_throw(JSContext *);
static JSValue evaluate_string(JSContext *, JSValueConst this, const char *source, size_t size, int flags, int scope);
static JSValue throw_not_callable(JSContext *, const char *kind);
static int fill_import_meta(JSContext *, JSModuleDef *);
static JSValue call_reaction(JSContext *, JSValueConst handler, JSValueConst value, JSValueConst resolve);
static int await_with_promise(JSContext *, JSValueConst promise, JSValueConst *handlers);
static void keep_during_job(JSContext *, JSValueConst);
static size_t ascii_prefix(const uint8_t *bytes, size_t size);
struct ValueSlot;
static void sort_slots(struct ValueSlot *, size_t count, void *sort);
static struct JSFunctionBytecode *replace_stub(JSObject *function);

// The `stack_size` that marks a stub. No real function has one so large.
enum { STUB = 0xffff };

#include <quickjs.c>

// The functions of lib/ that the engine calls, by name.
static JSValue hooks;

static JSValue call_hook(JSContext *ctx, const char *name, int argc, JSValueConst *argv) {
    return JS_CallFree(ctx, JS_GetPropertyStr(ctx, hooks, name), JS_UNDEFINED, argc, argv);
}

// For hooks that handle their own errors.
static void notify_hook(JSContext *ctx, const char *name, int argc, JSValueConst *argv) {
    JSValue pending = JS_GetException(ctx);
    JS_FreeValue(ctx, call_hook(ctx, name, argc, argv));
    JS_Throw(ctx, pending);
}

// An array that takes over its items.
#define ARRAY(...) JS_NewArrayFrom(ctx, COUNT(((JSValue[]){__VA_ARGS__})), (JSValue[]){__VA_ARGS__})

static void append(JSContext *ctx, JSValueConst array, JSValue item) {
    if (JS_IsException(array)) JS_FreeValue(ctx, item);
    else add_fast_array_element(ctx, JS_VALUE_GET_OBJ(array), item, 0);
}

static JSObject *object_of(JSValueConst value, JSClassID class) {
    return JS_GetClassID(value) == class ? JS_VALUE_GET_OBJ(value) : NULL;
}

// Sets a property that no script can see, also on a frozen object.
static void set_private(JSContext *ctx, JSObject *object, JSAtom name, JSValue value) {
    JSProperty *property;
    int flags = JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE;
    if (find_own_property(&property, object, name)) set_value(ctx, &property->u.value, value);
    else if ((property = add_property(ctx, object, name, flags))) property->u.value = value;
    else JS_FreeValue(ctx, value);
}

static int32_t int_of(JSContext *ctx, JSValueConst value) {
    int32_t result = 0;
    JS_ToInt32(ctx, &result, value);
    return result;
}

#include "stack.c"
#include "callee.c"
#include "contexts.c"
#include "modules.c"
#include "promises.c"
#include "reflection.c"
#include "sorting.c"
#include "stubs.c"
#include "text.c"

// The rest of the stack is for the C libraries, which do not check.
enum { STACK_SIZE = 3600 << 10 };

// No cycles are collected until the heap has this size, which short programs never reach.
enum { FIRST_COLLECTION = 24 << 20 };

JSContext *engine_start(JSValue *engine) {
    JSRuntime *rt = JS_NewRuntime();
    if (!rt) return NULL;
    JS_SetMaxStackSize(rt, STACK_SIZE);
    JS_SetGCThreshold(rt, FIRST_COLLECTION);
    JS_SetCanBlock(rt, true);
    JS_SetDynamicImportFunc(rt, import_dynamically, NULL);
    JS_SetHostPromiseRejectionTracker(rt, track_rejection, NULL);
    JSContext *ctx = new_context(rt);
    if (!ctx) return NULL;

    kept = JS_UNDEFINED;
    hooks = JS_NewObjectProto(ctx, JS_NULL);
    *engine = JS_NewObjectProto(ctx, JS_NULL);
    JS_SetPropertyStr(ctx, *engine, "hooks", js_dup(hooks));
    JS_SetPropertyStr(ctx, *engine, "version", JS_NewString(ctx, JS_GetVersion()));
#define ADD(table) JS_SetPropertyFunctionList(ctx, *engine, table, COUNT(table))
    ADD(stack_functions), ADD(context_functions), ADD(module_functions), ADD(promise_functions);
    ADD(reflection_functions), ADD(text_functions);
    return ctx;
}
