#include "base/utf16.h"

#include <string.h>

// Blanks alone do not count: a row of empty Perfetto packets looks like empty lines.
static bool is_widened_ascii(jd_reader head, size_t low_byte) {
    bool has_printable = false;
    for (size_t at = 0; at + 2 <= LESSER(jd_left(&head), UTF16_TELLING_BYTES); at += 2) {
        uint8_t letter = head.at[at + low_byte];
        if (head.at[at + 1 - low_byte] || letter < '\t') return false;
        has_printable |= letter >= ' ';
    }
    return has_printable;
}

const char *utf16_encoding(jd_reader head) {
    if (jd_left(&head) < 2) return NULL;
    if (memcmp(head.at, "\xff\xfe", 2) == 0 || memcmp(head.at, "\xfe\xff", 2) == 0) return "UTF-16";
    return is_widened_ascii(head, 0) ? "UTF-16LE" : is_widened_ascii(head, 1) ? "UTF-16BE" : NULL;
}
