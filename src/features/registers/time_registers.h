// Time registers: for each call site of one track, sums between any two moments.
// They are worked out from the zones, in one pass forward through time.
#ifndef JUDDER_FEATURES_REGISTERS_TIME_REGISTERS_H
#define JUDDER_FEATURES_REGISTERS_TIME_REGISTERS_H

#include "analysis/zones.h"

// Time is counted as it passes, and a call when it begins, so stretches add up exactly.
typedef struct {
    uint64_t time; // while the site was open, however many times over
    uint64_t self; // while it was the innermost; the rest is its children's time
    uint64_t calls, children_calls;
} time_sums;

typedef struct {
    uint32_t site;
    time_sums so_far; // since the start of the trace, or of the scan if that has no history

    // In the last step.
    time_sums step;
    uint32_t last_parent; // the site above its last call, or 0
    uint64_t longest;     // of the calls that ended

    uint32_t open; // calls now
    int64_t since; // from when an open one has not been charged
} time_register;

typedef struct {
    uint32_t place;
    int64_t start;
} open_register;

typedef struct {
    ARRAY(time_register) registers; // of every site seen so far

    jd_map places; // from a site to 1 + an index
    uint32_t recent_site, recent_place;
    ARRAY(open_register) stack;
    int64_t now, limit; // how far it has got, and where the step in hand ends
    track_walk walk;
    block content;
    size_t edges_done;
} register_scan;

// With `history`, it also sums up all that came before `from`, through the summaries.
void register_scan_start(register_scan *scan, query *asking, uint32_t track, int64_t from,
                         bool history);
// Takes a step, from where the last one ended.
void register_scan_advance(register_scan *scan, int64_t to);
void register_scan_end(register_scan *scan);

// For each node of a tree, what it adds to the register of its site. The caller frees the array.
time_sums *sums_by_path(const path_tree *paths, const site_set *sites);
void time_sums_add(time_sums *into, const time_sums *more);

typedef struct {
    uint32_t site;
    time_sums within, so_far; // in the stretch, and from the start of the trace to its end
} register_total;

typedef ARRAY(register_total) register_totals;

// Replaces `out` with every register that was used before the end of the stretch. It takes the
// sums from the summaries, so the stretch may have any length.
void total_registers(query *asking, uint32_t track, time_range stretch, register_totals *out);

#endif
