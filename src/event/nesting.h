// Turns one stream's event words into edges, mending what the program got wrong on the way.
// The edges still have the segment's site ids, and ticks for times.
//
// A longjmp that the library has seen ends the scoped zones that it leaves, as an exception does.
// A loop that leaks a zone in any other way writes the same words as a recursion on its way down.
// Only the ends tell the two apart. So when the stack of open zones is nearly full, its inner half
// is evicted: those zones are cut off to make room, and are remembered until their ends come, or
// can no longer come. No later zone is lost either way.
#ifndef JUDDER_EVENT_NESTING_H
#define JUDDER_EVENT_NESTING_H

#include <stddef.h>

#include "event/callers.h"
#include "event/edge.h"
#include "event/fiber_switch.h"

enum {
    EVICTION_DEPTH = DEPTH_LIMIT / 2,
    EVICTED_SITE_LIMIT = 32,
    // A site that is open so often when its thread ends in order is taken to leak.
    PILED_REPEATS = 1000
};

#define NESTING_REFUSED SIZE_MAX

typedef enum {
    MISTAKE_MISSING_END, // the zone was cut off, and its end cannot come any more
    MISTAKE_SURPLUS_END, // no such zone was open, or the end may be that of another
    MISTAKE_TOO_DEEP     // the zone was evicted, and its end came after all
} nesting_mistake;

// Each callback gets `context` first. Edges are delivered before any record that follows them.
typedef struct {
    void (*edges)(void *context, edge *edges, size_t count);
    // Returns false to refuse the record, and the stream with it.
    bool (*record)(void *context, unsigned type, uint64_t ticks, const uint64_t *payload,
                   uint32_t length);
    void (*mistake)(void *context, nesting_mistake mistake, uint32_t site, uint64_t count);
    uint32_t (*site_flags)(void *context, uint32_t site);
} nesting_hooks;

typedef struct {
    uint32_t site;
    uint64_t count;
} evicted_zones;

typedef struct {
    const nesting_hooks *hooks;
    void *context;
    uint32_t depth;
    uint32_t evicted_sites; // 0 unless `depth` is at least EVICTION_DEPTH
    int64_t last;           // the time of the latest edge
    evicted_zones evicted[EVICTED_SITE_LIMIT];
    zone_caller next_caller; // of the begin or mark that follows, or zeroed
    uint64_t next_start;     // of the begin that follows, if that was written late; or 0
    // For jd_nesting_read(): 1 + the depth at which the zones of a fiber begin, or 0.
    uint32_t fiber_depth;
    // 1 + the depth of a zone that only a coroutine could still end, or 0. See callers.h.
    uint32_t doubted_depth;
    known_callers callers;
    nested_zone open[DEPTH_LIMIT];
} nesting;

void jd_nesting_start(nesting *state, const nesting_hooks *hooks, void *context);
// Reads whole events from a block. Returns false at a word that no client would write.
// It does not follow fibers: their zones are cut off at each switch, and their later ends ignored.
bool jd_nesting_read(nesting *state, const uint64_t *words, size_t count, uint64_t base);
// The same, but it stops after a switch. Returns how many words it has read, or NESTING_REFUSED.
size_t jd_nesting_read_to_switch(nesting *state, const uint64_t *words, size_t count, uint64_t base,
                                 bool *has_switched);
// Cuts off every open zone. Those that are known to have been left count as mistakes.
void jd_nesting_finish(nesting *state, uint64_t ticks);
// The depth of the innermost open zone of a site, or -1.
int jd_nesting_find(const nesting *state, uint32_t site);

#endif
