// UTF-8 from sources that cannot be trusted to get it right.
#ifndef JUDDER_BASE_UTF8_H
#define JUDDER_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

enum { UTF8_REPLACEMENT = 0xfffd };

// The most that jd_utf8_mend() writes for `size` bytes.
#define UTF8_MENDED_SIZE(size) (3 * (size) + 1)

// Decodes the character at the start of `size` bytes, at least one. Returns its length.
// A byte that starts no valid character reads as U+FFFD, with a length of 1.
size_t jd_utf8_decode(const char *text, size_t size, uint32_t *character);
// Copies text, with U+FFFD for each invalid or zero byte, and ends it with a zero byte.
// Returns the length without that byte.
size_t jd_utf8_mend(char *out, const char *text, size_t size);
// The cells that a character takes up in a terminal: 0, 1 or 2.
int jd_utf8_cells(uint32_t character);

#endif
