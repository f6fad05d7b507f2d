// What the zones of a process tell of it, whatever the options leave out: who it is among its
// namesakes, how far it got, and where it stopped.
#ifndef JUDDER_COMPARE_ACTIVITY_H
#define JUDDER_COMPARE_ACTIVITY_H

#include "analysis/range.h"

// All zones of one name.
typedef struct {
    uint32_t name; // a string of the labels
    uint64_t calls;
    int64_t longest;
    int64_t open_for; // the longest of those that never ended, or 0
} zone_tally;

typedef struct {
    ARRAY(zone_tally) tallies; // in rising order of `name`
    uint64_t calls, outermost_calls;
    int64_t last_step; // when a zone last began or came to its end
} zone_activity;

// The caller frees `tallies`.
zone_activity survey_activity(query *asking, const track_list *threads, catalog *labels);
// NULL if no zone has the name.
const zone_tally *find_tally(const zone_activity *activity, uint32_t name);

#endif
