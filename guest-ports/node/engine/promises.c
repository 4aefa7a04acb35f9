// Microtasks, and the hooks through which Node follows promises.

static void track_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, bool is_handled, void *opaque) {
    (void)opaque;
    notify_hook(ctx, "trackRejection", 3, (JSValueConst[]){promise, reason, js_bool(is_handled)});
}

static void follow_promise(JSContext *ctx, JSPromiseHookType event, JSValueConst promise, JSValueConst parent,
                           void *opaque) {
    (void)opaque;
    notify_hook(ctx, "followPromise", 3, (JSValueConst[]){js_int32(event), promise, parent});
}

static JSValue call_reaction(JSContext *ctx, JSValueConst handler, JSValueConst value, JSValueConst resolve) {
    JSRuntime *rt = ctx->rt;
    JSObject *resolver = object_of(resolve, JS_CLASS_PROMISE_RESOLVE_FUNCTION);
    JSValueConst promise = resolver ? resolver->u.promise_function_data->promise : JS_UNDEFINED;
    if (resolver && rt->promise_hook) follow_promise(ctx, JS_PROMISE_HOOK_BEFORE, promise, JS_UNDEFINED, NULL);
    JSValue result = JS_Call(ctx, handler, JS_UNDEFINED, 1, &value);
    if (resolver && rt->promise_hook) follow_promise(ctx, JS_PROMISE_HOOK_AFTER, promise, JS_UNDEFINED, NULL);
    return result;
}

// QuickJS makes no promise for the code after an `await`, but the hook needs one to hold that code's context.
static int await_with_promise(JSContext *ctx, JSValueConst promise, JSValueConst *handlers) {
    JSRuntime *rt = ctx->rt;
    JSValueLink parent = {.next = rt->parent_promise, .value = promise};
    JSValue resolvers[2];
    rt->parent_promise = &parent;
    JSValue made = JS_NewPromiseCapability(ctx, resolvers);
    rt->parent_promise = parent.next;
    if (JS_IsException(made)) return -1;
    int result = perform_promise_then(ctx, promise, handlers, resolvers);
    JS_FreeValue(ctx, resolvers[0]);
    JS_FreeValue(ctx, resolvers[1]);
    JS_FreeValue(ctx, made);
    return result;
}

// followPromises(on)
NATIVE(follow_promises) {
    JS_SetPromiseHook(ctx->rt, JS_ToBool(ctx, argv[0]) ? follow_promise : NULL, NULL);
    return JS_UNDEFINED;
}

// What a WeakRef has been made for or has given out since the microtasks last ran out.
static JSValue kept;

static void keep_during_job(JSContext *ctx, JSValueConst target) {
    if (!JS_IsArray(kept)) kept = JS_NewArray(ctx);
    append(ctx, kept, js_dup(target));
}

// runMicrotasks(): until there are none, or one throws.
NATIVE(run_microtasks) {
    JSContext *ran;
    for (int result; (result = JS_ExecutePendingJob(ctx->rt, &ran));) {
        if (result < 0) return JS_EXCEPTION;
    }
    set_value(ctx, &kept, JS_UNDEFINED);
    return JS_UNDEFINED;
}

static JSValue call_microtask(JSContext *ctx, int argc, JSValueConst *argv) {
    (void)argc;
    return JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
}

NATIVE(enqueue_microtask) {
    return JS_EnqueueJob(ctx, call_microtask, 1, argv) ? JS_EXCEPTION : JS_UNDEFINED;
}

// promiseState(promise): its JSPromiseStateEnum and its result.
NATIVE(promise_state) {
    return ARRAY(js_int32(JS_PromiseState(ctx, argv[0])), JS_PromiseResult(ctx, argv[0]));
}

NATIVE(mark_handled) {
    js_promise_set_handled(ctx, argv[0]);
    return JS_UNDEFINED;
}

static const JSCFunctionListEntry promise_functions[] = {
    JS_CFUNC_DEF("followPromises", 1, follow_promises),
    JS_CFUNC_DEF("runMicrotasks", 0, run_microtasks),
    JS_CFUNC_DEF("enqueueMicrotask", 1, enqueue_microtask),
    JS_CFUNC_DEF("promiseState", 1, promise_state),
    JS_CFUNC_DEF("markHandled", 1, mark_handled),
};
