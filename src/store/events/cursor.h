// Reads the events of one kind: one by one, or as sums.
#ifndef JUDDER_STORE_EVENTS_CURSOR_H
#define JUDDER_STORE_EVENTS_CURSOR_H

#include "store/events/builtin.h"
#include "store/walk.h"

// It has a block of its own, so its query is free for other work meanwhile.
typedef struct {
    track_walk walk; // its range may be narrowed between calls
    event_binding binding;
    block content;
    size_t rows_left;          // of that
    const event_value *values; // of the last row, as `binding.schema` has them
    event_row row;
} event_cursor;

// Gives the events whose bounds touch the range, which takes in one that ends as the range begins.
// They come as they were written, which is in order of time only for those of one thread.
void event_cursor_start(event_cursor *cursor, query *asking, const event_kind *kind,
                        time_range range, walk_direction direction);
// A struct of the kind, or NULL at the end. It and its texts are valid until the next call.
const void *event_cursor_next(event_cursor *cursor);
void event_cursor_end(event_cursor *cursor);

uint64_t trace_event_count(const trace *file, const event_kind *kind);
// Counts the events that start in the range. `sums` becomes a struct of the kind, with the sums of
// those in its summed columns. It reads blocks only at the edges of the range.
uint64_t sum_events(query *asking, const event_kind *kind, time_range range, void *sums);

#endif
