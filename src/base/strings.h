// Small steps on strings that ISO C lacks.
#ifndef JUDDER_BASE_STRINGS_H
#define JUDDER_BASE_STRINGS_H

#include <string.h>

// The length of `text`, or `most` if it is longer. It reads no further than either.
static inline size_t jd_length_upto(const char *text, size_t most) {
    const char *end = memchr(text, 0, most);
    return end ? (size_t)(end - text) : most;
}

// Copies bytes, and returns the end of the copy.
static inline void *jd_append(void *to, const void *bytes, size_t size) {
    memcpy(to, bytes, size);
    return (char *)to + size;
}

// Returns the text up to the next separator, which it overwrites with a zero byte. `*rest` is then
// what follows, or NULL after the last field.
static inline char *jd_take_field(char **rest, char separator) {
    char *field = *rest, *end = strchr(field, separator);
    if (end) *end = 0;
    *rest = end ? end + 1 : NULL;
    return field;
}

#endif
