// What a trace is: a tree of tracks, each of which holds zones, samples or events.
// Times are nanoseconds since the start of the trace.
#ifndef JUDDER_STORE_MODEL_H
#define JUDDER_STORE_MODEL_H

#include "event/edge.h"

// No time is negative or reaches this, about 73 years, so sums and differences cannot overflow.
#define TIME_LIMIT (INT64_C(1) << 61)

enum { OPEN_AT_ONCE_LIMIT = 1 << 21 }; // zones of all tracks, in a file that is read

// The values are stored in files.
typedef enum { FORM_ZONES, FORM_SAMPLES, FORM_EVENTS } track_form;

// The values are stored in files.
typedef enum {
    TRACK_THREAD,
    TRACK_ASYNC,
    TRACK_COUNTER,
    TRACK_FRAMES, // one set of frames: a zone for each
    TRACK_PAUSES, // under a thread: when the profiler held it up
    TRACK_GAPS,   // under a thread or a queue: when it lost events
    // These, TRACK_FENCES and TRACK_LOCK_WAITS hold the kinds of events/builtin.h.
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
    TRACK_FENCES,     // signals and waits
    TRACK_GPU_CLOCK,  // under a queue: by how many nanoseconds its times may be off from then on
    TRACK_LOCKS,      // under a thread, with lanes: a zone for each hold and each wait
    TRACK_LOCK_WAITS, // who waited for whom
    TRACK_EVENTS,     // all events of any other kind; see events/kind.h
    TRACK_FIBER,      // with lanes: the zones of fibers, of one at a time
    // A kind that a later release has added is read as the one of these that is like it.
    TRACK_OTHER_ZONES,
    TRACK_OTHER_ESTIMATES,
    TRACK_OTHER_REALS,
    TRACK_OTHER_INTEGERS,
    TRACK_KINDS
} track_kind;

typedef struct {
    const char *name;
    track_form form;
    bool is_public;          // it goes by this name in `--kind` and in SQL
    bool is_marked;          // it has the zones that the program marks as it runs
    bool of_integers;        // its samples are exact int64s
    bool is_estimated;       // its zones are made from sampled stacks
    bool is_sampled_at_ends; // and each was seen only at its end
    bool is_part_of_thread;  // a report by thread has it in the section of the thread above it
    bool is_auxiliary;       // it is drawn only as part of the track above it
    bool is_on_timeline;     // although it holds events
    bool is_cut_whole;       // part of one of its zones would pass for a whole one
    bool may_overlap;        // its zones have ids, and those of different ids need not nest
    bool may_lack_halves;    // its zones go on before a trace and after it, which is no mistake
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

// A zone of a thread's states has the state's name.
typedef enum { STATE_RUNNING, STATE_SLEEPING, STATE_PREEMPTED, THREAD_STATES } thread_state;

const char *thread_state_name(thread_state state);

#endif
