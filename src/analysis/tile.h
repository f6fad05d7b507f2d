// Tiles: a window of a track at the resolution of a screen.
// A tile has at most two runs per bucket and depth, and takes work in proportion to its size.
#ifndef JUDDER_ANALYSIS_TILE_H
#define JUDDER_ANALYSIS_TILE_H

#include "store/index/runs.h"
#include "store/query.h"

typedef struct {
    time_range window; // whole buckets
    int shift;         // a bucket is 2^shift ns
} tile_grid;

// The coarsest grid whose buckets are no wider than a pixel, or than a nanosecond.
// The window must lie within [0, TIME_LIMIT] and not be empty.
tile_grid tile_grid_for(time_range window, uint32_t pixels);
// Replaces `out` with the runs that start in the window, and the long zones that reach into it.
// A counter's also start with its last sample before the window, which gives the value there.
void tile_runs(query *asking, uint32_t track, tile_grid grid, run_list *out);

#endif
