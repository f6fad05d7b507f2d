// Writes LEB128. This much of base/bytes.h needs no memory of its own, so the client has it too.
#ifndef JUDDER_BASE_VARINT_H
#define JUDDER_BASE_VARINT_H

#include <stdint.h>

enum { JD_VARINT_MAX = 10 }; // bytes

// Writes to memory that has room for JD_VARINT_MAX bytes. Returns the end of what it wrote.
static inline uint8_t *jd_write_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

#endif
