#include "store/lanes.h"

#include <string.h>

static uint32_t add_lane_track(const lane_group *group) {
    catalog *all = writer_catalog(group->writer);
    catalog_track added = *catalog_get_track(all, group->owner);
    added.parent = catalog_lane_owner(all, group->owner);
    added.has_fences = 0;
    return group->owner ? catalog_add_track(all, added) : 0;
}

size_t find_free_lane(lane_group *group, int64_t time, size_t limit) {
    size_t count = group->lanes.count;
    for (size_t place = 0; place < count; place++) {
        const bool *idle = memchr(group->is_busy.items + place, false, count - place);
        if (!idle) break;
        place = (size_t)(idle - group->is_busy.items);
        if (group->lanes.items[place].last <= time) return place;
    }
    if (count >= limit) return NO_LANE;
    ARRAY_PUSH(group->lanes, (lane){.track = count ? add_lane_track(group) : group->owner});
    ARRAY_PUSH(group->is_busy, false);
    return count;
}

bool lane_can_nest(const lane *on, int64_t start, int64_t end) {
    size_t depth = on->open.count;
    while (depth && on->open.items[depth - 1].end <= start) depth--;
    return start >= on->last && depth < DEPTH_LIMIT &&
           (!depth || end <= on->open.items[depth - 1].end);
}

void lane_begin(lane_group *group, size_t place, open_lane_zone zone) {
    lane *on = &group->lanes.items[place];
    writer_edges(group->writer, on->track, &(edge){zone.start, zone.site, EDGE_BEGIN}, 1);
    on->last = zone.start;
    ARRAY_PUSH(on->open, zone);
    group->is_busy.items[place] = true;
}

void lane_end(lane_group *group, size_t place, int64_t time, edge_kind kind) {
    lane *on = &group->lanes.items[place];
    on->last = GREATER(on->last, time);
    writer_edges(group->writer, on->track, &(edge){on->last, ARRAY_LAST(on->open).site, kind}, 1);
    on->open.count--;
    group->is_busy.items[place] = on->open.count > 0;
}

size_t lane_end_until(lane_group *group, size_t place, int64_t time, uint64_t spared) {
    const lane *on = &group->lanes.items[place];
    size_t before = on->open.count;
    while (on->open.count) {
        const open_lane_zone *top = &ARRAY_LAST(on->open);
        if (top->end > time || (spared && top->serial == spared)) break;
        lane_end(group, place, top->end, top->is_unfinished ? EDGE_CUT : EDGE_END);
    }
    return before - on->open.count;
}

void lane_group_free(lane_group *group) {
    for (size_t i = 0; i < group->lanes.count; i++) ARRAY_FREE(group->lanes.items[i].open);
    ARRAY_FREE(group->lanes);
    ARRAY_FREE(group->is_busy);
}
