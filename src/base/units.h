// Quantities as people read and type them. Nothing here depends on the locale.
#ifndef JUDDER_BASE_UNITS_H
#define JUDDER_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

enum { UNIT_TEXT_SIZE = 32 };

// Each fills `out` and returns it.
// "412 ns", "16.7 ms", "3.20 s": three significant digits.
const char *jd_format_duration(char out[UNIT_TEXT_SIZE], double ns);
// "1,234,567"
const char *jd_format_count(char out[UNIT_TEXT_SIZE], uint64_t count);
// "18.4 MB", in powers of 1024.
const char *jd_format_bytes(char out[UNIT_TEXT_SIZE], uint64_t bytes);
// "12.50" for 12.5 and two places. The value must not be negative.
const char *jd_format_decimal(char out[UNIT_TEXT_SIZE], double value, int places);

// Reads a time with its unit, such as "1500ns", "16.6ms" or "2s", exactly. A bare 0 needs no unit.
bool jd_parse_duration(const char *text, int64_t *ns);
// Reads a size such as "65536", "512kB", "64M" or "1 GiB". Each unit is 1024 of the one before.
bool jd_parse_size(const char *text, uint64_t *bytes);
// Reads a whole number of at most `most`, in decimal digits alone.
bool jd_parse_count(const char *text, uint64_t most, uint64_t *count);

#endif
