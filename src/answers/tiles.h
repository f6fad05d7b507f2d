// Tiles: the zones and samples of some tracks, merged to the pixels of a window.
// docs/reference/routes.md gives their format.
#ifndef JUDDER_ANSWERS_TILES_H
#define JUDDER_ANSWERS_TILES_H

#include "analysis/range.h"

enum {
    TILE_TRACK_LIMIT = 256,
    TILE_WIDTH_LIMIT = 8192,
    TILE_DEPTHS = 64, // of each track in one reply
    TILE_BYTES_LIMIT = 64 << 20
};

typedef struct {
    uint32_t tracks[TILE_TRACK_LIMIT];
    size_t track_count;
    time_range window; // not empty, and within [0, TIME_LIMIT]
    uint32_t width;    // in pixels, at least 1
    uint32_t depth;    // the first that is wanted
} tile_request;

bool track_has_tiles(const catalog_track *track);
// Appends it to `out`. It fails only for a fault of the request.
bool make_tile(query *asking, const tile_request *request, jd_buffer *out, jd_error *error);

#endif
