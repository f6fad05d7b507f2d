// Explains why a frame took longer than its neighbours.
//
// The sentences are made here too, so that the terminal and the viewer say the same. They hold
// names from the trace as they are, and have to be escaped like any other text.
//
// A cause is a call path, merged by name and system. Its excess is its self time in the frame, less
// the median of its self time in the neighbours. The moments at which it had that time are laid
// over the rest of the trace, and so are those of a neighbour in which it was typical. A difference
// of a quarter of the excess or more is evidence.
//
// Hitches share a cause if their first causes have the same path, kind and function, and both
// slept or neither did. A lock, a fence or preemption that accounts for three quarters of the
// first cause is one cause in whichever zone it strikes.
#ifndef JUDDER_ANALYSIS_EXPLAIN_EXPLAIN_H
#define JUDDER_ANALYSIS_EXPLAIN_EXPLAIN_H

#include "analysis/hitches.h"
#include "base/sink.h"

typedef enum { MORE_CALLS, SLOWER_CALLS, RARE_PATH, NO_ZONE } excess_kind;

typedef struct {
    const char *key;      // as the JSON has it
    bool is_estimate;     // from samples, which account only for the time on a processor
    bool explains_sleep;  // so that the thread's states and samples are no news
    bool is_anywhere;     // where it prevails, frames share it as their cause, whatever the zone
    bool parts_groups;    // frames share a cause only if they share its name too
    bool is_listed_apart; // of a frame: the text lists it with its excess, as it does a cause
} clue_kind;

// A zeroed one is not known.
typedef struct {
    uint32_t function, file; // strings of the catalog
    uint32_t line;
} code_place;

// Something else in the trace that accounts for part of an excess.
typedef struct {
    const clue_kind *kind;
    int64_t excess;
    uint32_t name;  // of the lock, fence or function: a string of the catalog, or 0
    uint32_t track; // the holder, signaller or other party, or 0
    code_place code;
    jd_buffer text;
} clue;

typedef ARRAY(clue) clue_array;
typedef ARRAY(uint32_t) site_path; // outermost first

// Of one call path in a frame, and the medians over the frame's neighbours.
typedef struct {
    int64_t self, typical_self;
    int64_t calls, typical_calls;
} path_usage;

typedef struct {
    uint32_t thread;
    site_path path; // empty for time in no zone
    excess_kind kind;
    int64_t excess;
    path_usage usage;
    trace_zone zone;    // the call with the most self time, or with a track of 0 the longest gap
    code_place code;    // the innermost of the program's own that has most of the excess
    const char *advice; // a sentence on how to record what it lacks, or NULL
    jd_buffer text;
    clue_array clues;
} cause;

typedef struct {
    int64_t time;
    uint32_t track;
    uint32_t zone, depth, key; // of an argument: its zone's site and depth, and a string
    uint32_t owner;            // and its owner
    uint32_t level;            // of a message
    size_t rank;               // lower for those that bear more on the hitch
    size_t serial;             // in the order of the file
    jd_buffer text;
} frame_note;

typedef ARRAY(frame_note) frame_notes;

typedef struct {
    rated_frame frame;
    uint32_t thread;     // that runs the frames, or 0 if the trace has none
    ARRAY(cause) causes; // the greatest excess first
    clue_array clues;
    frame_notes arguments, messages, bookmarks;
    size_t group; // the index of the worst frame that has the same cause, which may be this one
} explanation;

typedef struct {
    uint32_t set;
    bool is_of_one_frame;
    uint64_t frames, hitches;   // in the range; not counted for one frame
    ARRAY(explanation) answers; // longest first
    jd_buffer tail;             // a sentence, if the process died or did much after the last mark
    jd_buffer elsewhere;        // a sentence, if other sets of frames have hitches
} explanations;

// The `most` longest hitches of the range or, if it has none, its longest frame.
explanations explain_hitches(query *asking, uint32_t set, time_range range, size_t most);
// Adds which other sets of frames have hitches in the range.
void note_other_sets(query *asking, time_range range, explanations *found);
// There is no answer if the set has no such frame.
explanations explain_frame(query *asking, uint32_t set, uint64_t number);
void explanations_free(explanations *found);

// As the JSON has it.
const char *excess_key(excess_kind kind);
void put_explanations(jd_sink *out, const catalog *all, const explanations *found);

#endif
