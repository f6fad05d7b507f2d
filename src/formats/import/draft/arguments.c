#include "formats/import/draft/arguments.h"

#include <inttypes.h>

void argument_put(jd_buffer *list, argument added) {
    jd_put_varint(list, (uint64_t)added.key << 2 | added.type);
    if (added.type == ARGUMENT_INT) jd_put_signed(list, added.integer);
    else if (added.type == ARGUMENT_DOUBLE) jd_put_bytes(list, &added.real, sizeof added.real);
    else jd_put_sized(list, added.text.at, added.text.size);
}

bool argument_next(jd_reader *list, argument *next) {
    if (!jd_left(list)) return false;
    uint64_t head = jd_get_varint(list);
    *next = (argument){.key = (uint32_t)(head >> 2), .type = (argument_type)(head & 3)};
    if (next->type == ARGUMENT_INT) {
        next->integer = jd_get_signed(list);
    } else if (next->type == ARGUMENT_DOUBLE) {
        jd_reader bits = jd_get_bytes(list, sizeof next->real);
        memcpy(&next->real, bits.at, jd_left(&bits));
    } else {
        jd_reader text = jd_get_sized(list);
        next->text = text_between(text.at, text.end);
    }
    return true;
}

bool argument_find(jd_reader list, const catalog *all, const char *key, argument *found) {
    while (argument_next(&list, found))
        if (strcmp(catalog_string(all, found->key), key) == 0) return true;
    *found = (argument){0};
    return false;
}

bool argument_to_double(const argument *one, double *value) {
    if (one->type == ARGUMENT_TEXT) return text_to_double(text_trimmed(one->text), value);
    *value = one->type == ARGUMENT_INT ? (double)one->integer : one->real;
    return true;
}

void arguments_spell(jd_buffer *out, jd_reader list, const catalog *all) {
    const char *separator = " {";
    for (argument next; argument_next(&list, &next); separator = ", ") {
        jd_put_format(out, "%s%.200s=", separator, catalog_string(all, next.key));
        if (next.type == ARGUMENT_INT) jd_put_format(out, "%" PRId64, next.integer);
        else if (next.type == ARGUMENT_DOUBLE) jd_put_format(out, "%.15g", next.real);
        else jd_put_bytes(out, next.text.at, next.text.size);
        if (!jd_left(&list)) ARRAY_PUSH(*out, '}');
    }
}
