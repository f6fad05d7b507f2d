// Finds where chosen zones lie that are too short for a pixel. A tile cannot tell, since it names
// only the longest of the zones that it merges.
#ifndef JUDDER_ANALYSIS_SHORT_ZONES_H
#define JUDDER_ANALYSIS_SHORT_ZONES_H

#include "analysis/tile.h"
#include "analysis/zones.h"

// Such zones at one depth, with no whole bucket between any two.
typedef struct {
    uint32_t track, depth;
    int64_t start, end; // of the first zone, and of the last
    int64_t longest;
    uint32_t site; // of the longest
} zone_stretch;

typedef ARRAY(zone_stretch) stretch_array;

// Of the zones that start in the grid's window and are shorter than two buckets, and so of all that
// are shorter than a pixel. It reads every block there that the summaries do not rule out. Returns
// false if it stopped at `limit` stretches.
bool find_short_zones(query *asking, const track_list *tracks, const site_set *sites,
                      tile_grid grid, size_t limit, stretch_array *out);

#endif
