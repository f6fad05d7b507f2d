// A register's series over a run of frames, in at most as many points as a graph has pixels.
#ifndef JUDDER_FEATURES_REGISTERS_SERIES_H
#define JUDDER_FEATURES_REGISTERS_SERIES_H

#include "analysis/zones.h"

enum { SERIES_WIDTH_LIMIT = 16384 };

typedef struct {
    uint32_t frame_set;
    time_range numbers; // of the frames
    uint32_t width;     // from 1 to SERIES_WIDTH_LIMIT
    // Up to about this many zones are read for an exact answer. 0 is 4 million, or some 80 ms.
    uint64_t exact_zones;
} series_request;

// The frames of one point.
typedef struct {
    uint64_t first, count;
    time_range time;
} frame_span;

typedef ARRAY(frame_span) span_array;

// Shares the frames out evenly among the points. The caller frees the array.
span_array divide_frames(query *asking, series_request request);
// Those that overlap a range; none if there is no such set.
frame_span frames_over(query *asking, uint32_t set, time_range range);

typedef struct {
    frame_span frames;
    double time, self, calls;       // means per frame
    uint64_t longest;               // call
    double total_time, total_calls; // since the start of the trace, at the end of these frames
} time_point;

typedef struct {
    // If not, each epoch's sums are spread evenly over its frames, which all get its longest call.
    // A series with a point for every frame is always exact.
    bool is_exact;
    ARRAY(time_point) points;
} time_series;

// The sum of the time registers of some sites on some tracks. The caller frees `points`.
time_series series_of_time(query *asking, const track_list *tracks, const site_set *sites,
                           series_request request);

// Gives the state of one value at times that never go back. It reads at most one block for each,
// and none twice. Set the first two fields and zero the rest, and free `content` in the end.
typedef struct {
    query *asking;
    uint32_t track;
    block content;
    size_t passed;   // samples of it
    uint64_t offset; // of it
    int64_t state;
    bool is_used;     // the register has had its first update
    bool is_finished; // and its last
} value_reader;

// Moves on to the end of a stretch. Returns the change over it, wrapping round.
int64_t read_change(value_reader *reader, time_range stretch);

typedef struct {
    frame_span frames;
    bool is_used;   // false before the register's first update
    int64_t state;  // at the end of these frames
    int64_t change; // over all of them, wrapping round
} value_point;

typedef ARRAY(value_point) value_series;

// Of one value of a register. It is exact. The caller frees the array.
value_series series_of_value(query *asking, uint32_t track, const span_array *spans);

#endif
