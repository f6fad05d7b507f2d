// A report on a trace file: sums the range, and finds its worst frame.
#ifndef JUDDER_ANALYSIS_TRACE_REPORT_H
#define JUDDER_ANALYSIS_TRACE_REPORT_H

#include "analysis/range.h"
#include "report/report.h"

// Laps are the frames of `frame_set`, which may be 0. The rows last as long as the trace.
bool report_on_trace(query *asking, const track_list *tracks, time_range range, uint32_t frame_set,
                     const report_options *options, report *out, jd_error *error);

#endif
