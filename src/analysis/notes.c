#include "analysis/notes.h"

void note_cursor_start(note_cursor *cursor, query *asking, track_kind kind, time_range range,
                       walk_direction direction) {
    walk_start(&cursor->walk, asking, trace_find_track(asking->file, kind), range, direction);
    cursor->notes_left = 0;
}

// A flow may end before it starts, where two clocks disagreed.
static bool touches(time_range range, const trace_note *note) {
    return LESSER(note->time, note->end) < range.to && GREATER(note->time, note->end) >= range.from;
}

const trace_note *note_cursor_next(note_cursor *cursor) {
    track_walk *walk = &cursor->walk;
    block *content = &walk->asking->content;
    for (;;) {
        while (cursor->notes_left) {
            size_t left = cursor->notes_left--;
            size_t place = walk->direction == WALK_FORWARD ? content->notes.count - left : left - 1;
            if (touches(walk->range, &content->notes.items[place]))
                return &content->notes.items[place];
        }
        if (!walk_read_block(walk, content)) return NULL;
        cursor->notes_left = content->notes.count;
    }
}

void note_cursor_end(note_cursor *cursor) { walk_end(&cursor->walk); }
