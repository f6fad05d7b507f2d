#include "store/events/cursor.h"

#include <string.h>

#include "store/events/derived.h"

void event_cursor_start(event_cursor *cursor, query *asking, const event_kind *kind,
                        time_range range, walk_direction direction) {
    asking = query_for_events(asking, kind);
    const event_schema *schema = catalog_find_schema(trace_catalog(asking->file), kind->name);
    walk_start(&cursor->walk, asking, schema ? schema->track : 0, range, direction);
    if (schema) bind_events(&cursor->binding, kind, schema);
    cursor->content = (block){0};
    cursor->rows_left = 0;
}

const void *event_cursor_next(event_cursor *cursor) {
    track_walk *walk = &cursor->walk;
    const event_rows *rows = &cursor->content.events;
    for (;;) {
        while (cursor->rows_left) {
            size_t left = cursor->rows_left--;
            size_t place = walk->direction == WALK_FORWARD ? rows->count - left : left - 1;
            cursor->values = event_at(rows, place);
            time_range span = event_span(rows->schema, cursor->values);
            if (span.from >= walk->range.to || span.to < walk->range.from) continue;
            values_to_struct(&cursor->binding, cursor->values, &cursor->row);
            return &cursor->row;
        }
        if (!walk_read_block(walk, &cursor->content)) return NULL;
        cursor->rows_left = rows->count;
    }
}

void event_cursor_end(event_cursor *cursor) {
    walk_end(&cursor->walk);
    block_free(&cursor->content);
}

// ---- Sums

uint64_t trace_event_count(const trace *file, const event_kind *kind) {
    const event_schema *schema = catalog_find_schema(trace_catalog(file), kind->name);
    const extent *holds = schema ? trace_extent(file, schema->track) : NULL;
    return holds ? holds->count : 0;
}

// Returns false if the index does not have the sums of the part that the walk has led to.
static bool sum_from_index(track_walk *walk, const event_schema *schema, event_value *sums) {
    const extent *holds = &walk->at->holds;
    if (holds->first < walk->range.from || holds->last >= walk->range.to ||
        walk->asking->ignore_derived)
        return false;
    if (!schema->has_sums) return true;
    return walk->row && query_event_sums(walk->asking, walk->row->summary, schema, sums);
}

static uint64_t sum_block(const event_rows *rows, time_range range, event_value *sums) {
    uint64_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        int64_t start = event_at(rows, i)[rows->schema->start].integer;
        if (start < range.from || start >= range.to) continue;
        add_to_sums(rows->schema, event_at(rows, i), sums);
        count++;
    }
    return count;
}

uint64_t sum_events(query *asking, const event_kind *kind, time_range range, void *sums) {
    asking = query_for_events(asking, kind);
    const event_schema *schema = catalog_find_schema(trace_catalog(asking->file), kind->name);
    memset(sums, 0, kind->row_size);
    if (!schema) return 0;
    uint64_t count = 0;
    event_row totals = {0};
    track_walk walk;
    walk_start(&walk, asking, schema->track, range, WALK_FORWARD);
    while (walk_step(&walk)) {
        if (sum_from_index(&walk, schema, totals.values)) {
            count += walk.at->holds.count;
            if (walk.row) walk_skip(&walk);
        } else if (!walk.row && walk_read(&walk, READ_WHOLE, &asking->content)) {
            count += sum_block(&asking->content.events, range, totals.values);
        }
    }
    walk_end(&walk);
    event_binding binding;
    bind_events(&binding, kind, schema);
    values_to_struct(&binding, totals.values, sums);
    return count;
}
