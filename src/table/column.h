// Reads the cells of typed columns from rows.
#ifndef JUDDER_TABLE_COLUMN_H
#define JUDDER_TABLE_COLUMN_H

#include "base/table.h"
#include "store/column.h"
#include "table/block_cache.h"

struct cell_reader {
    query *asking;
    const catalog *all;
    bool for_people;
    char text[64];       // for the cell in hand
    block_cache *blocks; // those of the SQL statement, or of the table that is being written
};

static inline cell_reader start_reading_cells(query *asking, bool for_people) {
    return (cell_reader){asking, trace_catalog(asking->file), for_people, "", NULL};
}

// What the cell points at lasts until the next call, or while its row does.
table_cell read_cell(cell_reader *reader, const typed_column *column, const void *row);
// The type of the cells that are not null. For COLUMN_ANY it is CELL_NULL.
cell_type cell_type_of(const typed_column *column);

// ---- Cells, for columns that are computed

#define NULL_CELL ((table_cell){0})

static inline table_cell integer_cell(int64_t value) {
    return (table_cell){CELL_INTEGER, .integer = value};
}

static inline table_cell count_cell(uint64_t value) { return jd_number_cell(CELL_COUNT, value); }

static inline table_cell boolean_cell(bool value) { return jd_number_cell(CELL_BOOLEAN, value); }

// A negative time is not known.
static inline table_cell time_cell(int64_t ns) {
    return (table_cell){ns < 0 ? CELL_NULL : CELL_DURATION, .integer = ns};
}

static inline table_cell real_cell(double value) { return (table_cell){CELL_REAL, .real = value}; }

// Text that stays valid for as long as the trace is open. NULL and "" give null.
static inline table_cell lasting_text_cell(const char *text) {
    return text && *text ? (table_cell){CELL_TEXT, .lasts = true, .text = text} : NULL_CELL;
}

// Of a time_range, or of a trace_zone.
table_cell range_duration(cell_reader *reader, const void *range);
table_cell zone_duration(cell_reader *reader, const void *zone);

#endif
