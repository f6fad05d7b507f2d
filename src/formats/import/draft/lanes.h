// Turns zones into edges. A zone that would not nest on its track goes, unchanged, to a lane.
#ifndef JUDDER_FORMATS_IMPORT_DRAFT_LANES_H
#define JUDDER_FORMATS_IMPORT_DRAFT_LANES_H

#include "store/writer.h"

typedef struct lane_set lane_set;

typedef struct {
    uint32_t track, site;
    int64_t start, end;
    bool is_unfinished;
    bool is_open_ended; // it is cut at the end of the zone around it, if there is one
    uint64_t family;    // only zones of one family nest in each other
    // A zone of no length stays in the one whose `serial` is its `parent`, even at the very end.
    uint64_t serial, parent;
} lane_zone;

typedef struct {
    uint32_t track; // 0 if there was no room
    uint32_t depth;
    bool overlaps; // it did not go to the track itself, nor into another zone
} lane_place;

// The limits are on the lanes of one track, and on all tracks of the catalog.
lane_set *lanes_create(trace_writer *writer, size_t lane_limit, size_t track_limit);
// Zones come in order of start, and parents before their children.
lane_place lanes_add(lane_set *self, lane_zone zone);
// On all tracks together.
size_t lanes_open_zones(const lane_set *self);
// The track, or the lane of it, that has the latest of the zones around `time`, which is no earlier
// than the last start.
uint32_t lanes_find(lane_set *self, uint32_t track, int64_t time);
// Writes the ends before `time`, so that all tracks keep pace with each other in the file.
void lanes_advance(lane_set *self, int64_t time);
// Writes the remaining ends and frees the set.
void lanes_finish(lane_set *self);

#endif
