// Tiles: the zones and samples of some tracks, merged to the pixels of a window.
// docs/reference/routes.md gives their format.
#ifndef JUDDER_ANSWERS_TILES_H
#define JUDDER_ANSWERS_TILES_H

#include "analysis/tile.h"
#include "base/sink.h"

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

// ---- For a feature whose tracks have a form of their own

typedef struct {
    query *asking;
    tile_grid grid;
    uint32_t first_depth;
    jd_sink head;
    jd_buffer columns;
    run_list found;
    size_t count; // of the runs of the track in hand that are sent
} tile_builder;

typedef struct tile_form {
    track_kind kind;
    const char *name;
    // Sets `count`, and adds the columns.
    void (*send)(tile_builder *tile, uint32_t track);
} tile_form;

// Makes room for the columns of the track in hand, and fills in their addresses.
void add_columns(tile_builder *tile, const size_t *item_sizes, size_t count, void **addresses);

// Every form starts with these.
enum { TILE_START, TILE_END, TILE_COUNT, COMMON_COLUMNS };

static inline void put_common(void **columns, size_t at, const run *item, int64_t origin) {
    ((double *)columns[TILE_START])[at] = (double)(item->start - origin);
    ((double *)columns[TILE_END])[at] = (double)(item->end - origin);
    ((double *)columns[TILE_COUNT])[at] = (double)(int64_t)item->count;
}

#endif
