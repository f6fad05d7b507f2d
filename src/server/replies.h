// The bodies of the server's replies, made without any HTTP. docs/routes.md gives their formats.
// Each function appends to `out`, and those that can fail do so only for a fault of the request.
#ifndef JUDDER_SERVER_REPLIES_H
#define JUDDER_SERVER_REPLIES_H

#include "analysis/range.h"

// The trace's facts, and the tracks that have tiles.
void reply_trace(query *asking, jd_buffer *out);
// The tracks that have a zone in the window.
void reply_occupied(query *asking, time_range window, jd_buffer *out);
// What is known to be wrong with the trace. It grows as queries come upon damage.
void reply_diagnostics(trace *file, jd_buffer *out);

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
bool reply_tile(query *asking, const tile_request *request, jd_buffer *out, jd_error *error);

// Next and previous keep to the track and the depth.
typedef enum { STEP_NONE, STEP_NEXT, STEP_PREVIOUS, STEP_PARENT, STEP_CHILD } zone_step;

// All that a run of a tile tells about its longest zone.
typedef struct {
    uint32_t track, depth;
    time_range starts;
    int64_t duration;
    zone_step step;
} zone_request;

// The first zone that fits, or the one a step from it, with its source location and its arguments.
bool reply_zone(query *asking, const zone_request *request, jd_buffer *out, jd_error *error);
// The next or previous zone whose name contains `text`, in any case, going round at the ends.
// An origin with a track of 0 is the time at which its `starts` begin.
void reply_find(query *asking, const track_list *tracks, const char *text,
                const zone_request *origin, jd_buffer *out);

enum { HIGHLIGHT_LIMIT = 50000 }; // runs

// Where the zones of those sites lie that are too short for one of `width` pixels.
void reply_highlight(query *asking, const track_list *tracks, const site_set *sites,
                     time_range window, uint32_t width, jd_buffer *out);
// A frame of a set, in the form of a zone.
void reply_frame(query *asking, uint32_t set, uint64_t number, jd_buffer *out);

enum { FLOW_LIMIT = 200 }; // more arrows than this would only hide the zones

// The flows that touch the window, or none if there are too many.
void reply_flows(query *asking, time_range window, jd_buffer *out);
// A log message in the window that has at least that level.
void reply_message(query *asking, time_range window, uint32_t level, jd_buffer *out);

#endif
