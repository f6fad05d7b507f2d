// Hashes for in-memory tables. No file or segment depends on their values.
#ifndef JUDDER_BASE_HASH_H
#define JUDDER_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t jd_hash_word(uint64_t word) {
    word *= 0x9E3779B97F4A7C15u;
    word ^= word >> 32;
    word *= 0xD1342543DE82EF95u;
    return word ^ (word >> 32);
}

static inline uint64_t jd_hash_bytes(const void *data, size_t size) {
    const unsigned char *bytes = data;
    uint64_t hash = size, word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = jd_hash_word(hash ^ word);
    }
    for (word = 0; size > 0; size--) word = word << 8 | bytes[size - 1];
    return jd_hash_word(hash ^ word);
}

#endif
