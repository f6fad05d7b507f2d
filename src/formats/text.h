// Text that lies in someone else's memory, and the numbers in it. Nothing depends on the locale.
#ifndef JUDDER_FORMATS_TEXT_H
#define JUDDER_FORMATS_TEXT_H

#include <string.h>

#include "base/bytes.h"
#include "base/hash.h"

#define UTF8_MARK "\xef\xbb\xbf" // with which Windows starts a file

// A zeroed one is empty.
typedef struct {
    const char *at;
    size_t size;
} text_view;

static inline text_view text_of(const char *text) { return (text_view){text, strlen(text)}; }

static inline text_view text_between(const void *from, const void *to) {
    return (text_view){from, (size_t)((const char *)to - (const char *)from)};
}

static inline text_view text_in(const jd_buffer *bytes) {
    return (text_view){(const char *)bytes->items, bytes->count};
}

static inline text_view view_of(const void *data, size_t size) { return (text_view){data, size}; }

static inline text_view text_after(text_view text, size_t count) {
    return count ? (text_view){text.at + count, text.size - count} : text;
}

static inline bool text_starts(text_view text, const char *start) {
    return text.size >= strlen(start) && (!*start || memcmp(text.at, start, strlen(start)) == 0);
}

static inline bool text_is(text_view text, const char *other) {
    return text.size == strlen(other) && text_starts(text, other);
}

// Takes `start` off the front, if it is there.
static inline bool text_take(text_view *text, const char *start) {
    bool is_there = text_starts(*text, start);
    if (is_there) *text = text_after(*text, strlen(start));
    return is_there;
}

static inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Hashes stand in for ids and names where those only have to be told apart.
static inline uint64_t text_hash(text_view text) { return jd_hash_bytes(text.at, text.size); }

static inline uint64_t hash_both(uint64_t first, uint64_t second) {
    return jd_hash_word(jd_hash_word(first + 1) ^ second);
}

// The arguments for a "%.*s" that prints no more than a message can take.
#define TEXT_BRIEFLY(text) (int)LESSER((text).size, 100), (text).size ? (text).at : ""

// NULL if it is not there.
const char *text_find(text_view text, const char *part);
// Returns what precedes the first `separator` and leaves what follows it, or else returns it all.
text_view text_split(text_view *text, const char *separator);
text_view text_trimmed(text_view text);

// Reads a decimal number times 10^`shift`, exactly, and rounds halves away from zero. Returns false
// if it is no number, or if the result is beyond TIME_RANGE either way.
#define TIME_RANGE (INT64_MAX / 2)
bool text_to_scaled(text_view text, int shift, int64_t *result);
// Digits alone, after a minus sign or none.
bool text_to_integer(text_view text, int64_t *result);
enum { ID_TEXT_SIZE = 24 };
// The digits of a number, made in `room`.
text_view id_text(char room[ID_TEXT_SIZE], int64_t id);
// Also reads the ways in which C libraries spell NaN and infinity.
bool text_to_double(text_view text, double *result);

#endif
