// Zones that are reported whole, late and in any order, as those of a GPU are.
//
// A track's edges have to be written in order, so zones are held back for a while, or until their
// program says that no earlier one will come, and sorted. Each then goes to the first lane of its
// track on which it nests. One that comes after later ones have been written finds its time taken,
// and so goes to a lane too. No time is ever changed.
#ifndef JUDDER_INGEST_LATE_ZONES_H
#define JUDDER_INGEST_LATE_ZONES_H

#include "store/writer.h"

enum {
    LATE_HOLD_NS = 2000000000, // from a zone's arrival
    LATE_HELD_LIMIT = 1 << 17, // past so many zones, the earlier half of each track is written
    LATE_LANE_LIMIT = 256
};

typedef struct {
    uint32_t track, site;
    int64_t start, end;
    int64_t arrival;
    uint32_t key; // a string: if not 0, the zone gets this argument
    int64_t value;
} late_zone;

// With a writer and otherwise zeroed, it is empty.
typedef struct {
    trace_writer *writer;
    ARRAY(late_zone) held;
    int64_t last_release;
    bool has_promise; // since then
    ARRAY(struct late_track) tracks;
    jd_map places; // from a track to 1 + an index
} late_zones;

void late_zones_add(late_zones *state, late_zone zone);
// Says that no more zones that start before `time` will come on a queue, nor on its track of work.
void late_zones_promise(late_zones *state, uint32_t track, int64_t time);
// Writes those that have been held for long enough.
void late_zones_settle(late_zones *state, int64_t now);
// Writes the rest, and frees what the state holds.
void late_zones_finish(late_zones *state);

#endif
