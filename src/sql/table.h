// How a table is described. A table is a file in tables/ that defines an sql_table, and a row in
// tables.c. It knows nothing of SQLite: adapter.c presents every description as a virtual table.
//
// Most tables have a row for each zone, sample or note on some kind of track. They name
// `stored_rows` as their source, and supply only their columns and a function that reads one.
#ifndef JUDDER_SQL_TABLE_H
#define JUDDER_SQL_TABLE_H

#include "sql/block_cache.h"
#include "sql/filter.h"

// SQL_NULL as the type of a column means that it holds values of any type.
typedef enum { SQL_NULL, SQL_INTEGER, SQL_REAL, SQL_TEXT } sql_type;

// A zeroed value is NULL.
typedef struct {
    sql_type type;
    bool lasts; // the text stays valid for as long as the trace is open, so it needs no copy
    union {
        int64_t integer;
        double real;
        const char *text;
    };
} sql_value;

static inline sql_value sql_integer(int64_t value) {
    return (sql_value){SQL_INTEGER, .integer = value};
}

static inline sql_value sql_count(uint64_t value) { return sql_integer((int64_t)value); }

// For ids and the like, where 0 stands for none.
static inline sql_value sql_nonzero(uint32_t value) {
    return value ? sql_integer(value) : (sql_value){0};
}

static inline sql_value sql_real(double value) { return (sql_value){SQL_REAL, .real = value}; }

// Text that is valid only while its row is.
static inline sql_value sql_text(const char *text) { return (sql_value){SQL_TEXT, .text = text}; }

static inline sql_value sql_lasting_text(const char *text) {
    return (sql_value){SQL_TEXT, .lasts = true, .text = text};
}

// A string of the catalog, or NULL if it is empty.
static inline sql_value sql_string(const catalog *all, uint32_t id) {
    const char *text = catalog_string(all, id);
    return *text ? sql_lasting_text(text) : (sql_value){0};
}

// From two integer arguments, of which NULL leaves that side open.
static inline time_range sql_range(sql_value from, sql_value to) {
    return (time_range){from.type ? from.integer : INT64_MIN, to.type ? to.integer : INT64_MAX};
}

// A list of these ends with a zeroed one. Names, types and order are a promise to users.
typedef struct {
    const char *name;
    sql_type type;
    sql_key key;
    const char *help;
} sql_column;

enum { PARAMETER_LIMIT = 4 };

typedef struct sql_table sql_table;

// One pass over a table. It outlasts the source's state.
typedef struct {
    const sql_table *table;
    query *asking;
    block_cache *blocks;
    const track_list *all_tracks; // that the table reads, in order of id
    sql_filter filter;
    sql_value arguments[PARAMETER_LIMIT]; // each of its parameter's type, or NULL
} sql_scan;

// Where rows come from. A source may use as much or as little of the filter as it likes.
typedef struct {
    size_t state_size;
    // Gets zeroed state. `end` follows even if it fails.
    bool (*start)(void *state, const sql_scan *scan, jd_error *error);
    // Returns a row that is valid until the next call, or NULL at the end. Its id must be unique in
    // the table and the same under any filter, since SQLite merges the branches of an OR by it.
    const void *(*next)(void *state, int64_t *id);
    void (*end)(void *state); // may be NULL
    // About how many rows there are in all. Without it, a few hundred are assumed.
    uint64_t (*count)(const trace *file, const track_list *all_tracks);
    // If there is one, it takes the place of `end` and `start` between two passes of a join, so
    // that the source can keep what it has learnt.
    void (*restart)(void *state);
} sql_source;

struct sql_table {
    const char *name, *purpose;
    const sql_column *columns;
    const sql_source *source;
    // `row` is what the source gave.
    sql_value (*value)(const trace *file, const void *row, size_t column);
    // Which tracks its rows come from, or NULL.
    bool (*reads)(track_kind kind);
    // These make it a table-valued function. The keys of its columns are then ignored.
    const sql_column *parameters;
};

// The items of the tracks that the table reads, as trace_zone, trace_note or track_sample.
extern const sql_source stored_rows;

typedef struct {
    uint32_t track;
    trace_sample sample;
} track_sample;

// Lists those of `all_tracks` that the filter allows.
void sql_scan_tracks(const sql_scan *scan, track_list *out);
// Marks the call sites whose name and system it allows.
void sql_scan_sites(const sql_scan *scan, site_set *out);

#endif
