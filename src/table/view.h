// A view is a choice among the columns of a kind of row. This writes rows through one to a sink.
#ifndef JUDDER_TABLE_VIEW_H
#define JUDDER_TABLE_VIEW_H

#include "base/sink.h"
#include "table/column.h"

// Lists of names have spaces between them. Only `columns` has to be set.
typedef struct {
    const typed_column *columns;
    const char *names;      // of the chosen ones, in order; NULL for all
    const char *never_null; // those that have 0 or "" in place of null

    // CSV has room for one table. It gets the rows of the views that are main, and no others.
    bool is_main;
    // For main views that differ, the columns of them all. Each has null in those that it lacks.
    const char *csv_names;

    const char *not_in_text;
    const char *title;   // text has a blank line and this above the rows, if there are any
    size_t most_in_text; // rows; 0 for all
    bool is_never_cut;   // to fit the terminal
} table_view;

enum { VIEW_COLUMN_LIMIT = 48 };

typedef struct {
    const typed_column *items[VIEW_COLUMN_LIMIT];
    size_t count;
} column_choice;

column_choice choose_columns(const table_view *view);

// A table that is being written.
typedef struct {
    jd_sink *out;
    const table_view *view;
    cell_reader reader;
    block_cache blocks; // for the reader
    column_choice chosen;
    table_column labels[VIEW_COLUMN_LIMIT];
    bool is_never_null[VIEW_COLUMN_LIMIT];
    const char *rows; // those in hand
    size_t row_size;
    jd_buffer held; // for text, which needs all rows to align them
} table_writer;

// In JSON the table is a list under `key`. The view has to last until the end.
void begin_table(table_writer *writer, query *asking, jd_sink *out, const char *key,
                 const table_view *view);
// What a row points at has to last until the end too, or until the next flush.
void put_row(table_writer *writer, const void *row, size_t size);
// Lets go of the rows so far. Text aligns them by themselves, under a heading of their own.
void flush_table(table_writer *writer);
void end_table(table_writer *writer);

// The three at once, for an array.
void put_table(query *asking, jd_sink *out, const char *key, const table_view *view,
               const void *rows, size_t count, size_t row_size);
// Rows as jd_put_row_fields() has them, for objects that hold more than a row.
void prepare_table(table_writer *writer, query *asking, jd_sink *out, const table_view *view);
void put_fields(table_writer *writer, const void *row);
// The two at once.
void put_record(query *asking, jd_sink *out, const table_view *view, const void *row);

#endif
