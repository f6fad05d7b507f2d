// Finds zones that were left without an end, from where on the stack begins and frame marks were
// called. It is for the leaks that the library cannot see as they happen.
//
// Fibers can look the same, so what it finds only counts against a zone whose end never comes.
#ifndef JUDDER_EVENT_CALLERS_H
#define JUDDER_EVENT_CALLERS_H

#include "event/word.h"

enum {
    PLACED_ZONE_LIMIT = 32, // open at once; deeper ones are not judged by their callers
    PLACED_MARK_LIMIT = 4
};

typedef struct {
    int64_t start;
    uint32_t site;
    uint32_t was_left; // there is evidence that its end will not come
} nested_zone;

// The open zones of a stream, outermost first.
typedef struct {
    nested_zone *zones;
    uint32_t depth;
    uint32_t (*site_flags)(void *context, uint32_t site);
    void *context;
} zone_stack;

// One that is not, since the program ends it by a call, may outlast its caller.
static inline bool jd_is_scoped(const zone_stack *open, uint32_t site) {
    return !(open->site_flags(open->context, site) & JUDDER_SITE_MANUAL_);
}

// Addresses in the program, from a RECORD_CALLER.
typedef struct {
    uint64_t stack, code;
} zone_caller;

typedef struct {
    zone_caller caller;
    int64_t time;   // a zone's start, or the latest mark's
    uint32_t depth; // a zone's own, or the fewest zones that were open at such a mark
} placed_call;

// A zeroed one is empty. Ends are not reported to it, so a zone's entry holds only while the zone
// that is open at its depth has its start.
typedef struct {
    uint32_t zone_count, marks_added;
    placed_call zones[PLACED_ZONE_LIMIT]; // in order of depth
    placed_call marks[PLACED_MARK_LIMIT];
} known_callers;

// Takes the caller of the innermost zone, which has just begun. Returns 1 + the depth of an open
// zone of the same site that this shows to have been left, or 0. If that one ends after all, the
// two are of different fibers, and nothing says which end is whose.
uint32_t jd_place_begin(known_callers *known, const zone_stack *open, zone_caller caller);
void jd_place_mark(known_callers *known, const zone_stack *open, zone_caller caller, int64_t time);

#endif
