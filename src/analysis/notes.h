// Goes through the notes of one kind that touch a range of time.
#ifndef JUDDER_ANALYSIS_NOTES_H
#define JUDDER_ANALYSIS_NOTES_H

#include "store/walk.h"

typedef struct {
    track_walk walk;   // its range may be narrowed between calls
    size_t notes_left; // of the block in hand
} note_cursor;

// Notes come as they were written, which is in order of time only for those of one thread. The
// cursor takes the query's block, so the query can do nothing else meanwhile.
void note_cursor_start(note_cursor *cursor, query *asking, track_kind kind, time_range range,
                       walk_direction direction);
// NULL at the end. The note is valid until the next call.
const trace_note *note_cursor_next(note_cursor *cursor);
void note_cursor_end(note_cursor *cursor);

#endif
