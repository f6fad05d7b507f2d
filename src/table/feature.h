// A feature is all that Judder says about one subject. It joins the recorder, `explain`, the
// command line, SQL and the server by one row in features/features.c.
#ifndef JUDDER_TABLE_FEATURE_H
#define JUDDER_TABLE_FEATURE_H

#include "table/answer.h"

enum { FEATURE_PART_LIMIT = 8 };

// Each list ends with NULL. Any part may be left out.
typedef struct {
    const trace_table *tables[FEATURE_PART_LIMIT + 1];
    const event_kind *events[FEATURE_PART_LIMIT + 1]; // each is a table too, with all its columns
    const answer *commands[FEATURE_PART_LIMIT + 1];
    const answer *routes[FEATURE_PART_LIMIT + 1];
    const struct record_reader *records; // see ingest/records.h
    const struct derivation *derives;    // see store/events/derived.h
    const struct clue_finder *clues;     // see analysis/explain/inquiry.h
    const struct tile_form *tiles;       // see answers/tiles.h
    // Adds values to the object that `api/trace` has for a track, of whichever kind.
    void (*describe_track)(const question *asked, uint32_t track);
    // These add values to the reply of `api/trace`, and tables to that of `judder info`.
    void (*describe_trace)(const question *asked);
    void (*add_to_info)(const question *asked);
} feature;

typedef struct {
    ARRAY(const trace_table *) all;
    trace_table *plain; // room for those that are made from a kind of event
    size_t plain_count;
} table_list;

// Those of all features, in the order in which people see them. With a catalog, a plain table
// follows for each further kind of event that it has.
table_list list_tables(const catalog *all);
void table_list_free(table_list *tables);
// Past the last these give NULL.
const feature *nth_feature(size_t index);
const answer *nth_command(size_t index);
const answer *nth_route(size_t index);

#endif
