// Edges: the begins and ends of one track's zones, properly nested and in order of time.
// Nesting makes them from event words, the store keeps them, and the fold sums them up.
#ifndef JUDDER_EVENT_EDGE_H
#define JUDDER_EVENT_EDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { DEPTH_LIMIT = 4096 };

typedef enum {
    EDGE_BEGIN,
    EDGE_END,
    EDGE_CUT,  // ends a zone whose real end is not known: an unfinished zone
    EDGE_PAUSE // the thread had been waiting for the profiler until now
} edge_kind;

typedef struct {
    int64_t time;
    // An end has its begin's site, or a copy of that site in another colour.
    // A pause has its length here.
    uint32_t site;
    uint32_t kind; // an edge_kind
} edge;

// A pause, or as much of its start as an edge can hold.
static inline edge jd_pause_edge(int64_t from, int64_t to) {
    uint32_t length = to - from < UINT32_MAX ? (uint32_t)(to - from) : UINT32_MAX;
    return (edge){from + length, length, EDGE_PAUSE};
}

// Most zones are leaves: a begin with its end right behind it. Loops over edges take the two in one
// step, which spares them their stack.
static inline bool jd_is_leaf(const edge *begin, const edge *end_of_edges) {
    return begin + 1 < end_of_edges && begin[1].kind == EDGE_END;
}

// The site and the kind together, to compare in one go.
static inline uint64_t jd_edge_identity(const edge *one) {
    uint64_t both;
    memcpy(&both, (const char *)one + offsetof(edge, site), sizeof both);
    return both;
}

// Whether the leaf that ends just before `next` is followed by another just like it.
static inline bool jd_repeats_leaf(const edge *next, const edge *end_of_edges) {
    return next + 1 < end_of_edges && jd_edge_identity(&next[0]) == jd_edge_identity(&next[-2]) &&
           jd_edge_identity(&next[1]) == jd_edge_identity(&next[-1]);
}

// From `from` up to but not including `to`.
typedef struct {
    int64_t from, to;
} time_range;

#define ALL_TIME ((time_range){INT64_MIN, INT64_MAX})

// A zone that only touches the range lies outside it, unless it is an instant at its start.
static inline bool jd_overlaps(time_range range, int64_t start, int64_t end) {
    return start < range.to && (end > range.from || start >= range.from);
}

#endif
