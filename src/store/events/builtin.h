// The kinds of event that format version 1 had too, as notes. Any other belongs to its feature.
#ifndef JUDDER_STORE_EVENTS_BUILTIN_H
#define JUDDER_STORE_EVENTS_BUILTIN_H

#include "store/events/kind.h"

// A logged message, or a bookmark, which has no level.
typedef struct {
    int64_t time;
    uint32_t thread;
    uint32_t level; // a judder_level
    const char *text;
} trace_message;

extern const event_kind message_events, bookmark_events;
const char *level_name(uint32_t level);

// It may end before it starts, where two clocks disagreed.
typedef struct {
    int64_t start, end;
    uint32_t from_track, to_track;
    uint32_t name;
} trace_flow;

extern const event_kind flow_events;

typedef struct {
    int64_t time;
    uint32_t thread, name;
    uint32_t event; // a system_event
} trace_system_event;

extern const event_kind system_events;

typedef enum { ARGUMENT_INT, ARGUMENT_DOUBLE, ARGUMENT_TEXT } argument_type;

// The argument of a zone that began before its trace: by how many nanoseconds.
#define EARLIER_ARGUMENT "open_before_trace_ns"

// Which of the zones with an argument's track, start and depth it belongs to. All but the last of
// those have no length.
enum {
    OWNER_UNKNOWN,       // the file does not say
    OWNER_HAS_LENGTH,    // the one that has a length
    OWNER_AFTER_INSTANTS // plus N: the first to end after N zones of no length with that track and
                         // start, at any depth
};

typedef struct {
    int64_t start; // of its zone, as are the next two
    uint32_t track, depth;
    uint32_t owner, key;
    argument_type type; // which of the rest is its value
    int64_t integer;
    double real;
    const char *text;
} trace_argument;

extern const event_kind argument_events;

// The last is a wait of a process that may have signalled before its recording began.
typedef enum { FENCE_SIGNAL, FENCE_WAIT, FENCE_WAIT_WITH_PAST } fence_action;

typedef struct {
    int64_t time;
    uint32_t track; // a queue or a thread
    fence_action action;
    uint32_t name;
    uint32_t fence; // tells it from the others of its process
    uint64_t value;
} fence_record;

extern const event_kind fence_actions;

typedef enum { WAIT_ACQUIRED, WAIT_GAVE_UP, WAIT_UNFINISHED } wait_outcome;

typedef struct {
    int64_t start, end; // whole, also where it reaches out of the range asked for
    uint32_t name;      // of the lock: a string of the catalog
    uint32_t thread;    // a track
    // The thread with the longest hold within the wait or, if the wait never ended, the one that
    // had the lock then. 0 if it is not known.
    uint32_t holder;
    int64_t released; // when that hold ended, or the wait if that was earlier
    wait_outcome outcome;
} lock_wait;

extern const event_kind lock_wait_events;
extern const char *const wait_outcomes[];

// The one of these that has this kind of track, or NULL.
const event_kind *builtin_events(track_kind kind);

#endif
