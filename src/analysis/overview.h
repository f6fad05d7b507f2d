// The facts of a trace that `judder info` gives. All come from the top of the index.
#ifndef JUDDER_ANALYSIS_OVERVIEW_H
#define JUDDER_ANALYSIS_OVERVIEW_H

#include "analysis/range.h"

typedef struct {
    uint64_t zones, unfinished;   // on the chosen tracks
    uint64_t frames;              // of the default set, in all processes
    uint64_t paused;              // nanoseconds that threads waited for the recorder
    uint64_t tracks[TRACK_KINDS]; // lanes not counted
    uint64_t items[TRACK_KINDS];  // zones, samples or events
    uint32_t processes;
} trace_overview;

trace_overview survey_trace(query *asking, const track_list *tracks);

#endif
