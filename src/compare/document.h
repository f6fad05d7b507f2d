// Writing for people, as plain text or Markdown, and for the tools of CI. Text from a trace or a
// file of rules goes through here, and stays text in each.
#ifndef JUDDER_COMPARE_DOCUMENT_H
#define JUDDER_COMPARE_DOCUMENT_H

#include "base/sink.h"
#include "base/units.h"

typedef enum { AS_TEXT, AS_JSON, AS_CSV, AS_MARKDOWN, AS_JUNIT } document_format;

typedef struct {
    jd_printer *out;
    document_format format;
    jd_sink *sink; // on the same printer, for JSON, CSV and tables of text
} document;

// In Markdown it is code, where GitHub sees no mention, link or emoji. In JUnit it suits both
// content and attributes.
void print_foreign(const document *to, const char *text);
// The names of a path, joined with "::".
void print_foreign_path(const document *to, const char *const *names, size_t count);
// In Markdown, the cells of the columns that have a heading must be text, paths or figures.
void print_table(const document *to, const char *key, const table *data);

// Each fills `out` and returns it: with "-" for NaN, and with a sign if asked.
typedef enum { UNSIGNED, SIGNED } sign_style;
const char *format_time(char out[UNIT_TEXT_SIZE], double ns, sign_style sign);
const char *format_number(char out[UNIT_TEXT_SIZE], double value, sign_style sign);
const char *format_size(char out[UNIT_TEXT_SIZE], double bytes, sign_style sign);
const char *format_percent(char out[UNIT_TEXT_SIZE], double percent);

static inline table_cell figure_cell(const char *text) {
    return (table_cell){CELL_FIGURE, .text = text};
}

static inline table_cell optional_text_cell(const char *text) {
    return (table_cell){text ? CELL_TEXT : CELL_NULL, .text = text};
}

// For JSON and CSV: without the noise of rounding, and null unless it is finite.
table_cell rounded_cell(double value);

#endif
