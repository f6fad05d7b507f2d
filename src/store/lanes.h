// The lanes of a track. The zones of one track have to nest, so one that would not goes to a lane:
// a track of the same kind under it. Spans, locks, GPU zones and imported zones all go through
// here.
#ifndef JUDDER_STORE_LANES_H
#define JUDDER_STORE_LANES_H

#include "store/writer.h"

#define NO_LANE SIZE_MAX

typedef struct {
    int64_t start;
    uint32_t site;
    // For lane_can_nest() and lane_end_until(), if the zone is known whole.
    int64_t end;
    bool is_unfinished;
    uint64_t serial;
} open_lane_zone;

typedef struct {
    uint32_t track;
    int64_t last;               // the time of its last edge
    ARRAY(open_lane_zone) open; // outermost first
} lane;

// Set `writer` and `owner`, and leave the rest zero. Lanes go by their place, from 0.
typedef struct {
    trace_writer *writer;
    uint32_t owner; // the track, which is its own first lane
    ARRAY(lane) lanes;
    ARRAY(bool) is_busy; // for each lane, so that thousands are quick to search
} lane_group;

// The first lane that has no zone at `time` or later. It adds one if there is none, or returns
// NO_LANE if the group has `limit` already.
size_t find_free_lane(lane_group *group, int64_t time, size_t limit);
// Whether a zone can be begun on a lane, after lane_end_until() its start.
bool lane_can_nest(const lane *on, int64_t start, int64_t end);

void lane_begin(lane_group *group, size_t place, open_lane_zone zone);
// Ends the innermost zone, no earlier than the lane's last edge.
void lane_end(lane_group *group, size_t place, int64_t time, edge_kind kind);
// Ends the zones that last until `time` at most, but not the one with the serial `spared`, unless
// that is 0, or those around it. Returns how many.
size_t lane_end_until(lane_group *group, size_t place, int64_t time, uint64_t spared);
void lane_group_free(lane_group *group);

#endif
