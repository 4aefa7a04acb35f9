// Between strings and bytes, in Node's encodings.

// In the order of `encodings` in lib/binding/string_decoder.js.
enum encoding { ASCII, UTF8, BASE64, UTF16, LATIN1, HEX, BASE64URL };

enum { REPLACEMENT = 0xfffd };

uint8_t *engine_bytes(JSValueConst value, size_t *size) {
    static uint8_t nothing[1];
    JSClassID class = JS_GetClassID(value);
    if (class < JS_CLASS_ARRAY_BUFFER || class > JS_CLASS_DATAVIEW) return *size = 0, NULL;
    JSObject *object = JS_VALUE_GET_OBJ(value);
    uint8_t *bytes;
    if (is_typed_array(class)) {
        *size = (size_t)object->u.array.count << typed_array_size_log2(class);
        bytes = object->u.array.u.ptr;
    } else if (class == JS_CLASS_DATAVIEW) {
        JSTypedArray *view = object->u.typed_array;
        JSArrayBuffer *buffer = view->buffer->u.array_buffer;
        size_t rest = max_int(buffer->byte_length - (int)view->offset, 0);
        *size = view->track_rab ? rest : view->length <= rest ? view->length : 0;
        bytes = buffer->data + view->offset;
    } else {
        *size = object->u.array_buffer->byte_length;
        bytes = object->u.array_buffer->data;
    }
    return *size ? bytes : nothing;
}

static size_t ascii_prefix(const uint8_t *bytes, size_t size) {
    size_t length = 0;
    while (length + 8 <= size && !(get_u64(bytes + length) & 0x8080808080808080)) length += 8;
    while (length < size && bytes[length] < 0x80) length++;
    return length;
}

// Reads a sequence that does not start with ASCII. A bad one gives -1, and ends before the byte that does not fit.
static int32_t next_code_point(const uint8_t **cursor, const uint8_t *end) {
    uint8_t first = *(*cursor)++;
    if (first < 0xc2 || first > 0xf4) return -1;
    int missing = first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
    int32_t point = first & 0x3f >> missing;
    uint8_t lowest = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    uint8_t highest = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    for (; missing--; lowest = 0x80, highest = 0xbf) {
        if (*cursor == end || **cursor < lowest || **cursor > highest) return -1;
        point = point << 6 | (*(*cursor)++ & 0x3f);
    }
    return point;
}

JSValue engine_decode_utf8(JSContext *ctx, const uint8_t *bytes, size_t size) {
    if (size > JS_STRING_LEN_MAX) return JS_ThrowRangeError(ctx, "string too long");
    StringBuffer text;
    string_buffer_init(ctx, &text, size);
    for (const uint8_t *end = bytes + size; bytes < end;) {
        size_t plain = ascii_prefix(bytes, end - bytes);
        string_buffer_write8(&text, bytes, plain);
        for (bytes += plain; bytes < end && *bytes >= 0x80;) {
            int32_t point = next_code_point(&bytes, end);
            string_buffer_putc(&text, point < 0 ? REPLACEMENT : point);
        }
    }
    return string_buffer_end(&text);
}

static const char digits_of_base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static void write_base64(StringBuffer *text, const uint8_t *bytes, size_t size, bool for_url) {
    for (size_t i = 0; i < size; i += 3) {
        size_t count = size - i < 3 ? size - i : 3;
        uint32_t group = bytes[i] << 16 | (count > 1 ? bytes[i + 1] << 8 : 0) | (count > 2 ? bytes[i + 2] : 0);
        for (size_t place = 0; place < (for_url ? count + 1 : 4); place++) {
            char digit = place > count ? '=' : digits_of_base64[group >> (18 - 6 * place) & 63];
            string_buffer_putc8(text, for_url && digit == '+' ? '-' : for_url && digit == '/' ? '_' : digit);
        }
    }
}

// The part of a view between two offsets, which are clamped.
static uint8_t *range_of(JSContext *ctx, JSValueConst *argv, size_t *size) {
    size_t start = (uint32_t)int_of(ctx, argv[1]), end = (uint32_t)int_of(ctx, argv[2]);
    uint8_t *bytes = engine_bytes(argv[0], size);
    if (!bytes) return JS_ThrowTypeError(ctx, "argument must be a buffer"), NULL;
    if (JS_IsUndefined(argv[2]) || end > *size) end = *size;
    if (start > end) start = end;
    *size = end - start;
    return bytes + start;
}

// decode(view, start, end, encoding)
NATIVE(decode) {
    enum encoding encoding = int_of(ctx, argv[3]);
    size_t size;
    const uint8_t *bytes = range_of(ctx, argv, &size);
    if (!bytes) return JS_EXCEPTION;
    if (encoding == UTF8) return engine_decode_utf8(ctx, bytes, size);
    if (size > JS_STRING_LEN_MAX / 2) return JS_ThrowRangeError(ctx, "string too long");

    StringBuffer text;
    string_buffer_init(ctx, &text, encoding == UTF16 ? size / 2 : size);
    if (encoding == LATIN1) string_buffer_write8(&text, bytes, size);
    if (encoding == BASE64 || encoding == BASE64URL) write_base64(&text, bytes, size, encoding == BASE64URL);
    for (size_t i = 0; encoding == ASCII && i < size; i++) string_buffer_putc8(&text, bytes[i] & 0x7f);
    for (size_t i = 0; encoding == UTF16 && i + 1 < size; i += 2) string_buffer_putc16(&text, get_u16(bytes + i));
    for (size_t i = 0; encoding == HEX && i < 2 * size; i++) {
        string_buffer_putc8(&text, "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15]);
    }
    return string_buffer_end(&text);
}

// Where an encoder has got to. Without `bytes` it only counts.
struct encoder {
    JSString *text;
    uint8_t *bytes;
    size_t room, written;
    int read;
};

static bool put(struct encoder *encoder, const uint8_t *bytes, size_t size) {
    if (size > encoder->room - encoder->written) return false;
    if (encoder->bytes && size == 1) encoder->bytes[encoder->written] = *bytes;
    else if (encoder->bytes) memcpy(encoder->bytes + encoder->written, bytes, size);
    encoder->written += size;
    return true;
}

// Copies the start of a string of Latin-1.
static void put_prefix(struct encoder *encoder, size_t length) {
    encoder->read = length < encoder->room ? length : encoder->room;
    put(encoder, str8(encoder->text), encoder->read);
}

static void encode_utf8(struct encoder *encoder) {
    JSString *text = encoder->text;
    if (!text->is_wide_char) put_prefix(encoder, ascii_prefix(str8(text), text->len));
    for (int next = encoder->read; next < (int)text->len; encoder->read = next) {
        uint8_t sequence[UTF8_CHAR_LEN_MAX];
        uint32_t point = string_getc(text, &next);
        if (!put(encoder, sequence, utf8_encode(sequence, is_surrogate(point) ? REPLACEMENT : point))) return;
    }
}

// Node skips what is no digit, and stops at padding.
static void encode_base64(struct encoder *encoder) {
    uint32_t bits = 0, count = 0;
    for (int i = 0; i < (int)encoder->text->len; i++) {
        uint8_t c = string_get(encoder->text, i);
        if (c == '=') return;
        int digit = c >= 'A' && c <= 'Z'   ? c - 'A'
                    : c >= 'a' && c <= 'z' ? c - 'a' + 26
                    : c >= '0' && c <= '9' ? c - '0' + 52
                    : c == '+' || c == '-' ? 62
                    : c == '/' || c == '_' ? 63
                                           : -1;
        if (digit < 0) continue;
        bits = bits << 6 | digit, count += 6;
        if (count >= 8 && !put(encoder, (uint8_t[]){bits >> (count -= 8)}, 1)) return;
    }
}

static void encode_hex(struct encoder *encoder) {
    for (int i = 0; i + 1 < (int)encoder->text->len; i += 2) {
        int high = from_hex(string_get(encoder->text, i) & 0xff);
        int low = from_hex(string_get(encoder->text, i + 1) & 0xff);
        if (high < 0 || low < 0 || !put(encoder, (uint8_t[]){high << 4 | low}, 1)) return;
    }
}

static void encode_units(struct encoder *encoder, size_t size) {
    if (size == 1 && !encoder->text->is_wide_char) put_prefix(encoder, encoder->text->len);
    for (; encoder->read < (int)encoder->text->len; encoder->read++) {
        uint16_t unit = string_get(encoder->text, encoder->read);
        if (!put(encoder, (uint8_t[]){unit, unit >> 8}, size)) return;
    }
}

// encode(view, start, end, encoding, string, wantsRead): how many bytes it wrote, or with no view would write.
// With `wantsRead`, an array of how many units of the string it read, and that.
NATIVE(encode) {
    enum encoding encoding = int_of(ctx, argv[3]);
    JSValue string = JS_ToString(ctx, argv[4]);
    if (JS_IsException(string)) return string;
    struct encoder encoder = {.text = JS_VALUE_GET_STRING(string), .room = SIZE_MAX};
    if (!JS_IsUndefined(argv[0]) && !(encoder.bytes = range_of(ctx, argv, &encoder.room))) {
        JS_FreeValue(ctx, string);
        return JS_EXCEPTION;
    }
    switch (encoding) {
    case UTF8: encode_utf8(&encoder); break;
    case BASE64:
    case BASE64URL: encode_base64(&encoder); break;
    case HEX: encode_hex(&encoder); break;
    default: encode_units(&encoder, encoding == UTF16 ? 2 : 1);
    }
    JS_FreeValue(ctx, string);
    JSValue written = js_int64(encoder.written);
    return JS_ToBool(ctx, argv[5]) ? ARRAY(js_int32(encoder.read), written) : written;
}

// isEncoded(view, start, end, encoding), for ASCII and UTF-8.
NATIVE(is_encoded) {
    bool allows_utf8 = int_of(ctx, argv[3]) == UTF8;
    size_t size;
    const uint8_t *bytes = range_of(ctx, argv, &size);
    if (!bytes) return JS_EXCEPTION;
    for (const uint8_t *end = bytes + size; (bytes += ascii_prefix(bytes, end - bytes)) < end;) {
        if (!allows_utf8 || next_code_point(&bytes, end) < 0) return JS_FALSE;
    }
    return JS_TRUE;
}

static const JSCFunctionListEntry text_functions[] = {
    JS_CFUNC_DEF("decode", 4, decode),
    JS_CFUNC_DEF("encode", 6, encode),
    JS_CFUNC_DEF("isEncoded", 4, is_encoded),
};
