// Merges the sampled stacks of one thread into the zones of a `script` or `native` track.
//
// A sample stands for the period that led up to it. Where it follows on the sample before, the
// frames that both stacks start with stay open, and so grow into one zone each. Where it does not,
// the time between them is left empty.
#ifndef JUDDER_INGEST_FLAME_CHART_H
#define JUDDER_INGEST_FLAME_CHART_H

#include "store/events/stacks.h"
#include "store/writer.h"

// Set `writer` and `track`, and leave the rest zero.
typedef struct {
    trace_writer *writer;
    uint32_t track;
    int64_t last;         // the time of the last sample
    int64_t slack;        // how much later than `last` the next may start, and still follow on
    ARRAY(uint32_t) open; // the stack of the last sample
} flame_chart;

// `sites` are the catalog's, outermost first; those past DEPTH_LIMIT are left out. No sample
// reaches back before the one before it. One with no sites says that nothing ran until `time`.
void flame_chart_add(flame_chart *chart, int64_t time, int64_t period, const uint32_t *sites,
                     size_t depth);
// The same for a native sample. Its time in the kernel is a zone "[kernel]" inside its stack.
void flame_chart_add_sample(flame_chart *chart, const stack_sample *sample);
// Ends the open zones if no sample that starts at `time` or later can follow on. That keeps them
// from showing as unfinished in a file that is still being written.
void flame_chart_settle(flame_chart *chart, int64_t time);
// Ends the open zones and frees the chart's memory. It can be added to again.
void flame_chart_finish(flame_chart *chart);

#endif
