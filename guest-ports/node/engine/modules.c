// ES modules, a step at a time. A module lives as long as its context, and JavaScript holds it by its address.

static JSValue handle_of(JSModuleDef *module, JSValueConst owner) {
    module->private_value = js_dup(owner);
    return js_float64((uintptr_t)module);
}

static JSModuleDef *module_of(JSContext *ctx, JSValueConst handle) {
    int64_t address = 0;
    JS_ToInt64(ctx, &address, handle);
    return (JSModuleDef *)(uintptr_t)address;
}

// compileModule(context, source, name, line, owner)
NATIVE(compile_module) {
    JSValue value = compile_arguments(ctx, argv, JS_EVAL_TYPE_MODULE);
    if (JS_IsException(value)) return value;
    JSModuleDef *module = JS_VALUE_GET_PTR(value);
    JS_FreeValue(ctx, value);
    return handle_of(module, argv[4]);
}

static int call_module_hook(JSContext *ctx, const char *name, JSModuleDef *module) {
    JSValue result = call_hook(ctx, name, 2, (JSValueConst[]){module->private_value, module->meta_obj});
    JS_FreeValue(ctx, result);
    return JS_IsException(result) ? -1 : 0;
}

static int evaluate_synthetic(JSContext *ctx, JSModuleDef *module) {
    return call_module_hook(ctx, "evaluateSynthetic", module);
}

static int fill_import_meta(JSContext *ctx, JSModuleDef *module) {
    return call_module_hook(ctx, "fillImportMeta", module);
}

// newSyntheticModule(context, name, exports, owner)
NATIVE(new_synthetic_module) {
    JSModuleDef *module = js_new_module_def(context_of(ctx, argv[0]), JS_ValueToAtom(ctx, argv[1]));
    int64_t count;
    if (!module || js_get_length64(ctx, &count, argv[2])) return JS_EXCEPTION;
    module->init_func = evaluate_synthetic;
    for (int64_t i = 0; i < count; i++) {
        JSValue value = JS_GetPropertyInt64(ctx, argv[2], i);
        JSAtom name = JS_ValueToAtom(ctx, value);
        JSExportEntry *entry = add_export_entry2(ctx, NULL, module, JS_ATOM_NULL, name, JS_EXPORT_TYPE_LOCAL);
        JS_FreeAtom(ctx, name);
        JS_FreeValue(ctx, value);
        if (!entry) return JS_EXCEPTION;
    }
    return js_create_module_function(ctx, module) ? JS_EXCEPTION : handle_of(module, argv[3]);
}

// setExport(module, name, value): whether it has such an export.
NATIVE(set_export) {
    JSAtom name = JS_ValueToAtom(ctx, argv[1]);
    JSExportEntry *entry = find_export_entry(ctx, module_of(ctx, argv[0]), name);
    JS_FreeAtom(ctx, name);
    if (entry) set_value(ctx, entry->u.local.var_ref->pvalue, js_dup(argv[2]));
    return js_bool(entry);
}

// moduleRequests(module): a specifier and its attributes for each.
NATIVE(module_requests) {
    JSModuleDef *module = module_of(ctx, argv[0]);
    JSValue requests = JS_NewArray(ctx);
    for (int i = 0; i < module->req_module_entries_count; i++) {
        JSReqModuleEntry *entry = &module->req_module_entries[i];
        append(ctx, requests, ARRAY(JS_AtomToString(ctx, entry->module_name), js_dup(entry->attributes)));
    }
    return requests;
}

// resolveRequest(module, index, dependency)
NATIVE(resolve_request) {
    module_of(ctx, argv[0])->req_module_entries[int_of(ctx, argv[1])].module = module_of(ctx, argv[2]);
    return JS_UNDEFINED;
}

// prepareModule(context, module). Each request in its graph must have been resolved.
NATIVE(prepare_module) {
    JSContext *realm = context_of(ctx, argv[0]);
    JSModuleDef *module = module_of(ctx, argv[1]);
    return js_create_module_function(realm, module) || js_link_module(realm, module) ? JS_EXCEPTION : JS_UNDEFINED;
}

// evaluateModule(context, module): a promise.
NATIVE(evaluate_module) {
    return js_evaluate_module(context_of(ctx, argv[0]), module_of(ctx, argv[1]));
}

// moduleNamespace(context, module)
NATIVE(module_namespace) {
    return JS_GetModuleNamespace(context_of(ctx, argv[0]), module_of(ctx, argv[1]));
}

// moduleState(module): its JSModuleStatus, whether it has a top-level await, whether it has failed, and with what.
NATIVE(module_state) {
    JSModuleDef *module = module_of(ctx, argv[0]);
    return ARRAY(js_int32(module->status), js_bool(module->has_tla), js_bool(module->eval_has_exception),
                 js_dup(module->eval_exception));
}

// `token` has the `resolve` and `reject` of the promise that `import()` returned.
static void import_dynamically(JSContext *ctx, const char *referrer, const char *specifier, JSValue token,
                               JSValueConst attributes, void *opaque) {
    (void)opaque;
    JSValue arguments[] = {JS_NewString(ctx, referrer), JS_NewString(ctx, specifier), js_dup(attributes), token};
    notify_hook(ctx, "importDynamically", COUNT(arguments), arguments);
    for (size_t i = 0; i < COUNT(arguments); i++) JS_FreeValue(ctx, arguments[i]);
}

static const JSCFunctionListEntry module_functions[] = {
    JS_CFUNC_DEF("compileModule", 5, compile_module),
    JS_CFUNC_DEF("newSyntheticModule", 4, new_synthetic_module),
    JS_CFUNC_DEF("setExport", 3, set_export),
    JS_CFUNC_DEF("moduleRequests", 1, module_requests),
    JS_CFUNC_DEF("resolveRequest", 3, resolve_request),
    JS_CFUNC_DEF("prepareModule", 2, prepare_module),
    JS_CFUNC_DEF("evaluateModule", 2, evaluate_module),
    JS_CFUNC_DEF("moduleNamespace", 2, module_namespace),
    JS_CFUNC_DEF("moduleState", 1, module_state),
};
