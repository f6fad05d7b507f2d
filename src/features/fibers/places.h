// Gives fibers their tracks, so that a million short ones take no more than are under way at once.
//
// Fibers of one name share a track and its lanes. Once there are many names, further ones go by
// what is left without their digits, and in the end all share one track.
#ifndef JUDDER_FEATURES_FIBERS_PLACES_H
#define JUDDER_FEATURES_FIBERS_PLACES_H

#include "ingest/ingest_private.h"
#include "store/lanes.h"

enum { FIBER_LIMIT = 8192 }; // that have a place at once

typedef struct fiber_group fiber_group;

typedef struct {
    ingest_stream *zones;
    fiber_group *group;
    size_t lane;  // in that
    size_t index; // among all places
    uint64_t id;  // of the fiber that has the place, or 0
    bool is_running;
    bool is_suspended; // the innermost zone on its track says so
} fiber_place;

struct fiber_group {
    uint32_t name, site; // the latter for the zones that threads get
    lane_group lanes;
    ARRAY(fiber_place *) places; // by lane
};

// Set `from`, and leave the rest zero.
typedef struct {
    ingest *from;
    ARRAY(fiber_group *) groups;
    jd_map by_name; // from a string of the catalog to 1 + an index of a group
    ARRAY(fiber_place *) all;
    jd_map by_id; // to 1 + an index of those
} fiber_places;

// NULL if the fiber has none.
fiber_place *find_place(const fiber_places *places, uint64_t id);
// NULL past the limit. `name` is a string of the catalog.
fiber_place *take_place(fiber_places *places, uint64_t id, uint32_t name, int64_t time);
void give_up_place(fiber_places *places, fiber_place *place);
// Their streams must have been closed.
void fiber_places_free(fiber_places *places);

#endif
