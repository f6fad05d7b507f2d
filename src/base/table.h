// Cells, and a table of them as aligned text. base/sink.h has the other formats.
#ifndef JUDDER_BASE_TABLE_H
#define JUDDER_BASE_TABLE_H

#include <stdint.h>

#include "base/os.h"
#include "base/printer.h"

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV } output_format;

typedef enum {
    CELL_NULL,
    CELL_TEXT,
    CELL_PATH,   // names: an array in JSON, and elsewhere joined with "::"
    CELL_FIGURE, // a number that is text already; JSON and CSV take it as it is
    CELL_BOOLEAN,
    CELL_INTEGER,  // an id or a plain number
    CELL_UNSIGNED, // one that may need all 64 bits
    CELL_COUNT,    // in text, with thousands separators
    CELL_DURATION, // in text, with a unit
    CELL_BYTES,    // likewise; it may be negative
    CELL_REAL,
    CELL_MEAN_DURATION, // a real, to two places; in text, with a unit
    CELL_PERCENT
} cell_type;

typedef struct table_cell {
    cell_type type;
    bool lasts; // its text stays valid for as long as its trace is open
    union {
        int64_t integer;
        double real;
        const char *text;
        const char *const *names;
    };
    size_t name_count;
    size_t indent; // cells before it, in text
} table_cell;

typedef struct {
    const char *key;     // in JSON and CSV; NULL leaves the column out of those
    const char *heading; // in text; likewise
} table_column;

typedef struct {
    const table_column *columns;
    size_t column_count, row_count;
    // What a cell points at has to last until the next call.
    table_cell (*cell)(void *context, size_t row, size_t column);
    void *context;
} table;

static inline table_cell jd_text_cell(const char *text) {
    return (table_cell){CELL_TEXT, .text = text};
}

static inline table_cell jd_number_cell(cell_type type, uint64_t value) {
    return (table_cell){type, .integer = (int64_t)value};
}

// The `cell` of a table of one row, whose context is an array of its cells.
static inline table_cell jd_cell_in_row(void *cells, size_t row, size_t column) {
    (void)row;
    return ((const table_cell *)cells)[column];
}

// Prints a cell with no escaping, so its text must have no newline.
void jd_print_cell(jd_printer *out, table_cell cell, bool for_people);
// The same as a string, which may lie in `scratch`. Start that from zero, and free it.
const char *jd_cell_text(jd_printer *scratch, table_cell cell, bool for_people);

// Zero means no limit.
typedef struct {
    size_t width;       // of a line. The widest columns of text are cut to fit it.
    size_t label_width; // of the first column, exactly
} table_layout;

void jd_table_text(jd_printer *out, const table *data, table_layout layout);
// A block of "heading  value" lines for each row, under its first cell.
void jd_table_blocks(jd_printer *out, const table *data);
// The "heading  value" lines of one row, from a column on.
void jd_table_fields(jd_printer *out, const table *data, size_t row, size_t first_column,
                     size_t indent);

#endif
