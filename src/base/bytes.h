// Writing and reading byte strings. Varints are LEB128; signed ones are zigzagged first.
#ifndef JUDDER_BASE_BYTES_H
#define JUDDER_BASE_BYTES_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include <judder/judder_base.h>

#include "base/memory.h"
#include "base/varint.h"

typedef ARRAY(uint8_t) jd_buffer;

void jd_put_bytes(jd_buffer *out, const void *data, size_t size);
// These leave a zero byte after the text, outside the buffer's count.
void jd_put_format(jd_buffer *out, const char *format, ...) JUDDER_PRINTF_(2, 3);
void jd_put_format_va(jd_buffer *out, const char *format, va_list arguments) JUDDER_PRINTF_(2, 0);
// The caller frees the text.
char *jd_make_text(const char *format, ...) JUDDER_PRINTF_(1, 2);

// Little-endian, in `size` bytes.
void jd_put_fixed(jd_buffer *out, uint64_t value, size_t size);
void jd_put_double(jd_buffer *out, double value);
// A varint length and then the bytes.
void jd_put_sized(jd_buffer *out, const void *data, size_t size);

static inline void jd_put_varint(jd_buffer *out, uint64_t value) {
    ARRAY_RESERVE(*out, out->count + JD_VARINT_MAX);
    out->count = (size_t)(jd_write_varint(out->items + out->count, value) - out->items);
}

static inline void jd_put_signed(jd_buffer *out, int64_t value) {
    jd_put_varint(out, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

// A varint that may not exceed `most`.
static inline uint64_t jd_get_upto(jd_reader *in, uint64_t most) {
    uint64_t value = jd_get_varint(in);
    return value <= most ? value : jd_refuse(in);
}

static inline uint32_t jd_get_u32(jd_reader *in) { return (uint32_t)jd_get_upto(in, UINT32_MAX); }

static inline int64_t jd_get_signed(jd_reader *in) {
    uint64_t value = jd_get_varint(in);
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}

uint64_t jd_get_fixed(jd_reader *in, size_t size);
double jd_get_double(jd_reader *in);
// The next `size` bytes, as a reader of their own.
jd_reader jd_get_bytes(jd_reader *in, uint64_t size);
jd_reader jd_get_sized(jd_reader *in);

// An `on_line` for a jd_printer whose context is a jd_buffer.
void jd_line_to_buffer(void *buffer, const char *line);

#endif
