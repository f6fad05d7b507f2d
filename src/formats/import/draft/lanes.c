#include "formats/import/draft/lanes.h"

#include "formats/text.h"
#include "store/lanes.h"

// So many lanes of a track are searched for a zone to nest in. Further ones are used when empty,
// or by the family that they have.
enum { LANES_SEARCHED = 32 };

typedef struct {
    uint64_t family;
    int64_t last_due; // 1 + the time that it was last put on the heap for
} lane_use;

typedef struct {
    int64_t time;
    uint32_t owner, place;
} due_end;

struct lane_set {
    trace_writer *writer;
    size_t lane_limit, track_limit, open_zones;
    ARRAY(lane_group) groups; // by track
    ARRAY(lane_use) uses;     // by the track of a lane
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

static uint64_t family_on(const lane_set *self, const lane *on) {
    return self->uses.items[on->track].family;
}

// As lane_end_until(). A family gives up a lane that it has left empty.
static void settle(lane_set *self, lane_group *group, size_t place, int64_t time, uint64_t spared) {
    const lane *on = &group->lanes.items[place];
    size_t ended = lane_end_until(group, place, time, spared);
    self->open_zones -= ended;
    if (!ended || on->open.count || !family_on(self, on)) return;
    uint64_t key = hash_both(group->owner, family_on(self, on));
    if (jd_map_get(&self->families, key) == place + 1) jd_map_take(&self->families, key);
}

void lanes_advance(lane_set *self, int64_t time) {
    while (self->due.count && self->due.items[0].time < time) {
        due_end next = pop_due(self);
        settle(self, &self->groups.items[next.owner], next.place, next.time, 0);
    }
}

// ---- Begins

static int64_t latest_start(const lane *on) { return ARRAY_LAST(on->open).start; }

static bool can_nest(lane_set *self, lane_group *group, size_t place, const lane_zone *zone) {
    settle(self, group, place, zone->start, zone->parent);
    const lane *on = &group->lanes.items[place];
    return on->open.count && on->open.count < DEPTH_LIMIT && family_on(self, on) == zone->family &&
           (zone->is_open_ended || ARRAY_LAST(on->open).end >= zone->end);
}

static size_t choose_lane(lane_set *self, lane_group *group, const lane_zone *zone) {
    uint64_t own =
        zone->family ? jd_map_get(&self->families, hash_both(zone->track, zone->family)) : 0;
    if (own && own <= group->lanes.count && can_nest(self, group, own - 1, zone)) return own - 1;

    const lane *lanes = group->lanes.items;
    size_t best = NO_LANE;
    for (size_t i = 0; i < LESSER(group->lanes.count, LANES_SEARCHED); i++)
        if (can_nest(self, group, i, zone) &&
            (best == NO_LANE || latest_start(&lanes[i]) > latest_start(&lanes[best])))
            best = i;
    if (best != NO_LANE) return best;
    bool has_room = catalog_end(writer_catalog(self->writer), TABLE_TRACKS) < self->track_limit;
    return find_free_lane(group, zone->start, has_room ? self->lane_limit : 1);
}

lane_place lanes_add(lane_set *self, lane_zone zone) {
    ARRAY_COVER(self->groups, zone.track);
    lane_group *group = &self->groups.items[zone.track];
    if (!group->writer) *group = (lane_group){self->writer, .owner = zone.track};
    size_t at = choose_lane(self, group, &zone);
    if (at == NO_LANE) return (lane_place){0};
    const lane *on = &group->lanes.items[at];
    ARRAY_COVER(self->uses, on->track);
    lane_use *use = &self->uses.items[on->track];
    lane_place place = {on->track, (uint32_t)on->open.count, at && !on->open.count};
    if (on->open.count) {
        zone.end = LESSER(zone.end, ARRAY_LAST(on->open).end);
    } else {
        use->family = zone.family;
        if (zone.family) jd_map_put(&self->families, hash_both(zone.track, zone.family), at + 1);
    }
    lane_begin(group, at,
               (open_lane_zone){zone.start, zone.site, zone.end, zone.is_unfinished, zone.serial});
    self->open_zones++;
    // Any number of zones may end at one time, and a single entry serves them all.
    if (use->last_due != zone.end + 1)
        push_due(self, (due_end){zone.end, zone.track, (uint32_t)at});
    use->last_due = zone.end + 1;
    return place;
}

size_t lanes_open_zones(const lane_set *self) { return self->open_zones; }

uint32_t lanes_find(lane_set *self, uint32_t track, int64_t time) {
    lanes_advance(self, time);
    ARRAY_COVER(self->groups, track);
    const lane_group *group = &self->groups.items[track];
    const lane *best = NULL;
    for (size_t i = 0; i < LESSER(group->lanes.count, LANES_SEARCHED); i++) {
        const lane *each = &group->lanes.items[i];
        if (each->open.count && (!best || latest_start(each) > latest_start(best))) best = each;
    }
    return best ? best->track : track;
}

void lanes_finish(lane_set *self) {
    lanes_advance(self, INT64_MAX);
    for (size_t i = 0; i < self->groups.count; i++) lane_group_free(&self->groups.items[i]);
    ARRAY_FREE(self->uses);
    ARRAY_FREE(self->groups);
    ARRAY_FREE(self->due);
    jd_map_free(&self->families);
    free(self);
}
