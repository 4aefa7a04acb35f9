// Copying and comparing. Wasm's bulk instructions are calls into the engine, which short copies do better without.

#include <stdint.h>
#include <string.h>
#include <wasm_simd128.h>

// Moves `len` bytes, which is between one and two `type`s, as two that may overlap.
#define MOVE_ENDS(type, to, from, len)                                     \
    do {                                                                   \
        type first, last;                                                  \
        __builtin_memcpy(&first, from, sizeof first);                      \
        __builtin_memcpy(&last, from + len - sizeof last, sizeof last);    \
        __builtin_memcpy(to, &first, sizeof first);                        \
        __builtin_memcpy(to + len - sizeof last, &last, sizeof last);      \
    } while (0)

typedef char wide __attribute__((vector_size(32)));

void *memmove(void *destination, const void *source, size_t len) {
    char *to = destination;
    const char *from = source;
    if (len > 64) __builtin_memmove(to, from, len);
    else if (len >= 32) MOVE_ENDS(wide, to, from, len);
    else if (len >= 16) MOVE_ENDS(v128_t, to, from, len);
    else if (len >= 8) MOVE_ENDS(uint64_t, to, from, len);
    else if (len >= 4) MOVE_ENDS(uint32_t, to, from, len);
    else if (len >= 2) MOVE_ENDS(uint16_t, to, from, len);
    else if (len) *to = *from;
    return to;
}

weak_alias(memmove, memcpy);

void *memset(void *destination, int byte, size_t len) {
    return __builtin_memset(destination, byte, len);
}

int memcmp(const void *left, const void *right, size_t len) {
    const unsigned char *a = left, *b = right;
    for (; len >= sizeof(v128_t); a += sizeof(v128_t), b += sizeof(v128_t), len -= sizeof(v128_t)) {
        if (wasm_v128_any_true(wasm_v128_xor(wasm_v128_load(a), wasm_v128_load(b)))) break;
    }
    for (; len; a++, b++, len--) {
        if (*a != *b) return *a - *b;
    }
    return 0;
}
