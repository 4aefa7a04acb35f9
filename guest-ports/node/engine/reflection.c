// What `util.inspect` and `util.types` need to know of a value, and the language does not tell.

// `magic` is two classes, either of which will do.
static JSValue has_class(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv, int magic) {
    (void)ctx, (void)this, (void)argc;
    int class = JS_GetClassID(argv[0]);
    return js_bool(class == (magic & 0xff) || class == magic >> 8);
}

#define EITHER_CLASS(name, one, other) JS_CFUNC_MAGIC_DEF(name, 1, has_class, JS_CLASS_##one << 8 | JS_CLASS_##other)
#define CLASS(name, class) EITHER_CLASS(name, class, class)

static const JSCFunctionListEntry types[] = {
    EITHER_CLASS("isAnyArrayBuffer", ARRAY_BUFFER, SHARED_ARRAY_BUFFER),
    EITHER_CLASS("isArgumentsObject", ARGUMENTS, MAPPED_ARGUMENTS),
    EITHER_CLASS("isAsyncFunction", ASYNC_FUNCTION, ASYNC_GENERATOR_FUNCTION),
    EITHER_CLASS("isGeneratorFunction", GENERATOR_FUNCTION, ASYNC_GENERATOR_FUNCTION),
    EITHER_CLASS("isGeneratorObject", GENERATOR, ASYNC_GENERATOR),
    CLASS("isArrayBuffer", ARRAY_BUFFER),
    CLASS("isBigIntObject", BIG_INT),
    CLASS("isBooleanObject", BOOLEAN),
    CLASS("isDataView", DATAVIEW),
    CLASS("isDate", DATE),
    CLASS("isMap", MAP),
    CLASS("isMapIterator", MAP_ITERATOR),
    CLASS("isModuleNamespaceObject", MODULE_NS),
    CLASS("isNativeError", ERROR),
    CLASS("isNumberObject", NUMBER),
    CLASS("isPromise", PROMISE),
    CLASS("isProxy", PROXY),
    CLASS("isRegExp", REGEXP),
    CLASS("isSet", SET),
    CLASS("isSetIterator", SET_ITERATOR),
    CLASS("isSharedArrayBuffer", SHARED_ARRAY_BUFFER),
    CLASS("isStringObject", STRING),
    CLASS("isSymbolObject", SYMBOL),
    CLASS("isWeakMap", WEAKMAP),
    CLASS("isWeakSet", WEAKSET),
};

// className(object): "Object", "Map" and so on, whatever its prototype.
NATIVE(class_name) {
    return JS_AtomToString(ctx, ctx->rt->class_array[JS_GetClassID(argv[0])].class_name);
}

// proxyParts(value): its target and its handler, if it is a proxy.
NATIVE(proxy_parts) {
    JSProxyData *proxy = JS_GetOpaque(argv[0], JS_CLASS_PROXY);
    if (!proxy) return JS_UNDEFINED;
    return proxy->is_revoked ? ARRAY(JS_NULL, JS_NULL) : ARRAY(js_dup(proxy->target), js_dup(proxy->handler));
}

// entriesOf(value): what a map or set holds, or its iterator has yet to give, and whether those are pairs.
NATIVE(entries_of) {
    JSClassID class = JS_GetClassID(argv[0]);
    JSValueConst collection = argv[0];
    JSIteratorKindEnum kind = class == JS_CLASS_MAP || class == JS_CLASS_WEAKMAP ? JS_ITERATOR_KIND_KEY_AND_VALUE
                                                                                : JS_ITERATOR_KIND_KEY;
    JSMapRecord *last = NULL;
    if (class == JS_CLASS_MAP_ITERATOR || class == JS_CLASS_SET_ITERATOR) {
        JSMapIteratorData *iterator = JS_GetOpaque(argv[0], class);
        collection = iterator->obj, kind = iterator->kind, last = iterator->cur_record;
    } else if (class < JS_CLASS_MAP || class > JS_CLASS_WEAKSET) {
        return JS_UNDEFINED;
    }

    JSValue entries = JS_NewArray(ctx);
    JSMapState *map = JS_IsObject(collection) ? JS_VALUE_GET_OBJ(collection)->u.map_state : NULL;
    for (struct list_head *link = last ? last->link.next : map ? map->records.next : NULL; map && link != &map->records;
         link = link->next) {
        JSMapRecord *record = list_entry(link, JSMapRecord, link);
        if (record->empty) continue;
        if (kind != JS_ITERATOR_KIND_VALUE) append(ctx, entries, js_dup(record->key));
        JSValueConst value = class == JS_CLASS_SET_ITERATOR ? record->key : record->value;
        if (kind != JS_ITERATOR_KIND_KEY) append(ctx, entries, js_dup(value));
    }
    return ARRAY(entries, js_bool(kind == JS_ITERATOR_KIND_KEY_AND_VALUE));
}

// namedKeys(object, onlyEnumerable): its own keys but for indices, which it takes no time over.
NATIVE(named_keys) {
    JSValue keys = JS_NewArray(ctx);
    JSShape *shape = JS_IsObject(argv[0]) ? JS_VALUE_GET_OBJ(argv[0])->shape : NULL;
    int required = JS_ToBool(ctx, argv[1]) ? JS_PROP_ENUMERABLE : 0;
    for (JSAtomKindEnum kind = JS_ATOM_KIND_STRING; shape && kind <= JS_ATOM_KIND_SYMBOL; kind++) {
        for (int i = 0; i < shape->prop_count; i++) {
            JSShapeProperty *property = get_shape_prop(shape) + i;
            uint32_t index;
            if (!property->atom || (property->flags & required) != required) continue;
            if (JS_AtomGetKind(ctx, property->atom) != kind) continue;
            if (!JS_AtomIsArrayIndex(ctx, &index, property->atom)) append(ctx, keys, JS_AtomToValue(ctx, property->atom));
        }
    }
    return keys;
}

// privateSymbol(description): a key that no listing of keys shows.
NATIVE(private_symbol) {
    const char *description = JS_ToCString(ctx, argv[0]);
    JSValue symbol = description ? JS_NewPrivateSymbol(ctx, description) : JS_EXCEPTION;
    JS_FreeCString(ctx, description);
    return symbol;
}

// setPrivate(object, symbol, value)
NATIVE(set_private_symbol) {
    JSAtom name = js_symbol_to_atom(ctx, argv[1]);
    if (JS_IsObject(argv[0])) set_private(ctx, JS_VALUE_GET_OBJ(argv[0]), name, js_dup(argv[2]));
    return JS_UNDEFINED;
}

NATIVE(collect_garbage) {
    set_value(ctx, &thrown.value, JS_UNDEFINED);
    set_value(ctx, &thrown.function, JS_UNDEFINED);
    JS_RunGC(ctx->rt);
    return JS_UNDEFINED;
}

NATIVE(heap_size) {
    return js_float64(ctx->rt->malloc_state.malloc_size);
}

static const JSCFunctionListEntry reflection_functions[] = {
    JS_OBJECT_DEF("types", types, COUNT(types), JS_PROP_C_W_E),
    JS_CFUNC_DEF("className", 1, class_name),
    JS_CFUNC_DEF("proxyParts", 1, proxy_parts),
    JS_CFUNC_DEF("entriesOf", 1, entries_of),
    JS_CFUNC_DEF("namedKeys", 2, named_keys),
    JS_CFUNC_DEF("privateSymbol", 1, private_symbol),
    JS_CFUNC_DEF("setPrivate", 3, set_private_symbol),
    JS_CFUNC_DEF("collectGarbage", 0, collect_garbage),
    JS_CFUNC_DEF("heapSize", 0, heap_size),
};
