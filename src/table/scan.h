// A table of a trace: a view, and a source of its rows that can use the index. SQL presents each as
// a virtual table.
//
// Most have a row for each zone, sample or event on some kind of track, and `stored_rows` as their
// source.
#ifndef JUDDER_TABLE_SCAN_H
#define JUDDER_TABLE_SCAN_H

#include "table/block_cache.h"
#include "table/filter.h"
#include "table/view.h"

enum { PARAMETER_LIMIT = 4 };

typedef struct trace_table trace_table;

// One pass over a table. It outlasts the source's state.
typedef struct {
    const trace_table *table;
    query *asking;
    block_cache *blocks;
    const track_list *all_tracks; // that the table reads, in order of id
    row_filter filter;
    table_cell arguments[PARAMETER_LIMIT]; // each of its parameter's type, or null
} table_scan;

// Where rows come from. A source may use as much or as little of the filter as it likes.
typedef struct {
    size_t state_size;
    // Gets zeroed state. `end` follows even if it fails.
    bool (*start)(void *state, const table_scan *scan, jd_error *error);
    // Returns a row that is valid until the next call, or NULL at the end. Its id must be unique in
    // the table and the same under any filter, since SQLite merges the branches of an OR by it.
    const void *(*next)(void *state, int64_t *id);
    void (*end)(void *state); // may be NULL
    // About how many rows there are in all. Without it, a few hundred are assumed.
    uint64_t (*count)(const trace *file, const track_list *all_tracks);
    // If there is one, it takes the place of `end` and `start` between two passes of a join, so
    // that the source can keep what it has learnt.
    void (*restart)(void *state);
} row_source;

// The names, types and order of its columns are a promise to users.
struct trace_table {
    const char *name, *purpose;
    table_view view;
    const row_source *source;
    // Which tracks its rows come from, or NULL.
    bool (*reads)(track_kind kind);
    // These make it a table-valued function. The keys of its columns are then ignored.
    const typed_column *parameters;
    // For `stored_rows`, in place of `reads`: the kind whose structs are its rows.
    const event_kind *events;
};

// The items of the tracks that the table reads, as trace_zone or track_sample; or its events.
extern const row_source stored_rows;
uint64_t count_stored_rows(const trace *file, const track_list *tracks);

typedef struct {
    uint32_t track;
    trace_sample sample;
} track_sample;

// Lists those of `all_tracks` that the filter allows.
void scan_tracks(const table_scan *scan, track_list *out);
// Marks the call sites whose name and system it allows.
void scan_sites(const table_scan *scan, site_set *out);

// From two integer arguments, of which null leaves that side open.
static inline time_range range_between(table_cell from, table_cell to) {
    return (time_range){from.type ? from.integer : INT64_MIN, to.type ? to.integer : INT64_MAX};
}

#endif
