#include "base/bytes.h"

#include <stdio.h>
#include <string.h>

void jd_put_bytes(jd_buffer *out, const void *data, size_t size) {
    if (!size) return;
    ARRAY_RESERVE(*out, out->count + size);
    memcpy(out->items + out->count, data, size);
    out->count += size;
}

void jd_put_format_va(jd_buffer *out, const char *format, va_list arguments) {
    va_list measuring;
    va_copy(measuring, arguments);
    int length = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);

    size_t size = (size_t)GREATER(length, 0) + 1;
    ARRAY_RESERVE(*out, out->count + size);
    vsnprintf((char *)out->items + out->count, size, format, arguments);
    out->count += size - 1;
}

void jd_put_format(jd_buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    jd_put_format_va(out, format, arguments);
    va_end(arguments);
}

char *jd_make_text(const char *format, ...) {
    jd_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    jd_put_format_va(&text, format, arguments);
    va_end(arguments);
    return (char *)text.items;
}

void jd_put_fixed(jd_buffer *out, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++) ARRAY_PUSH(*out, (uint8_t)(value >> 8 * i));
}

void jd_put_double(jd_buffer *out, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    jd_put_fixed(out, bits, sizeof bits);
}

void jd_put_sized(jd_buffer *out, const void *data, size_t size) {
    jd_put_varint(out, size);
    jd_put_bytes(out, data, size);
}

jd_reader jd_get_bytes(jd_reader *in, uint64_t size) {
    if (size > jd_left(in)) size = jd_refuse(in);
    jd_reader part = {in->at, in->at + size, in->failed};
    in->at += size;
    return part;
}

jd_reader jd_get_sized(jd_reader *in) { return jd_get_bytes(in, jd_get_varint(in)); }

uint64_t jd_get_fixed(jd_reader *in, size_t size) {
    jd_reader bytes = jd_get_bytes(in, size);
    uint64_t value = 0;
    for (size_t i = 0; i < jd_left(&bytes); i++) value |= (uint64_t)bytes.at[i] << 8 * i;
    return value;
}

double jd_get_double(jd_reader *in) {
    uint64_t bits = jd_get_fixed(in, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void jd_line_to_buffer(void *buffer, const char *line) {
    jd_put_bytes(buffer, line, strlen(line));
    jd_put_bytes(buffer, "\n", 1);
}
