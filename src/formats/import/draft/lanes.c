#include "formats/import/draft/lanes.h"

#include "formats/text.h"

// So many lanes of a track are searched for a zone to nest in. Further ones are used when empty,
// or by the family that they have.
enum { LANES_SEARCHED = 32 };

typedef struct {
    int64_t start, end;
    uint64_t serial;
    uint32_t site;
    bool is_unfinished;
} placed_zone;

typedef struct {
    uint32_t track, owner;
    uint32_t place; // among the lanes of its owner, which is the first
    uint64_t family;
    int64_t last_due; // 1 + the time that it was last put on the heap for
    ARRAY(placed_zone) open;
} lane;

typedef struct {
    ARRAY(lane *) lanes;
    ARRAY(bool) is_busy; // for each lane
} lane_group;

typedef struct {
    int64_t time;
    lane *on;
} due_end;

struct lane_set {
    trace_writer *writer;
    size_t lane_limit, track_limit, open_zones;
    ARRAY(lane_group) groups; // by track
    jd_map families;          // from a track and a family to 1 + the place of its lane
    ARRAY(due_end) due;       // a heap, the earliest first
};

lane_set *lanes_create(trace_writer *writer, size_t lane_limit, size_t track_limit) {
    lane_set *self = jd_alloc(1, sizeof *self);
    *self = (lane_set){.writer = writer, .lane_limit = lane_limit, .track_limit = track_limit};
    return self;
}

// ---- Ends

static void push_due(lane_set *self, due_end added) {
    ARRAY_PUSH(self->due, added);
    due_end *heap = self->due.items;
    size_t at = self->due.count - 1;
    for (; at && heap[(at - 1) / 2].time > added.time; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static due_end pop_due(lane_set *self) {
    due_end *heap = self->due.items, earliest = heap[0], moved = heap[--self->due.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < self->due.count; at = child) {
        child += child + 1 < self->due.count && heap[child + 1].time < heap[child].time;
        if (heap[child].time >= moved.time) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return earliest;
}

// Ends the zones that last until `time` at most, but not `spared` or those around it.
static void settle(lane_set *self, lane *on, int64_t time, uint64_t spared) {
    while (on->open.count) {
        const placed_zone *top = &ARRAY_LAST(on->open);
        if (top->end > time || (spared && top->serial == spared)) return;
        edge end = {top->end, top->site, top->is_unfinished ? EDGE_CUT : EDGE_END};
        writer_edges(self->writer, on->track, &end, 1);
        self->open_zones--;
        if (--on->open.count) continue;
        self->groups.items[on->owner].is_busy.items[on->place] = false;
        uint64_t key = hash_both(on->owner, on->family);
        if (on->family && jd_map_get(&self->families, key) == on->place + 1)
            jd_map_take(&self->families, key);
    }
}

void lanes_advance(lane_set *self, int64_t time) {
    while (self->due.count && self->due.items[0].time < time) {
        due_end next = pop_due(self);
        settle(self, next.on, next.time, 0);
    }
}

// ---- Begins

static lane *add_lane(lane_set *self, uint32_t owner) {
    lane_group *group = &self->groups.items[owner];
    uint32_t track = owner;
    if (group->lanes.count) {
        catalog *all = writer_catalog(self->writer);
        catalog_track facts = *catalog_get_track(all, owner);
        facts.parent = catalog_lane_owner(all, owner);
        bool has_room = group->lanes.count < self->lane_limit &&
                        catalog_end(all, TABLE_TRACKS) < self->track_limit;
        if (!has_room) return NULL;
        track = catalog_add_track(all, facts);
    }
    lane *added = jd_alloc(1, sizeof *added);
    *added = (lane){.track = track, .owner = owner, .place = (uint32_t)group->lanes.count};
    ARRAY_PUSH(group->lanes, added);
    ARRAY_PUSH(group->is_busy, false);
    return added;
}

static int64_t latest_start(const lane *on) { return ARRAY_LAST(on->open).start; }

static bool can_nest(lane_set *self, lane *on, const lane_zone *zone) {
    settle(self, on, zone->start, zone->parent);
    return on->open.count && on->open.count < DEPTH_LIMIT && on->family == zone->family &&
           (zone->is_open_ended || ARRAY_LAST(on->open).end >= zone->end);
}

static lane *choose_lane(lane_set *self, const lane_zone *zone) {
    ARRAY_COVER(self->groups, zone->track);
    lane_group *group = &self->groups.items[zone->track];
    lane **lanes = group->lanes.items, *best = NULL;
    if (!group->lanes.count) return add_lane(self, zone->track);
    uint64_t own =
        zone->family ? jd_map_get(&self->families, hash_both(zone->track, zone->family)) : 0;
    if (own && can_nest(self, lanes[own - 1], zone)) return lanes[own - 1];

    for (size_t i = 0; i < LESSER(group->lanes.count, LANES_SEARCHED); i++)
        if (can_nest(self, lanes[i], zone) &&
            (!best || latest_start(lanes[i]) > latest_start(best)))
            best = lanes[i];
    if (best) return best;
    const bool *idle = memchr(group->is_busy.items, false, group->is_busy.count);
    return idle ? lanes[idle - group->is_busy.items] : add_lane(self, zone->track);
}

lane_place lanes_add(lane_set *self, lane_zone zone) {
    lane *on = choose_lane(self, &zone);
    if (!on) return (lane_place){0};
    lane_place place = {on->track, (uint32_t)on->open.count, on->place && !on->open.count};
    if (on->open.count) {
        zone.end = LESSER(zone.end, ARRAY_LAST(on->open).end);
    } else {
        self->groups.items[on->owner].is_busy.items[on->place] = true;
        on->family = zone.family;
        if (zone.family)
            jd_map_put(&self->families, hash_both(zone.track, zone.family), on->place + 1);
    }
    ARRAY_PUSH(on->open,
               (placed_zone){zone.start, zone.end, zone.serial, zone.site, zone.is_unfinished});
    writer_edges(self->writer, on->track, &(edge){zone.start, zone.site, EDGE_BEGIN}, 1);
    self->open_zones++;
    // Any number of zones may end at one time, and a single entry serves them all.
    if (on->last_due != zone.end + 1) push_due(self, (due_end){zone.end, on});
    on->last_due = zone.end + 1;
    return place;
}

size_t lanes_open_zones(const lane_set *self) { return self->open_zones; }

uint32_t lanes_find(lane_set *self, uint32_t track, int64_t time) {
    lanes_advance(self, time);
    ARRAY_COVER(self->groups, track);
    const lane_group *group = &self->groups.items[track];
    const lane *best = NULL;
    for (size_t i = 0; i < LESSER(group->lanes.count, LANES_SEARCHED); i++) {
        const lane *each = group->lanes.items[i];
        if (each->open.count && (!best || latest_start(each) > latest_start(best))) best = each;
    }
    return best ? best->track : track;
}

void lanes_finish(lane_set *self) {
    lanes_advance(self, INT64_MAX);
    for (size_t i = 0; i < self->groups.count; i++) {
        lane_group *group = &self->groups.items[i];
        for (size_t k = 0; k < group->lanes.count; k++) {
            ARRAY_FREE(group->lanes.items[k]->open);
            free(group->lanes.items[k]);
        }
        ARRAY_FREE(group->lanes);
        ARRAY_FREE(group->is_busy);
    }
    ARRAY_FREE(self->groups);
    ARRAY_FREE(self->due);
    jd_map_free(&self->families);
    free(self);
}
