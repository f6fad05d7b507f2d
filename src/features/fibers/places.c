#include "features/fibers/places.h"

#include <ctype.h>
#include <string.h>

#include "event/fiber_switch.h"

enum { GROUPS_BY_NAME = 16, GROUP_LIMIT = 64, RUN_COLOR = 0x8d9bb3 };

// ---- Groups

// "job 17" and "job_18" both give "job".
static uint32_t stem_of(catalog *all, uint32_t name) {
    char stem[TEXT_LIMIT + 1];
    size_t length = 0;
    for (const char *at = catalog_string(all, name); *at && length < TEXT_LIMIT; at++)
        if (!isdigit((unsigned char)*at)) stem[length++] = *at;
    while (length && strchr(" _-#:.", stem[length - 1])) length--;
    return catalog_add_text(all, stem, length);
}

static fiber_group *find_group(const fiber_places *places, uint32_t name) {
    uint64_t place = jd_map_get(&places->by_name, name);
    return place ? places->groups.items[place - 1] : NULL;
}

static fiber_group *add_group(fiber_places *places, uint32_t name) {
    ingest *from = places->from;
    fiber_group *group = jd_alloc(1, sizeof *group);
    catalog_site site = {name, catalog_add_string(from->catalog, FIBER_SYSTEM), .color = RUN_COLOR};
    group->name = name;
    group->site = catalog_add_site(from->catalog, site);
    group->lanes.writer = from->writer;
    group->lanes.owner = ingest_add_track(from, (catalog_track){.kind = TRACK_FIBER, .name = name});
    ARRAY_PUSH(places->groups, group);
    jd_map_put(&places->by_name, name, places->groups.count);
    return group;
}

static fiber_group *group_for(fiber_places *places, uint32_t name) {
    catalog *all = places->from->catalog;
    if (!find_group(places, name) && places->groups.count >= GROUPS_BY_NAME)
        name = stem_of(all, name);
    if (!find_group(places, name) && places->groups.count >= GROUP_LIMIT) name = 0;
    if (!name) name = catalog_add_string(all, "fiber");
    fiber_group *group = find_group(places, name);
    return group ? group : add_group(places, name);
}

// ---- Places

fiber_place *find_place(const fiber_places *places, uint64_t id) {
    uint64_t place = jd_map_get(&places->by_id, id);
    return place ? places->all.items[place - 1] : NULL;
}

static void add_place(fiber_places *places, fiber_group *group) {
    fiber_place *place = jd_alloc(1, sizeof *place);
    *place = (fiber_place){.group = group, .lane = group->places.count, .index = places->all.count};
    place->zones =
        ingest_open_fiber_stream(places->from, group->lanes.lanes.items[place->lane].track);
    ARRAY_PUSH(group->places, place);
    ARRAY_PUSH(places->all, place);
}

fiber_place *take_place(fiber_places *places, uint64_t id, uint32_t name, int64_t time) {
    fiber_group *group = group_for(places, name);
    size_t at =
        find_free_lane(&group->lanes, time, group->places.count + FIBER_LIMIT - places->all.count);
    if (at == NO_LANE) return NULL;
    if (at == group->places.count) add_place(places, group);
    group->lanes.is_busy.items[at] = true;
    fiber_place *place = group->places.items[at];
    place->id = id;
    jd_map_put(&places->by_id, id, 1 + place->index);
    return place;
}

void give_up_place(fiber_places *places, fiber_place *place) {
    lane_group *lanes = &place->group->lanes;
    lanes->is_busy.items[place->lane] = false;
    lanes->lanes.items[place->lane].last = place->zones->last;
    jd_map_take(&places->by_id, place->id);
    place->id = 0;
}

void fiber_places_free(fiber_places *places) {
    for (size_t i = 0; i < places->groups.count; i++) {
        lane_group_free(&places->groups.items[i]->lanes);
        ARRAY_FREE(places->groups.items[i]->places);
        free(places->groups.items[i]);
    }
    for (size_t i = 0; i < places->all.count; i++) free(places->all.items[i]);
    ARRAY_FREE(places->groups);
    ARRAY_FREE(places->all);
    jd_map_free(&places->by_name);
    jd_map_free(&places->by_id);
}
