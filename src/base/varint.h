// LEB128. This much of base/bytes.h needs no memory of its own, so the client has it too.
#ifndef JUDDER_BASE_VARINT_H
#define JUDDER_BASE_VARINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

enum { JD_VARINT_MAX = 10 }; // bytes

// Writes to memory that has room for JD_VARINT_MAX bytes. Returns the end of what it wrote.
static inline uint8_t *jd_write_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

// Reads untrusted bytes. A read that fails gives 0 and sets `failed`, which stays set, so that a
// decoder can check once at its end.
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} jd_reader;

static inline jd_reader jd_read(const void *data, size_t size) {
    const uint8_t *start = size ? data : (const void *)"";
    return (jd_reader){start, start + size, false};
}

static inline size_t jd_left(const jd_reader *in) { return (size_t)(in->end - in->at); }

static inline uint64_t jd_refuse(jd_reader *in) {
    in->at = in->end;
    in->failed = true;
    return 0;
}

static inline uint64_t jd_get_varint(jd_reader *in) {
    // Lengths of one and two bytes are the rule and alternate at random, so take them unbranched.
    if (LIKELY(jd_left(in) >= 2 && (in->at[0] & in->at[1]) < 0x80)) {
        uint64_t first = in->at[0], more = first >> 7;
        uint64_t short_value = (first & 0x7f) | ((uint64_t)in->at[1] << 7 & (0 - more));
        in->at += 1 + more;
        return short_value;
    }
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        uint8_t byte = *in->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
    return jd_refuse(in);
}

#endif
