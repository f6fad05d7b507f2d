// Searching, comparing and converting text, where the system's library does what ISO C lacks.
#ifndef JUDDER_OS_TEXT_H
#define JUDDER_OS_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// These return NULL if there is none.
const void *find_bytes(const void *bytes, size_t size, const void *part, size_t part_size);
const void *find_last_byte(const void *bytes, size_t size, char byte);
const char *find_in_any_ascii_case(const char *text, const char *part);

// Compares up to `most` bytes, or to the end of both.
bool equal_in_any_ascii_case(const char *a, const char *b, size_t most);
// Gives the same character for all cases of a letter, in any script that the system knows.
uint32_t fold_case(uint32_t character);

typedef struct utf8_converter utf8_converter;

// `encoding` is as from base/utf16.h. Returns NULL if the system lacks it.
utf8_converter *converter_open(const char *encoding);
// Converts whole characters until one is invalid or has no room, and moves both places past them.
void converter_run(utf8_converter *self, const uint8_t **in, const uint8_t *in_end, uint8_t **out,
                   const uint8_t *out_end);
void converter_close(utf8_converter *self);

#endif
