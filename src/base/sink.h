// Where an answer goes. It is written once, and each format takes its part of it:
//
//            objects, lists and values   rows   words
//     JSON   yes                         yes    no
//     CSV    no                          yes    no
//     text   no                          yes    yes
//
// All the JSON that Judder prints comes from here.
#ifndef JUDDER_BASE_SINK_H
#define JUDDER_BASE_SINK_H

#include "base/table.h"

// Set the first three fields and zero the rest.
typedef struct {
    jd_printer *printer;
    output_format format;
    size_t width; // of a terminal, or 0

    uint32_t depth; // of the objects and lists that are open; less than 32
    uint32_t lists, filled,
        tall; // a bit for each depth: is a list; has a member; has several lines
    bool has_csv_header;
} jd_sink;

// `key` is NULL in a list, and for the outermost value.
void jd_begin_object(jd_sink *out, const char *key);
void jd_begin_list(jd_sink *out, const char *key);
// Ends the innermost of them.
void jd_end(jd_sink *out);
void jd_put_value(jd_sink *out, const char *key, table_cell value);

// In JSON each row is an object, in the list that is open. CSV has a header before the first rows.
// Text is aligned within one call.
void jd_put_rows(jd_sink *out, const table *rows);
// The same in a list of their own.
void jd_put_table(jd_sink *out, const char *key, const table *rows);
// Gives CSV another header than the keys of its first rows. The keys have spaces between them.
void jd_put_csv_header(jd_sink *out, const char *keys);
// One row alone. In JSON it adds to the object that is open, and in text it has a line for
// each column.
void jd_put_row_fields(jd_sink *out, const table *rows, size_t row);

// Words of the program's own.
void jd_put_words(jd_sink *out, const char *format, ...) JUDDER_PRINTF_(2, 3);
// Words from a trace, whose control characters are spelt out.
void jd_put_name(jd_sink *out, const char *text);

#endif
