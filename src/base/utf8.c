#include "base/utf8.h"

#include <string.h>

#include "base/assert.h"
#include "base/macros.h"

size_t jd_utf8_decode(const char *text, size_t size, uint32_t *character) {
    JD_ASSERT(size > 0);
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80) return 1;

    *character = UTF8_REPLACEMENT;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > size) return 1;
    uint32_t value = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 1;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) return 1;
    *character = value;
    return length;
}

size_t jd_utf8_mend(char *out, const char *text, size_t size) {
    size_t written = 0;
    for (size_t at = 0; at < size;) {
        uint32_t character;
        size_t length = jd_utf8_decode(text + at, size - at, &character);
        if (character == UTF8_REPLACEMENT || character == 0) {
            memcpy(out + written, "\xef\xbf\xbd", 4);
            written += 3;
            at += length;
        } else {
            for (; length > 0; length--) out[written++] = text[at++];
        }
    }
    out[written] = 0;
    return written;
}

// wcwidth() depends on the locale, which the client must leave alone. These are the main blocks of
// combining marks, and of East Asian and emoji characters.
int jd_utf8_cells(uint32_t character) {
    static const struct {
        uint32_t first, last;
        int cells;
    } blocks[] = {
        {0x0300, 0x036f, 0},   {0x0483, 0x0489, 0},   {0x0591, 0x05bd, 0},   {0x064b, 0x065f, 0},
        {0x0e31, 0x0e31, 0},   {0x0e34, 0x0e3a, 0},   {0x0e47, 0x0e4e, 0},   {0x1100, 0x115f, 2},
        {0x1160, 0x11ff, 0},   {0x1ab0, 0x1aff, 0},   {0x1dc0, 0x1dff, 0},   {0x200b, 0x200f, 0},
        {0x20d0, 0x20ff, 0},   {0x231a, 0x231b, 2},   {0x23e9, 0x23ec, 2},   {0x23f3, 0x23f3, 2},
        {0x26a1, 0x26a1, 2},   {0x2705, 0x2705, 2},   {0x2728, 0x2728, 2},   {0x274c, 0x274c, 2},
        {0x2b50, 0x2b50, 2},   {0x2e80, 0x303e, 2},   {0x3041, 0x3098, 2},   {0x3099, 0x309a, 0},
        {0x309b, 0x4dbf, 2},   {0x4e00, 0xa4cf, 2},   {0xac00, 0xd7a3, 2},   {0xf900, 0xfaff, 2},
        {0xfe00, 0xfe0f, 0},   {0xfe20, 0xfe2f, 0},   {0xfe30, 0xfe6f, 2},   {0xfeff, 0xfeff, 0},
        {0xff01, 0xff60, 2},   {0xffe0, 0xffe6, 2},   {0x1f300, 0x1f64f, 2}, {0x1f680, 0x1f6ff, 2},
        {0x1f7e0, 0x1f7f0, 2}, {0x1f900, 0x1f9ff, 2}, {0x1fa70, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    };
    for (size_t i = 0; i < COUNT_OF(blocks) && character >= blocks[i].first; i++)
        if (character <= blocks[i].last) return blocks[i].cells;
    return 1;
}
