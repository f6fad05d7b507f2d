// A report on a trace file: picks the tracks, sums the range, and finds its worst frame.
#ifndef JUDDER_ANALYSIS_TRACE_REPORT_H
#define JUDDER_ANALYSIS_TRACE_REPORT_H

#include "analysis/range.h"
#include "report/report.h"

// Lists the zone tracks of the given kinds, or else the threads, that are or hang under one of the
// named threads. Refuses a kind or a name that matches nothing.
bool select_tracks(const trace *file, const text_list *kinds, const text_list *threads,
                   track_list *out, jd_error *error);

// Whether a track is or hangs under one of the named threads. An empty list matches all.
bool is_under_threads(const catalog *all, uint32_t track, const text_list *threads);
// Refuses a system that no call site belongs to.
bool check_systems(const trace *file, const text_list *systems, jd_error *error);

// Laps are the frames of `frame_set`, which may be 0. The rows last as long as the trace.
bool report_on_trace(query *asking, const track_list *tracks, time_range range, uint32_t frame_set,
                     const report_options *options, report *out, jd_error *error);

#endif
