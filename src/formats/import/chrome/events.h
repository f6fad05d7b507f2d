// The meaning of Chrome's trace events, which JSON has and Perfetto's legacy events too.
#ifndef JUDDER_FORMATS_IMPORT_CHROME_EVENTS_H
#define JUDDER_FORMATS_IMPORT_CHROME_EVENTS_H

#include "formats/import/draft/draft.h"

// What an export adds, so that it reads back as it was. Other tools pass over all of it.
#define TRACK_METADATA "judder_track"
#define TRACE_METADATA "judder_trace"
#define LEVEL_CATEGORY "judder." // and the name of a message's level

typedef enum { DURATION_ABSENT, DURATION_GIVEN, DURATION_UNREADABLE } duration_state;

typedef struct {
    char phase;
    text_view name, category;
    uint32_t thread; // of the draft
    bool has_time;
    int64_t time, duration;
    duration_state duration_state;
    bool is_unfinished;

    text_view id, id_scope, bind_id; // `at` is NULL if there is none
    bool is_id_global, is_id_local;  // as against the phase's own rule
    bool flows_in, flows_out, binds_to_enclosing;
    bool is_global; // of an instant
    jd_reader arguments;
} chrome_event;

// Whether events of this phase make use of their arguments.
bool chrome_wants_arguments(char phase);
void chrome_take_event(draft *into, const chrome_event *event);
// Mends the names of tracks, once all events are in.
void chrome_finish(draft *into);

// The level that a category names, or else JUDDER_LEVEL_INFO.
uint32_t level_of_category(text_view category);

#endif
