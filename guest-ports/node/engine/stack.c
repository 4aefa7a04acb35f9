// Stack traces. As in V8, an error keeps its frames, and they become text when `stack` is first read.

// Private properties: the frames, the value of `stack` once it has one, and where a syntax error is.
static JSAtom frames_name, stack_name, position_name;

static JSValue stack_getter, stack_setter;

// The value that was thrown last, and the frame that threw it.
static struct {
    JSValue value, function;
    int offset;
} thrown;

// The files of lib/ stand for Node's C++, so their frames are left out. The Makefile gives them this prefix.
static bool is_native_code(JSRuntime *rt, JSFunctionBytecode *code) {
    static const char prefix[] = "native:";
    JSString *name = code->filename && !__JS_AtomIsTaggedInt(code->filename) ? rt->atom_array[code->filename] : NULL;
    return name && !name->is_wide_char && name->len >= strlen(prefix) && !memcmp(str8(name), prefix, strlen(prefix));
}

static bool is_shown(JSRuntime *rt, JSStackFrame *frame) {
    JSFunctionBytecode *code = JS_GetFunctionBytecode(frame->cur_func);
    if (code) return !is_native_code(rt, code);
    JSObject *builtin = object_of(frame->cur_func, JS_CLASS_C_FUNCTION);
    if (!builtin || !frame->prev_frame) return false;
    JSCFunctionType function = builtin->u.cfunc.c_function;
    if (function.generic == js_function_call || function.generic_magic == js_function_apply) return false;
    if (function.generic == js_reflect_apply || function.generic == js_reflect_construct) return false;
    code = JS_GetFunctionBytecode(frame->prev_frame->cur_func);
    return code && !is_native_code(rt, code);
}

static int offset_of(JSStackFrame *frame) {
    JSFunctionBytecode *code = JS_GetFunctionBytecode(frame->cur_func);
    return code && frame->cur_pc ? frame->cur_pc - code->byte_code_buf - 1 : 0;
}

// Four items for each frame: the function, `this`, the offset in its code, and whether it constructs.
static JSValue list_frames(JSContext *ctx, JSStackFrame *frame, double limit) {
    JSValue frames = JS_NewArray(ctx);
    for (; frame && limit >= 1; frame = frame->prev_frame) {
        if (!is_shown(ctx->rt, frame)) continue;
        append(ctx, frames, js_dup(frame->cur_func));
        append(ctx, frames, frame->is_constructor ? JS_UNDEFINED : js_dup(frame->receiver));
        append(ctx, frames, js_int32(offset_of(frame)));
        append(ctx, frames, js_bool(frame->is_constructor));
        limit--;
    }
    return frames;
}

static void capture_stack(JSContext *ctx, JSValueConst error, JSValueConst above, const char *file, int line,
                          int column, int flags) {
    JSRuntime *rt = ctx->rt;
    if (!JS_IsObject(error) || !stack_name || rt->in_build_stack_trace) return;
    rt->in_build_stack_trace = true;
    JSValue held = js_dup(error), pending = JS_GetException(ctx);

    JSStackFrame *frame = rt->current_stack_frame;
    if (frame && flags & JS_BACKTRACE_FLAG_SKIP_FIRST_LEVEL) frame = frame->prev_frame;
    if (JS_IsFunction(ctx, above) && !js_same_value(ctx, above, rt->current_stack_frame->cur_func)) {
        JSStackFrame *found = frame;
        while (found && !js_same_value(ctx, found->cur_func, above)) found = found->prev_frame;
        if (found || flags & JS_BACKTRACE_FLAG_FILTER_FUNC) frame = found ? found->prev_frame : NULL;
    }

    JSObject *object = JS_VALUE_GET_OBJ(held);
    double limit;
    JSValueConst setting = ctx->error_stack_trace_limit;
    bool has_limit = JS_IsNumber(setting) && !JS_ToFloat64(ctx, &limit, setting);
    JSValue frames = has_limit ? list_frames(ctx, frame, limit) : JS_UNDEFINED;
    JS_DefinePropertyGetSet(ctx, held, JS_ATOM_stack, js_dup(stack_getter), js_dup(stack_setter), JS_PROP_CONFIGURABLE);
    set_private(ctx, object, frames_name, JS_IsException(frames) ? JS_UNDEFINED : frames);
    set_private(ctx, object, stack_name, JS_UNDEFINED);
    if (file) set_private(ctx, object, position_name, ARRAY(JS_NewString(ctx, file), js_int32(line), js_int32(column)));
    // QuickJS takes this to mean that the error has a stack.
    if (object->class_id == JS_CLASS_ERROR) set_value(ctx, &object->u.object_data, JS_NULL);

    JS_FreeValue(ctx, held);
    JS_Throw(ctx, pending);
    rt->in_build_stack_trace = false;
}

// The object, or the first of its prototypes, that has a stack.
static JSObject *holder_of_stack(JSValueConst value) {
    JSObject *object = JS_IsObject(value) ? JS_VALUE_GET_OBJ(value) : NULL;
    while (object && !find_own_property1(object, stack_name)) {
        JSProxyData *proxy = object->class_id == JS_CLASS_PROXY ? object->u.proxy_data : NULL;
        object = proxy ? JS_VALUE_GET_OBJ(proxy->target) : object->shape->proto;
    }
    return object;
}

static JSValue get_private(JSObject *object, JSAtom name) {
    JSProperty *property;
    return object && find_own_property(&property, object, name) ? js_dup(property->u.value) : JS_UNDEFINED;
}

NATIVE(get_stack) {
    JSObject *holder = holder_of_stack(this);
    JSValue frames = get_private(holder, frames_name);
    if (JS_IsUndefined(frames)) return get_private(holder, stack_name);

    // The hook may read `stack` again.
    JSValue error = js_dup(JS_MKPTR(JS_TAG_OBJECT, holder));
    set_private(ctx, holder, frames_name, JS_UNDEFINED);
    JSValue stack = call_hook(ctx, "formatStack", 2, (JSValueConst[]){error, frames});
    if (JS_IsException(stack)) {
        set_private(ctx, holder, frames_name, frames);
    } else {
        set_private(ctx, holder, stack_name, js_dup(stack));
        JS_FreeValue(ctx, frames);
    }
    JS_FreeValue(ctx, error);
    return stack;
}

NATIVE(set_stack) {
    JSObject *holder = holder_of_stack(this);
    if (!holder) return JS_UNDEFINED;
    set_private(ctx, holder, frames_name, JS_UNDEFINED);
    set_private(ctx, holder, stack_name, js_dup(argv[0]));
    return JS_UNDEFINED;
}

static JSAtom private_name(JSContext *ctx, const char *description) {
    return js_symbol_to_atom(ctx, JS_NewPrivateSymbol(ctx, description));
}

// Takes QuickJS's own accessors off a new context's `Error`.
static void prepare_errors(JSContext *ctx) {
    if (!stack_name) {
        thrown.value = thrown.function = JS_UNDEFINED;
        stack_getter = JS_NewCFunction(ctx, get_stack, "", 0);
        stack_setter = JS_NewCFunction(ctx, set_stack, "", 1);
        frames_name = private_name(ctx, "frames");
        position_name = private_name(ctx, "position");
        stack_name = private_name(ctx, "stack");
    }
    JS_DeleteProperty(ctx, ctx->class_proto[JS_CLASS_ERROR], JS_ATOM_stack, 0);
}

// Called in each frame that an exception leaves.
static void note_throw(JSContext *ctx) {
    JSRuntime *rt = ctx->rt;
    if (!stack_name || !is_shown(rt, rt->current_stack_frame)) return;
    if (!JS_IsUndefined(thrown.function) && js_same_value(ctx, rt->current_exception, thrown.value)) return;
    set_value(ctx, &thrown.value, js_dup(rt->current_exception));
    set_value(ctx, &thrown.function, js_dup(rt->current_stack_frame->cur_func));
    thrown.offset = offset_of(rt->current_stack_frame);
}

// `eval` and `Function` name their code after its caller's file, so that its imports resolve from there.
static JSValue evaluate_string(JSContext *ctx, JSValueConst this, const char *source, size_t size, int flags,
                               int scope) {
    JSStackFrame *frame = ctx->rt->current_stack_frame;
    while (frame && !JS_GetFunctionBytecode(frame->cur_func)) frame = frame->prev_frame;
    JSValue caller = frame ? JS_AtomToString(ctx, JS_GetFunctionBytecode(frame->cur_func)->filename) : JS_NULL;
    JSValue name = JS_ConcatString3(ctx, "eval at ", caller, "");
    const char *file = JS_IsException(name) ? NULL : JS_ToCString(ctx, name);
    JSValue result = file ? JS_EvalInternal(ctx, this, source, size, file, 1, flags, scope) : JS_EXCEPTION;
    JS_FreeCString(ctx, file);
    JS_FreeValue(ctx, name);
    return result;
}

static JSValue position_in(JSContext *ctx, JSValueConst function, int offset) {
    JSFunctionBytecode *code = JS_GetFunctionBytecode(function);
    if (!code) return JS_UNDEFINED;
    int column, line = find_line_num(ctx, code, offset, &column);
    if (!code->pc2line_buf) column = code->col_num;
    return ARRAY(JS_AtomToString(ctx, code->filename), js_int32(line), js_int32(column), js_bool(code->is_strict_mode));
}

// position(function, offset): its file, line and column, and whether it is strict. Undefined for a built-in function.
NATIVE(position) {
    return position_in(ctx, argv[0], int_of(ctx, argv[1]));
}

// origin(value): the position of a syntax error, or the one from which the value was last thrown.
NATIVE(origin) {
    JSValue position = get_private(holder_of_stack(argv[0]), position_name);
    if (!JS_IsUndefined(position) || !js_same_value(ctx, argv[0], thrown.value)) return position;
    return position_in(ctx, thrown.function, thrown.offset);
}

// framesOf(error): its frames, until they have become text.
NATIVE(frames_of) {
    (void)ctx;
    return get_private(holder_of_stack(argv[0]), frames_name);
}

// currentFrames(limit)
NATIVE(current_frames) {
    return list_frames(ctx, ctx->rt->current_stack_frame, int_of(ctx, argv[0]));
}

static const JSCFunctionListEntry stack_functions[] = {
    JS_CFUNC_DEF("position", 2, position),
    JS_CFUNC_DEF("origin", 1, origin),
    JS_CFUNC_DEF("framesOf", 1, frames_of),
    JS_CFUNC_DEF("currentFrames", 1, current_frames),
};
