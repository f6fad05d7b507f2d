// One process's sampled script stacks, on their way into a flame chart for each thread and VM.
#ifndef JUDDER_INGEST_SCRIPTS_H
#define JUDDER_INGEST_SCRIPTS_H

#include "ingest/flame_chart.h"

typedef struct {
    flame_chart chart;
    // The stack that is arriving in pieces.
    int64_t time;
    uint64_t frames_seen;
    ARRAY(uint32_t) sites;
} script_chart;

// A zeroed one is empty.
typedef struct {
    jd_map places; // from a track to 1 + an index
    ARRAY(script_chart) charts;
} script_charts;

// Ends the zones that no sample has extended for a while before `time`.
void scripts_settle(script_charts *all, int64_t time);
// Ends all zones, and frees the charts.
void scripts_finish(script_charts *all);

#endif
