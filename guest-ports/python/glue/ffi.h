// Stands in for libffi, so that ctypes has its data types, which `multiprocessing.Value` and many pure packages need.
//
// There is no library to load. The only functions that ctypes can find are its own `cast`, `memmove`, `memset`,
// `string_at` and `wstring_at`, which all take two or three words and return one.

#pragma once

#include <stdint.h>
#include <stdlib.h>

typedef uint32_t ffi_arg;
typedef enum { FFI_DEFAULT_ABI } ffi_abi;
typedef enum { FFI_OK, FFI_UNSUPPORTED } ffi_status;
typedef char ffi_closure;

enum {
    FFI_TYPE_VOID,
    FFI_TYPE_FLOAT,
    FFI_TYPE_DOUBLE,
    FFI_TYPE_UINT8,
    FFI_TYPE_SINT8,
    FFI_TYPE_UINT16,
    FFI_TYPE_SINT16,
    FFI_TYPE_UINT32,
    FFI_TYPE_SINT32,
    FFI_TYPE_UINT64,
    FFI_TYPE_SINT64,
    FFI_TYPE_STRUCT,
};

typedef struct ffi_type {
    size_t size;
    unsigned short alignment, type;
    struct ffi_type **elements;
} ffi_type;

// Weak, so that all the files that include this share one of each.
#define TYPE(name, c_type, kind) \
    __attribute__((weak)) ffi_type ffi_type_##name = {sizeof(c_type), _Alignof(c_type), FFI_TYPE_##kind, NULL}
TYPE(void, char, VOID);
TYPE(float, float, FLOAT);
TYPE(double, double, DOUBLE);
TYPE(longdouble, long double, DOUBLE);
TYPE(uchar, uint8_t, UINT8);
TYPE(schar, int8_t, SINT8);
TYPE(ushort, uint16_t, UINT16);
TYPE(sshort, int16_t, SINT16);
TYPE(uint32, uint32_t, UINT32);
TYPE(sint32, int32_t, SINT32);
TYPE(uint64, uint64_t, UINT64);
TYPE(sint64, int64_t, SINT64);
TYPE(pointer, void *, UINT32);
#undef TYPE
#define ffi_type_uint ffi_type_uint32
#define ffi_type_ulong ffi_type_uint32
#define ffi_type_sint ffi_type_sint32
#define ffi_type_slong ffi_type_sint32

typedef struct {
    unsigned count;
} ffi_cif;

static inline int ffi_is_word(const ffi_type *type) {
    return type->type == FFI_TYPE_UINT32 || type->type == FFI_TYPE_SINT32;
}

static inline ffi_status ffi_prep_cif(ffi_cif *call, ffi_abi abi, unsigned count, ffi_type *result, ffi_type **types) {
    call->count = count;
    int is_known = abi == FFI_DEFAULT_ABI && (count == 2 || count == 3) && ffi_is_word(result);
    while (count--) is_known &= ffi_is_word(types[count]);
    return is_known ? FFI_OK : FFI_UNSUPPORTED;
}

static inline void ffi_call(ffi_cif *call, void *function, void *result, void **arguments) {
    ffi_arg **words = (ffi_arg **)arguments;
    *(ffi_arg *)result = call->count == 2
        ? ((ffi_arg (*)(ffi_arg, ffi_arg))function)(*words[0], *words[1])
        : ((ffi_arg (*)(ffi_arg, ffi_arg, ffi_arg))function)(*words[0], *words[1], *words[2]);
}

// Wasm cannot make a function while it runs.
#define ffi_closure_alloc(size, code) (*(code) = malloc(size))
#define ffi_closure_free free
#define ffi_prep_closure(closure, call, function, data) ((void)(function), FFI_UNSUPPORTED)
