// Frames and async spans, whose two ends may come from different threads.
//
// Streams are read one after the other, so these events are held back and put in order of time
// before they become zones. A span goes to the first lane of its track that is free at its start.
#ifndef JUDDER_INGEST_INTERVALS_H
#define JUDDER_INGEST_INTERVALS_H

#include "event/word.h"
#include "store/writer.h"

enum { LANE_LIMIT = 16384 }; // spans that are open at once on one track

typedef struct intervals intervals;

// For the frame that was under way at `moment`, or the one so many before it.
typedef struct {
    int64_t time, moment;
    uint32_t set_name, frames_ago;
    // These get its track and its start. They stay as they are if it is not among the latest.
    uint32_t *set;
    int64_t *start;
} frame_search;

intervals *intervals_create(trace_writer *writer);
void intervals_mark_frame(intervals *state, uint32_t track, uint32_t site, frame_mark kind,
                          int64_t time);
void intervals_begin_span(intervals *state, uint64_t span, uint32_t track, uint32_t site,
                          int64_t time);
void intervals_end_span(intervals *state, uint64_t span, int64_t time);
// The first settling past its `time` answers it.
void intervals_find_frame(intervals *state, frame_search search);
// Writes what happened before `time`. With `has_past`, an end that has no begin is no mistake.
void intervals_settle(intervals *state, int64_t time, bool has_past);
// How many events are held back.
size_t intervals_backlog(const intervals *state);
// Writes the rest, cuts off open spans at `time`, and frees the state.
void intervals_finish(intervals *state, int64_t time, bool has_past);

#endif
