// A column of an answer: its name, its type, and where its value lies in a row. A row is any
// struct. One definition serves text, JSON, CSV, SQL and the server.
//
//     static const typed_column wait_columns[] = {
//         {"lock", COLUMN_STRING, FIELD(lock_wait, name), "the name of the lock", "lock"},
//         {"tid", COLUMN_ID, OF_TRACK(lock_wait, thread, tid), "the id of the waiting thread"},
//         {0},
//     };
#ifndef JUDDER_TABLE_COLUMN_H
#define JUDDER_TABLE_COLUMN_H

#include "base/table.h"
#include "table/block_cache.h"

// Each line gives the type of the field, and when its value is null. An integer is a bool, a
// uint32_t, an enum or has 64 bits.
typedef enum {
    COLUMN_ANY,           // nothing: it is computed, and may be of any type
    COLUMN_BOOLEAN,       // integer
    COLUMN_INTEGER,       // integer
    COLUMN_UNSIGNED,      // uint64_t. SQL has those from 2^63 on as text of 20 digits.
    COLUMN_ID,            // integer; 0
    COLUMN_COUNT,         // integer
    COLUMN_TIME,          // integer, in nanoseconds since the start of the trace; negative
    COLUMN_DURATION,      // integer, in nanoseconds; negative
    COLUMN_TRACK,         // integer, the id of a track; 0
    COLUMN_REAL,          // double
    COLUMN_MEAN_DURATION, // double, in nanoseconds
    COLUMN_TEXT,          // const char *; NULL. With `name_of`, an integer.
    COLUMN_STRING,        // integer, a string of the catalog; empty
    COLUMN_SITE_NAME,     // integer, a call site
    COLUMN_THREAD_NAME,   // integer, a track; 0. A thread without a name is "Thread" and its id.
    COLUMN_TYPES
} column_type;

// What a column means to the index. A source of rows may use conditions on it.
typedef enum {
    KEY_NONE,
    // Of integer columns.
    KEY_TRACK,
    KEY_START, // also the time of a sample or a note
    KEY_END,
    KEY_DURATION,
    KEY_NUMBER,
    // Of text columns.
    KEY_NAME, // of a zone's site, as is the next
    KEY_SYSTEM,
    KEY_TRACK_NAME,
    KEY_TRACK_SYSTEM,
    KEYS,
    FIRST_TEXT_KEY = KEY_NAME
} index_key;

// A member of a row or, if that is an id, a member of the catalog's entry for it.
typedef struct {
    size_t offset, size;
    enum { IN_ROW, IN_SITE, IN_TRACK, IN_PROCESS_OF_TRACK } lies;
    size_t offset_in_entry;
} row_field;

#define MEMBER(row, member) .offset = offsetof(row, member), .size = sizeof(((row *)0)->member)

// clang-format off
#define FIELD(row, member) .field = {MEMBER(row, member)}
#define WHOLE_ROW .field = {0}
#define OF_SITE(row, id, member) \
    .field = {MEMBER(row, id), IN_SITE, offsetof(catalog_site, member)}
#define OF_TRACK(row, id, member) \
    .field = {MEMBER(row, id), IN_TRACK, offsetof(catalog_track, member)}
#define OF_PROCESS(row, track, member) \
    .field = {MEMBER(row, track), IN_PROCESS_OF_TRACK, offsetof(catalog_process, member)}
// The column is null in the rows in which this integer is 0.
#define ONLY_WITH(row, member) .condition = {MEMBER(row, member)}
// clang-format on

typedef struct {
    query *asking;
    const catalog *all;
    bool for_people;
    char text[64];       // for the cell in hand
    block_cache *blocks; // in SQL, those of the statement
} cell_reader;

// A list of these ends with a zeroed one. Names are a promise to users.
typedef struct {
    const char *name;
    column_type type;
    row_field field;
    const char *help;
    const char *heading; // in text; NULL leaves the column out of that
    index_key key;
    row_field condition;
    bool is_optional; // text leaves it out if it is null or 0 in every row
    // Works the value out from the field, in place of reading it as the type says.
    table_cell (*compute)(cell_reader *reader, const void *field);
    const char *(*name_of)(uint32_t value); // gives text that lasts
} typed_column;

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
