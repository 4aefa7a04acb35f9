// Hashes, from LibTomCrypt. An algorithm is an index, and its state is a buffer of `hashStateSize` bytes.

#include <stdlib.h>
#include <tomcrypt.h>

#include "calls.h"

// In the order of `algorithms` in lib/binding/crypto.js.
static const struct ltc_hash_descriptor *const algorithms[] = {
    &md5_desc,        &sha1_desc,       &sha224_desc,   &sha256_desc,      &sha384_desc,
    &sha512_desc,     &sha512_224_desc, &sha512_256_desc, &sha3_224_desc,  &sha3_256_desc,
    &sha3_384_desc,   &sha3_512_desc,   &rmd160_desc,   &blake2b_512_desc, &blake2s_256_desc,
};

enum { LARGEST_DIGEST = 64 };

// The rounds of PBKDF2 after the first, whose result is `block`. `inner` and `outer` have hashed HMAC's two keys.
static int iterate_hmac(const struct ltc_hash_descriptor *hash, const hash_state *inner, const hash_state *outer,
                        uint8_t *block, int rounds) {
    uint8_t digest[LARGEST_DIGEST];
    memcpy(digest, block, hash->hashsize);
    while (rounds--) {
        for (int half = 0; half < 2; half++) {
            hash_state state = half ? *outer : *inner;
            hash->process(&state, digest, hash->hashsize);
            hash->done(&state, digest);
        }
        for (size_t i = 0; i < hash->hashsize; i++) block[i] ^= digest[i];
    }
    return 0;
}

// Salsa20's core, with eight rounds.
static void salsa(uint32_t block[16]) {
    static const uint8_t quarters[8][4] = {{0, 4, 8, 12}, {5, 9, 13, 1}, {10, 14, 2, 6}, {15, 3, 7, 11},
                                           {0, 1, 2, 3},  {5, 6, 7, 4},  {10, 11, 8, 9}, {15, 12, 13, 14}};
    static const uint8_t rotations[] = {7, 9, 13, 18};
    uint32_t x[16];
    memcpy(x, block, sizeof x);
#pragma GCC unroll 32
    for (int round = 0; round < 32; round++) {
        const uint8_t *at = quarters[round % 8];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            uint32_t sum = x[at[i]] + x[at[(i + 3) % 4]];
            x[at[(i + 1) % 4]] ^= sum << rotations[i] | sum >> (32 - rotations[i]);
        }
    }
    for (int i = 0; i < 16; i++) block[i] += x[i];
}

// These two are RFC 7914's scryptBlockMix and scryptROMix. `work` has room for `cost` blocks and one more.
static void mix_block(const uint32_t *from, uint32_t *to, size_t r) {
    uint32_t x[16];
    memcpy(x, from + 32 * r - 16, sizeof x);
    for (size_t i = 0; i < 2 * r; i++) {
        for (int word = 0; word < 16; word++) x[word] ^= from[16 * i + word];
        salsa(x);
        memcpy(to + 16 * (i / 2 + i % 2 * r), x, sizeof x);
    }
}

static int mix_scrypt(uint32_t *block, uint32_t *work, size_t cost, size_t r) {
    size_t words = 32 * r;
    uint32_t *spare = work + cost * words;
    for (size_t i = 0; i < cost; i++) mix_block(memcpy(work + i * words, block, 4 * words), block, r);
    for (size_t i = 0; i < cost; i++) {
        const uint32_t *chosen = work + block[words - 16] % cost * words;
        for (size_t word = 0; word < words; word++) spare[word] = block[word] ^ chosen[word];
        mix_block(spare, block, r);
    }
    return 0;
}

#define ALGORITHM algorithms[INT(0)]

#define CALLS(CALL)                                                         \
    CALL(hashStateSize, sizeof(hash_state))                                 \
    CALL(hashSize, ALGORITHM->hashsize)                                     \
    CALL(hashBlockSize, ALGORITHM->blocksize)                               \
    CALL(hashInit, ALGORITHM->init(DATA(1)))                                \
    CALL(hashUpdate, ALGORITHM->process(DATA(1), DATA(2), SIZE(2)))         \
    CALL(hashFinish, ALGORITHM->done(DATA(1), DATA(2)))                     \
    CALL(scryptMix, mix_scrypt(DATA(0), DATA(1), INT(2), INT(3)))           \
    CALL(iterateHmac, iterate_hmac(ALGORITHM, DATA(1), DATA(2), DATA(3), INT(4)))

DEFINE_CALLS(hash_calls, CALLS)
