// Contexts and scripts. JavaScript holds a context by its `eval` function, which keeps it alive.

static JSContext *context_of(JSContext *ctx, JSValueConst handle) {
    return JS_IsUndefined(handle) ? ctx : JS_GetFunctionRealm(ctx, handle);
}

// Node's library has no source here, and `util.inspect` knows a class by its text.
NATIVE(function_to_string) {
    JSFunctionBytecode *code = JS_GetFunctionBytecode(this);
    if (code && code->source) return js_function_toString(ctx, this, argc, argv);
    if (check_function(ctx, this)) return JS_EXCEPTION;
    const char *name = get_func_name(ctx, this);
    bool is_class = code && !code->has_prototype && JS_IsConstructor(ctx, this);
    JSValue text = JS_NewString(ctx, name && strncmp(name, "bound ", strlen("bound ")) ? name : "");
    JS_FreeCString(ctx, name);
    if (is_class) return JS_ConcatString3(ctx, "class ", text, " { [native code] }");
    return JS_ConcatString3(ctx, "function ", text, "() { [native code] }");
}

static JSContext *new_context(JSRuntime *rt) {
    JSContext *ctx = JS_NewContextRaw(rt);
    if (!ctx) return NULL;
    if (JS_AddIntrinsicBaseObjects(ctx) || JS_AddIntrinsicDate(ctx) || JS_AddIntrinsicEval(ctx) ||
        JS_AddIntrinsicRegExp(ctx) || JS_AddIntrinsicJSON(ctx) || JS_AddIntrinsicProxy(ctx) ||
        JS_AddIntrinsicMapSet(ctx) || JS_AddIntrinsicTypedArrays(ctx) || JS_AddIntrinsicPromise(ctx) ||
        JS_AddIntrinsicWeakRef(ctx)) {
        JS_FreeContext(ctx);
        return NULL;
    }
    prepare_errors(ctx);
    JS_SetProperty(ctx, ctx->function_proto, JS_ATOM_toString, JS_NewCFunction(ctx, function_to_string, "toString", 0));
    return ctx;
}

// newContext(): its handle and its global object.
NATIVE(make_context) {
    JSContext *made = new_context(ctx->rt);
    if (!made) return JS_ThrowOutOfMemory(ctx);
    JSValue result = ARRAY(js_dup(made->eval_obj), js_dup(made->global_obj));
    JS_FreeContext(made);
    return result;
}

// setGlobal(context, proxy)
NATIVE(set_global) {
    set_value(ctx, &context_of(ctx, argv[0])->global_obj, js_dup(argv[1]));
    return JS_UNDEFINED;
}

static JSValue refuse_to_compile(JSContext *ctx, JSValueConst this, const char *source, size_t size, const char *name,
                                 int line, int flags, int scope) {
    (void)this, (void)source, (void)size, (void)name, (void)line, (void)flags, (void)scope;
    const char *message = "Code generation from strings disallowed for this context";
    return JS_Throw(ctx, JS_MakeError2(ctx, JS_EVAL_ERROR, true, message));
}

// forbidEval(context)
NATIVE(forbid_eval) {
    context_of(ctx, argv[0])->eval_internal = refuse_to_compile;
    return JS_UNDEFINED;
}

JSValue engine_compile(JSContext *ctx, const char *source, size_t size, const char *name, int line) {
    return __JS_EvalInternal(ctx, ctx->global_obj, source, size, name, line, JS_EVAL_FLAG_COMPILE_ONLY, -1);
}

// Takes the arguments (context, source, name, line).
static JSValue compile_arguments(JSContext *ctx, JSValueConst *argv, int type) {
    size_t size;
    JSContext *realm = context_of(ctx, argv[0]);
    const char *source = JS_ToCStringLen(ctx, &size, argv[1]), *name = JS_ToCString(ctx, argv[2]);
    JSValue code = JS_EXCEPTION;
    if (source && name) {
        int flags = type | JS_EVAL_FLAG_COMPILE_ONLY;
        code = __JS_EvalInternal(realm, realm->global_obj, source, size, name, int_of(ctx, argv[3]), flags, -1);
    }
    JS_FreeCString(ctx, source);
    JS_FreeCString(ctx, name);
    return code;
}

static JSValue run_script(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv, int magic,
                          JSValueConst *code) {
    (void)ctx, (void)this, (void)argc, (void)argv, (void)magic;
    return JS_EvalFunction(((JSFunctionBytecode *)JS_VALUE_GET_PTR(*code))->realm, js_dup(*code));
}

// compileScript(context, source, name, line): a function that runs it.
NATIVE(compile_script) {
    JSValue code = compile_arguments(ctx, argv, JS_EVAL_TYPE_GLOBAL);
    if (JS_IsException(code)) return code;
    JSValue function = JS_NewCFunctionData(ctx, run_script, 0, 0, 1, &code);
    JS_FreeValue(ctx, code);
    return function;
}

volatile int engine_interrupted;

// When the code that is running must stop. An inner watch has the earlier of its own deadline and the outer one's.
struct watch {
    uint64_t deadline;
    bool stops_at_sigint;
};

static int must_stop(JSContext *ctx, void *opaque) {
    (void)ctx;
    struct watch *watch = opaque;
    return (watch->stops_at_sigint && engine_interrupted) || js__hrtime_ns() >= watch->deadline;
}

// watch(function, milliseconds, stopsAtSigint): its result in an array, or else "timeout" or "sigint".
NATIVE(watch) {
    JSRuntime *rt = ctx->rt;
    struct watch *outer = rt->interrupt_opaque, own = {UINT64_MAX, JS_ToBool(ctx, argv[2])};
    double milliseconds;
    if (JS_ToFloat64(ctx, &milliseconds, argv[1])) return JS_EXCEPTION;
    if (milliseconds >= 0) own.deadline = js__hrtime_ns() + milliseconds * 1e6;
    if (own.stops_at_sigint) engine_interrupted = false;
    if (outer && outer->deadline < own.deadline) own.deadline = outer->deadline;
    own.stops_at_sigint |= outer && outer->stops_at_sigint;

    JS_SetInterruptHandler(rt, must_stop, &own);
    JSValue result = JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
    JS_SetInterruptHandler(rt, outer ? must_stop : NULL, outer);
    if (!JS_IsException(result)) return ARRAY(result);
    if (!JS_IsUncatchableError(rt->current_exception) || (outer && must_stop(ctx, outer))) return result;
    JS_FreeValue(ctx, JS_GetException(ctx));
    return JS_NewString(ctx, own.stops_at_sigint && engine_interrupted ? "sigint" : "timeout");
}

static const JSCFunctionListEntry context_functions[] = {
    JS_CFUNC_DEF("newContext", 0, make_context),
    JS_CFUNC_DEF("setGlobal", 2, set_global),
    JS_CFUNC_DEF("forbidEval", 1, forbid_eval),
    JS_CFUNC_DEF("compileScript", 4, compile_script),
    JS_CFUNC_DEF("watch", 3, watch),
};
