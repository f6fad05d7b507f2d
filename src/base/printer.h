// Builds output a line at a time. Text from a trace goes through one of the three escaping
// functions, so that it stays text in a terminal, in JSON and in a spreadsheet.
#ifndef JUDDER_BASE_PRINTER_H
#define JUDDER_BASE_PRINTER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <judder/judder_base.h>

// Set the first two fields and zero the rest.
typedef struct {
    void (*on_line)(void *context, const char *line); // the line has no newline
    void *context;
    char *line;
    size_t length, capacity;
    uint64_t delivered; // bytes so far
    bool incomplete;    // memory ran out, and some text was left out
} jd_printer;

// An `on_line` whose context is a FILE.
void jd_line_to_file(void *file, const char *line);

// A newline in the format ends the line.
void jd_print(jd_printer *out, const char *format, ...) JUDDER_PRINTF_(2, 3);
void jd_print_list(jd_printer *out, const char *format, va_list arguments) JUDDER_PRINTF_(2, 0);
// Text of the program's own, with no newline, at a fraction of the cost.
void jd_print_raw(jd_printer *out, const char *text);
void jd_print_integer(jd_printer *out, int64_t value);
void jd_print_spaces(jd_printer *out, size_t count);
void jd_printer_free(jd_printer *out);

// For a terminal: control characters are spelt out, as \x1b or \u202e.
void jd_print_plain(jd_printer *out, const char *text);
// The cells that jd_print_plain() takes.
size_t jd_plain_width(const char *text);
// The same in at most `width` cells, with an ellipsis in place of the end or, if `keep_end`, of the
// start. Returns the cells taken.
size_t jd_print_fitted(jd_printer *out, const char *text, size_t width, bool keep_end);

// A JSON string, quotes included.
void jd_print_json(jd_printer *out, const char *text);
// A JSON number that reads back as the same double, or null for NaN and the infinities.
void jd_print_number(jd_printer *out, double value);
// JSON has no word for an infinity. Its readers take this number, which is too large, for one.
static inline const char *jd_json_infinity(double sign) { return sign > 0 ? "1e999" : "-1e999"; }
// A CSV field. Text that a spreadsheet would run as a formula gets an apostrophe in front.
void jd_print_csv(jd_printer *out, const char *text);

#endif
