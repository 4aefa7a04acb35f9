// The built-in module `_kdf`: the inner loops of lib/_key_derivation.py, which has checked their arguments.

#include <Python.h>

#include "_hacl/Hacl_Hash_SHA1.h"
#include "_hacl/Hacl_Hash_SHA2.h"

enum { MAX_DIGEST = 64, MAX_BLOCK = 128, INNER_PAD = 0x36, OUTER_PAD = 0x5c };

static const struct hash {
    const char *name;
    size_t block, digest;
    void (*run)(uint8_t *digest, uint8_t *message, uint32_t len);
} hashes[] = {
    {"sha1", 64, 20, Hacl_Hash_SHA1_hash},
    {"sha256", 64, 32, Hacl_Hash_SHA2_hash_256},
    {"sha512", 128, 64, Hacl_Hash_SHA2_hash_512},
};

// Turns PBKDF2's first HMAC, in `mixed`, into the XOR of all.
static void iterate(const struct hash *hash, uint8_t *password, size_t len, uint8_t *mixed, long iterations) {
    // Each is the padded key, and then the message.
    uint8_t inner[MAX_BLOCK + MAX_DIGEST] = {0}, outer[MAX_BLOCK + MAX_DIGEST];
    if (len > hash->block) {
        hash->run(inner, password, len);
    } else {
        memcpy(inner, password, len);
    }
    for (size_t i = 0; i < hash->block; i++) {
        outer[i] = inner[i] ^ OUTER_PAD;
        inner[i] ^= INNER_PAD;
    }
    uint8_t *latest = memcpy(inner + hash->block, mixed, hash->digest);
    while (--iterations) {
        hash->run(outer + hash->block, inner, hash->block + hash->digest);
        hash->run(latest, outer, hash->block + hash->digest);
        for (size_t i = 0; i < hash->digest; i++) mixed[i] ^= latest[i];
    }
}

static PyObject *pbkdf2_block(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name;
    uint8_t *password, *first, mixed[MAX_DIGEST];
    Py_ssize_t password_len, len;
    long iterations;
    if (!PyArg_ParseTuple(arguments, "sy#y#l", &name, &password, &password_len, &first, &len, &iterations)) return NULL;
    for (const struct hash *hash = hashes; hash < hashes + Py_ARRAY_LENGTH(hashes); hash++) {
        if (strcmp(name, hash->name) || (size_t)len != hash->digest || iterations < 1) continue;
        memcpy(mixed, first, len);
        Py_BEGIN_ALLOW_THREADS
        iterate(hash, password, password_len, mixed, iterations);
        Py_END_ALLOW_THREADS
        return PyBytes_FromStringAndSize((char *)mixed, len);
    }
    Py_RETURN_NONE;
}

// scrypt works on chunks of 16 little-endian words.
typedef uint32_t chunk __attribute__((vector_size(64), aligned(4)));

static inline void quarter_round(uint32_t *x, int a, int b, int c, int d) {
    x[b] ^= __builtin_rotateleft32(x[a] + x[d], 7);
    x[c] ^= __builtin_rotateleft32(x[b] + x[a], 9);
    x[d] ^= __builtin_rotateleft32(x[c] + x[b], 13);
    x[a] ^= __builtin_rotateleft32(x[d] + x[c], 18);
}

static void salsa20_8(chunk *state) {
    union {
        chunk whole;
        uint32_t words[16];
    } x = {*state};
    for (int round = 0; round < 8; round += 2) {
        for (int i = 0; i < 4; i++) quarter_round(x.words, 5 * i, (5 * i + 4) % 16, (5 * i + 8) % 16, (5 * i + 12) % 16);
        for (int i = 0; i < 4; i++) quarter_round(x.words, 5 * i, 4 * i + (i + 1) % 4, 4 * i + (i + 2) % 4, 4 * i + (i + 3) % 4);
    }
    *state += x.whole;
}

// The even results go in the first half, and the odd ones in the second.
static void mix_block(chunk *to, const chunk *from, size_t chunks) {
    chunk state = from[chunks - 1];
    for (size_t i = 0; i < chunks; i++) {
        state ^= from[i];
        salsa20_8(&state);
        to[i % 2 * chunks / 2 + i / 2] = state;
    }
}

static PyObject *scrypt_mix(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *block;
    Py_ssize_t len, cost;
    if (!PyArg_ParseTuple(arguments, "y#n", &block, &len, &cost)) return NULL;
    if (!len || len % (2 * sizeof(chunk)) || cost < 1) return PyErr_Format(PyExc_ValueError, "bad block or cost");
    size_t chunks = len / sizeof(chunk);
    chunk *table = PyMem_RawCalloc((size_t)cost + 2, len);
    if (!table) return PyErr_NoMemory();

    chunk *current = table + cost * chunks, *scratch = current + chunks;
    Py_BEGIN_ALLOW_THREADS
    memcpy(table, block, len);
    for (chunk *entry = table; entry < current; entry += chunks) mix_block(entry + chunks, entry, chunks);
    for (Py_ssize_t step = 0; step < cost; step++) {
        const chunk *entry = table + (current[chunks - 1][0] & (cost - 1)) * chunks;
        for (size_t i = 0; i < chunks; i++) scratch[i] = current[i] ^ entry[i];
        mix_block(current, scratch, chunks);
    }
    Py_END_ALLOW_THREADS
    PyObject *mixed = PyBytes_FromStringAndSize((char *)current, len);
    PyMem_RawFree(table);
    return mixed;
}

static PyMethodDef functions[] = {
    {"pbkdf2_block", pbkdf2_block, METH_VARARGS,
     "pbkdf2_block(hash_name, password, first_hmac, iterations): one block of a key, or None for another hash."},
    {"scrypt_mix", scrypt_mix, METH_VARARGS, "scrypt_mix(block, cost): scrypt's ROMix."},
    {0},
};

static PyModuleDef_Slot slots[] = {{Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED}, {0}};

PyMODINIT_FUNC PyInit__kdf(void) {
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_kdf", .m_methods = functions, .m_slots = slots};
    return PyModuleDef_Init(&module);
}
