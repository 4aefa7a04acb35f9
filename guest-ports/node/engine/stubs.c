// Most of a built-in module's functions never run, and reading them would be most of the time that it takes to load.
// So each is saved as a stub, which has enough to make a closure. Its one constant is a string with the real function.

// A function that is shorter than this is read sooner than its stub.
enum { SHORTEST_STUBBED = 24 };

static uint8_t *save_with_stubs(JSContext *ctx, JSValueConst value, size_t *size, int depth) {
    JSFunctionBytecode *code = JS_VALUE_GET_PTR(value);
    for (int i = 0; i < code->cpool_count; i++) {
        if (JS_VALUE_GET_TAG(code->cpool[i]) != JS_TAG_FUNCTION_BYTECODE) continue;
        JSFunctionBytecode *inner = JS_VALUE_GET_PTR(code->cpool[i]);
        uint8_t *saved = save_with_stubs(ctx, code->cpool[i], size, depth + 1);
        JSValue *constant = js_malloc(ctx, sizeof *constant);
        if (!saved || !constant) return NULL;
        // The outermost function is the module itself.
        if (depth == 0 || inner->byte_code_len < SHORTEST_STUBBED) continue;

        static uint8_t nothing[] = {OP_return_undef};
        *constant = js_new_string8_len(ctx, (char *)saved, *size);
        inner->cpool = constant, inner->cpool_count = 1;
        inner->byte_code_buf = nothing, inner->byte_code_len = sizeof nothing;
        inner->stack_size = STUB, inner->vardefs = NULL, inner->pc2line_len = 0;
        for (int j = 0; j < inner->closure_var_count; j++) inner->closure_var[j].var_name = JS_ATOM_NULL;
    }
    return JS_WriteObject(ctx, size, value, JS_WRITE_OBJ_BYTECODE | JS_WRITE_OBJ_STRIP_SOURCE);
}

uint8_t *engine_save(JSContext *ctx, JSValueConst script, size_t *size) {
    return save_with_stubs(ctx, script, size, 0);
}

static JSFunctionBytecode *replace_stub(JSObject *function) {
    JSFunctionBytecode *stub = function->u.func.function_bytecode;
    JSContext *ctx = stub->realm;
    if (JS_IsString(*stub->cpool)) {
        JSString *saved = JS_VALUE_GET_STRING(*stub->cpool);
        JSValue real = JS_ReadObject(ctx, str8(saved), saved->len, JS_READ_OBJ_BYTECODE);
        if (JS_IsException(real)) return NULL;
        set_value(ctx, stub->cpool, real);
    }
    function->u.func.function_bytecode = JS_VALUE_GET_PTR(js_dup(*stub->cpool));
    JS_FreeValue(ctx, JS_MKPTR(JS_TAG_FUNCTION_BYTECODE, stub));
    return function->u.func.function_bytecode;
}
