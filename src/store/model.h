// What a trace is: a tree of tracks, each of which holds zones, samples or notes.
// Times are nanoseconds since the start of the trace.
#ifndef JUDDER_STORE_MODEL_H
#define JUDDER_STORE_MODEL_H

#include "event/edge.h"

// No time is negative or reaches this, about 73 years, so sums and differences cannot overflow.
#define TIME_LIMIT (INT64_C(1) << 61)

enum { OPEN_AT_ONCE_LIMIT = 1 << 21 }; // zones of all tracks, in a file that is read

typedef enum { FORM_ZONES, FORM_SAMPLES, FORM_NOTES } track_form;

// The values are stored in files.
typedef enum {
    TRACK_THREAD,
    TRACK_ASYNC,
    TRACK_COUNTER,
    TRACK_FRAMES, // one set of frames: a zone for each
    TRACK_PAUSES, // under a thread: when the profiler held it up
    TRACK_GAPS,   // under a thread or a queue: when it lost events
    // A trace has at most one of each of these.
    TRACK_LOG,
    TRACK_BOOKMARKS,
    TRACK_ARGUMENTS,
    TRACK_FLOWS,
    TRACK_SYSTEMS,
    // One value of a register, under its thread. The further values are its lanes, with the next
    // ids.
    TRACK_VALUES,
    TRACK_GPU,        // a queue of a GPU
    TRACK_GPU_WORK,   // under a queue: when it was busy
    TRACK_SCRIPT,     // under a thread: a flame chart of sampled script stacks
    TRACK_NATIVE,     // the same of native stacks
    TRACK_CPU,        // a processor: a zone for each turn of a thread on it
    TRACK_STATES,     // under a thread: a zone for each stretch in one thread_state
    TRACK_RESIDENCY,  // a GPU's windows of time; see frequency.h
    TRACK_LEVEL,      // under those: the time at one frequency
    TRACK_FENCES,     // signals and waits; a trace has at most one
    TRACK_GPU_CLOCK,  // under a queue: by how many nanoseconds its times may be off from then on
    TRACK_LOCKS,      // under a thread, with lanes: a zone for each hold and each wait
    TRACK_LOCK_WAITS, // who waited for whom; a trace has at most one
    TRACK_KINDS
} track_kind;

typedef struct {
    const char *name;
    track_form form;
    bool is_public;          // it goes by this name in `--kind` and in SQL
    bool of_integers;        // its samples are exact int64s
    bool is_estimated;       // its zones are made from sampled stacks
    bool is_sampled_at_ends; // and each was seen only at its end
    bool is_part_of_thread;  // a report by thread has it in the section of the thread above it
    bool is_auxiliary;       // it is drawn only as part of the track above it
    bool is_ambient;         // a program that marks nothing may have it too
    bool replaces_zones;     // a program that has it is not expected to have zones on threads
} track_kind_info;

extern const track_kind_info track_kinds[TRACK_KINDS];

typedef struct {
    int64_t start, end, self;
    uint64_t number; // how many zones of the track ended before it; a frame's number
    uint32_t track, site, depth;
    bool unfinished;
} trace_zone;

typedef struct {
    int64_t time;
    union {
        double value;
        int64_t integer;
    };
} trace_sample;

typedef enum { ARGUMENT_INT, ARGUMENT_DOUBLE, ARGUMENT_TEXT } argument_type;
typedef enum { WAIT_ACQUIRED, WAIT_GAVE_UP, WAIT_UNFINISHED } wait_outcome;
// The last is a wait of a process that may have signalled before its recording began.
typedef enum { FENCE_SIGNAL, FENCE_WAIT, FENCE_WAIT_WITH_PAST } fence_action;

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

// A small record about a moment on a thread. The kind of its track says which fields it uses:
//
//                time          track     tag            name   and
//     log        when          thread    judder_level          text
//     bookmark   when          thread                          text
//     argument   zone's start  zone's    argument_type  key    depth, owner; value or text
//     flow       start         source                   name   end and end_track
//     system     when          thread    system_event   name
//     fence      when          actor's   fence_action   name   value; depth is the fence's id
//     lock wait  start         waiter    wait_outcome   lock   end; end_track is the holder, and
//                                                              value is end minus its release
//
// A queue or a thread acts on a fence. The id tells a fence from the others of its process.
typedef struct {
    int64_t time, end; // `end` is `time` where it is not used
    uint32_t track, end_track, depth, tag;
    uint32_t name;  // a string of the catalog
    uint32_t owner; // of an argument, which stores it in the place of `end_track`
    uint64_t value; // the bits of an int64 or a double
    const char *text;
    uint32_t text_size;
} trace_note;

// A zone of a thread's states has the state's name.
typedef enum { STATE_RUNNING, STATE_SLEEPING, STATE_PREEMPTED, THREAD_STATES } thread_state;

// A zone of a thread's locks has the name of its role as its system.
typedef enum { LOCK_HELD, LOCK_SHARED, LOCK_AWAITED, LOCK_ROLES } lock_role;

const char *lock_role_name(lock_role role);
const char *wait_outcome_name(wait_outcome outcome);
const char *thread_state_name(thread_state state);
const char *system_event_name(uint32_t event);
const char *level_name(uint32_t level);

#endif
