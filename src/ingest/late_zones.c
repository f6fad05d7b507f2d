#include "ingest/late_zones.h"

#include "base/assert.h"
#include "store/lanes.h"

typedef struct late_track {
    lane_group group;
    int64_t promised; // no more zones start before this
} late_track;

static late_track *track_of(late_zones *state, uint32_t track) {
    uint64_t known = jd_map_get(&state->places, track);
    if (known) return &state->tracks.items[known - 1];
    ARRAY_PUSH(state->tracks, (late_track){.group = {state->writer, .owner = track}});
    jd_map_put(&state->places, track, state->tracks.count);
    return &ARRAY_LAST(state->tracks);
}

// ---- Lanes

static size_t find_lane(lane_group *group, const late_zone *zone) {
    for (size_t i = 0; i < group->lanes.count; i++)
        if (lane_can_nest(&group->lanes.items[i], zone->start, zone->end)) return i;
    return find_free_lane(group, zone->start, LATE_LANE_LIMIT);
}

static void end_all_until(lane_group *group, int64_t time) {
    for (size_t i = 0; i < group->lanes.count; i++) lane_end_until(group, i, time, 0);
}

static void place(late_zones *state, const late_zone *zone) {
    catalog *all = writer_catalog(state->writer);
    lane_group *group = &track_of(state, zone->track)->group;
    size_t at = find_lane(group, zone);
    if (at == NO_LANE) {
        writer_lose_zones(state->writer, 1);
        catalog_diagnose(all, DIAGNOSTIC_TOO_MANY_LANES, 1,
                         "zones were lost where more than %d overlapped on the track \"%.200s\"",
                         LATE_LANE_LIMIT, catalog_track_name(all, zone->track));
        return;
    }
    lane_end_until(group, at, zone->start, 0);
    lane_begin(group, at, (open_lane_zone){zone->start, zone->site, .end = zone->end});
    const lane *on = &group->lanes.items[at];
    if (zone->key && on->track)
        writer_argument(state->writer,
                        (trace_argument){zone->start, on->track, (uint32_t)on->open.count - 1,
                                         .key = zone->key, .type = ARGUMENT_INT,
                                         .integer = zone->value});
}

// ---- Holding back

// Of two zones with the same times, the one that came second is taken for the parent, since results
// are mostly read in the order in which their zones end.
static int outermost_first(const void *left, const void *right) {
    const late_zone *a = left, *b = right;
    if (a->track != b->track) return ORDER(a->track, b->track);
    if (a->start != b->start) return ORDER(a->start, b->start);
    return a->end != b->end ? ORDER(b->end, a->end) : ORDER(b->arrival, a->arrival);
}

static int64_t promised_for(late_zones *state, uint32_t id) {
    const catalog_track *track = catalog_get_track(writer_catalog(state->writer), id);
    return track_of(state, track->kind == TRACK_GPU_WORK ? track->parent : id)->promised;
}

// Writes the zones of each track up to the first that arrived after `ripe`, and is not promised.
static void release(late_zones *state, int64_t ripe, bool is_crowded) {
    ARRAY_SORT(state->held, outermost_first);
    late_zone *held = state->held.items;
    size_t kept = 0;
    for (size_t at = 0, end = 0; at < state->held.count; at = end) {
        uint32_t id = held[at].track;
        while (end < state->held.count && held[end].track == id) end++;
        size_t forced = is_crowded ? at + (end - at + 1) / 2 : at;
        int64_t promised = promised_for(state, id);
        while (at < end && (at < forced || held[at].arrival <= ripe || held[at].start < promised))
            place(state, &held[at++]);

        // A long zone stays open for what has yet to be reported inside it.
        int64_t done = GREATER(ripe, promised);
        if (at < end) done = LESSER(done, held[at].start);
        end_all_until(&track_of(state, id)->group, done);
        while (at < end) held[kept++] = held[at++];
    }
    state->held.count = kept;
}

void late_zones_add(late_zones *state, late_zone zone) {
    JD_ASSERT(zone.start <= zone.end);
    if (zone.track) ARRAY_PUSH(state->held, zone);
    if (state->held.count >= LATE_HELD_LIMIT) release(state, -1, true);
}

void late_zones_promise(late_zones *state, uint32_t track, int64_t time) {
    if (!track) return;
    late_track *promising = track_of(state, track);
    promising->promised = GREATER(promising->promised, time);
    state->has_promise = true;
}

void late_zones_settle(late_zones *state, int64_t now) {
    // A release sorts all that is held, so it is prompt only while that is cheap.
    enum { PROMPT_NS = 20000000, FEW_ZONES = LATE_HELD_LIMIT / 8 };
    bool is_prompt = state->has_promise && state->held.count < FEW_ZONES;
    if (now - state->last_release < (is_prompt ? PROMPT_NS : LATE_HOLD_NS / 8)) return;
    state->last_release = now;
    state->has_promise = false;
    release(state, now - LATE_HOLD_NS, false);
}

void late_zones_finish(late_zones *state) {
    release(state, INT64_MAX, false);
    for (size_t i = 0; i < state->tracks.count; i++) {
        end_all_until(&state->tracks.items[i].group, INT64_MAX);
        lane_group_free(&state->tracks.items[i].group);
    }
    ARRAY_FREE(state->tracks);
    ARRAY_FREE(state->held);
    jd_map_free(&state->places);
}
