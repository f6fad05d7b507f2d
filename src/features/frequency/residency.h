// The time that a GPU spent at each of its frequencies. store/frequency.h says how it is stored.
// A GPU is the id of its track of residency. A window that overlaps a range counts whole.
#ifndef JUDDER_FEATURES_FREQUENCY_RESIDENCY_H
#define JUDDER_FEATURES_FREQUENCY_RESIDENCY_H

#include "analysis/tile.h"
#include "analysis/zones.h"

typedef struct {
    uint32_t khz, track;
} gpu_level;

typedef ARRAY(gpu_level) level_array;

// Replaces `out`. The slowest comes first.
void list_levels(const catalog *all, uint32_t gpu, level_array *out);

// One level in one window, or in a bar of several.
typedef struct {
    uint32_t gpu;
    gpu_level level;
    time_range window;
    uint64_t number; // unique on the level's track; of a bar, how many windows it has
    // What run and idle leave of the total is time for which the source told no load.
    int64_t total, run, idle;
} residency;

// Gives one GPU's levels in turn, each window by window.
typedef struct {
    query *asking;
    uint32_t gpu;
    ARRAY(time_range) windows;
    level_array levels;
    size_t levels_begun, window;
    track_list track; // the level in hand
    zone_cursor zones;
    residency row;
} residency_cursor;

void residency_start(residency_cursor *cursor, query *asking, uint32_t gpu, time_range range);
// NULL at the end. The row is valid until the next call.
const residency *residency_next(residency_cursor *cursor);
// A zeroed cursor may be ended too.
void residency_end(residency_cursor *cursor);

typedef struct {
    int64_t total, min, max;
} time_statistics;

typedef struct {
    uint32_t khz;
    uint64_t windows, measured; // that used the level; and of those, that have a load
    time_statistics time;       // over the former
    time_statistics run, idle;  // over the latter
} level_summary;

typedef ARRAY(level_summary) level_summaries;

// Replaces `out` with the levels that were used, slowest first.
void summarise_residency(query *asking, uint32_t gpu, time_range range, level_summaries *out);

typedef ARRAY(residency) residency_array;

enum { BAR_SHIFT = 2 }; // a bar is at least 2^this buckets wide, or it could not be seen

// Replaces `out` with a tile's bars, in order of time and then of level. The windows that start in
// one stretch of that width make a bar, whose sums are exact.
void residency_bars(query *asking, uint32_t gpu, tile_grid grid, residency_array *out);

#endif
