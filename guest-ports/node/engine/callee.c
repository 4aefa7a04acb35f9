// Names the value in "x.y is not a function", by reading the bytecode that led to the call.

// A function's instructions, up to a call.
struct listing {
    JSContext *ctx;
    JSFunctionBytecode *code;
    const uint8_t **instructions;
};

static int argument_count(const uint8_t *instruction) {
    switch (short_opcode_info(*instruction).fmt) {
    case OP_FMT_npop:
    case OP_FMT_npop_u16: return get_u16(instruction + 1);
    case OP_FMT_npopx: return *instruction - OP_call0;
    default: return 0;
    }
}

// The instruction that pushed the value which is `depth` below the top before instruction `index`, or -1.
static int producer(const struct listing *listing, int index, int depth) {
    while (--index >= 0) {
        const uint8_t *instruction = listing->instructions[index];
        JSOpCode info = short_opcode_info(*instruction);
        if (depth < info.n_push) {
            // Of several values, we can name only the top one.
            return *instruction == OP_dup ? producer(listing, index, 0) : depth == 0 ? index : -1;
        }
        // Only one branch of `?:` runs, and a jump divides them.
        bool is_jump = *instruction == OP_goto || *instruction == OP_goto8 || *instruction == OP_goto16;
        depth += info.n_pop + argument_count(instruction) + is_jump - info.n_push;
    }
    return -1;
}

static JSAtom variable_read_by(JSFunctionBytecode *code, const uint8_t *instruction) {
    JSVarDef *locals = code->vardefs + code->arg_count;
    switch (*instruction) {
    case OP_get_var: return get_u32(instruction + 1);
    case OP_get_loc:
    case OP_get_loc_check: return locals[get_u16(instruction + 1)].var_name;
    case OP_get_loc8: return locals[instruction[1]].var_name;
    case OP_get_loc0 ... OP_get_loc3: return locals[*instruction - OP_get_loc0].var_name;
    case OP_set_loc0 ... OP_set_loc3: return locals[*instruction - OP_set_loc0].var_name;
    case OP_get_loc0_loc1: return locals[1].var_name;
    case OP_get_arg: return code->vardefs[get_u16(instruction + 1)].var_name;
    case OP_get_arg0 ... OP_get_arg3: return code->vardefs[*instruction - OP_get_arg0].var_name;
    case OP_get_var_ref:
    case OP_get_var_ref_check: return code->closure_var[get_u16(instruction + 1)].var_name;
    case OP_get_var_ref0 ... OP_get_var_ref3: return code->closure_var[*instruction - OP_get_var_ref0].var_name;
    default: return JS_ATOM_NULL;
    }
}

enum { LONGEST_CHAIN = 12 };

static void describe(const struct listing *listing, int index, int links, DynBuf *text) {
    char name[ATOM_GET_STR_BUF_SIZE];
    static const uint8_t unknown[] = {OP_nop};
    const uint8_t *instruction = index < 0 || links > LONGEST_CHAIN ? unknown : listing->instructions[index];
    JSAtom variable = variable_read_by(listing->code, instruction);
    switch (*instruction) {
    case OP_get_field:
    case OP_get_field2:
        describe(listing, producer(listing, index, 0), links + 1, text);
        dbuf_printf(text, ".%s", JS_AtomGetStr(listing->ctx, name, sizeof name, get_u32(instruction + 1)));
        break;
    case OP_get_array_el:
    case OP_get_array_el2:
        describe(listing, producer(listing, index, 1), links + 1, text);
        dbuf_putc(text, '[');
        describe(listing, producer(listing, index, 0), links + 1, text);
        dbuf_putc(text, ']');
        break;
    case OP_call:
    case OP_call0 ... OP_call3:
    case OP_call_method:
        describe(listing, producer(listing, index, argument_count(instruction)), links + 1, text);
        dbuf_putstr(text, "(...)");
        break;
    default:
        dbuf_putstr(text, variable ? JS_AtomGetStr(listing->ctx, name, sizeof name, variable) : "(intermediate value)");
    }
}

static JSValue throw_not_callable(JSContext *ctx, const char *kind) {
    JSStackFrame *frame = ctx->rt->current_stack_frame;
    struct listing listing = {ctx, frame ? JS_GetFunctionBytecode(frame->cur_func) : NULL, NULL};
    if (!listing.code || !frame->cur_pc) return JS_ThrowTypeError(ctx, "The argument is not a %s", kind);

    const uint8_t *next = listing.code->byte_code_buf;
    listing.instructions = js_malloc(ctx, (frame->cur_pc - next + 1) * sizeof next);
    if (!listing.instructions) return JS_EXCEPTION;
    int last = -1;
    for (; next < frame->cur_pc; next += short_opcode_info(*next).size) listing.instructions[++last] = next;

    DynBuf text;
    js_dbuf_init(ctx, &text);
    int format = last < 0 ? OP_FMT_none : short_opcode_info(*listing.instructions[last]).fmt;
    bool is_call = format == OP_FMT_npop || format == OP_FMT_npopx;
    if (is_call && *listing.instructions[last] == OP_call_constructor) kind = "constructor";
    describe(&listing, is_call ? producer(&listing, last, argument_count(listing.instructions[last])) : -1, 0, &text);
    JS_ThrowTypeError(ctx, "%.*s is not a %s", (int)text.size, (char *)text.buf, kind);
    dbuf_free(&text);
    js_free(ctx, listing.instructions);
    return JS_EXCEPTION;
}
