#include "features/fences/views.h"

#include "analysis/tracks.h"

// ---- Marks

static int64_t gravity(const fence_index *fences, const fence_event *wait) {
    return wait->release ? stall_of(fences, wait) : INT64_MAX;
}

// Buckets are aligned, so that marks stay as they are while the view pans.
static void add_marks(const fence_index *fences, fence_action action, time_range window, int shift,
                      fence_marks *out) {
    const fence_events *events = action == FENCE_WAIT ? &fences->waits : &fences->signals;
    int64_t from = window.from >> shift << shift;
    jd_map latest = {0}; // from a track to 1 + the index of its last mark
    for (size_t i = first_fence_event(events, from - fences->longest_stall);
         i < events->count && events->items[i].time < window.to; i++) {
        const fence_event *event = &events->items[i];
        int64_t stall = stall_of(fences, event), time = event->time;
        if (time + stall < from) continue;
        uint64_t known = jd_map_get(&latest, event->track);
        if (!known || GREATER(out->items[known - 1].covers.from, from - 1) >> shift !=
                          GREATER(time, from - 1) >> shift) {
            ARRAY_PUSH(*out, (fence_mark){action, 0, {time, time}, 0, event});
            jd_map_put(&latest, event->track, known = out->count);
        }
        fence_mark *mark = &out->items[known - 1];
        mark->count++;
        // Waits for several fences at once stall side by side.
        mark->stalled += GREATER(time + stall - GREATER(mark->covers.to, time), 0);
        mark->covers.to = GREATER(mark->covers.to, time + stall);
        if (action == FENCE_WAIT && gravity(fences, event) > gravity(fences, mark->event))
            mark->event = event;
    }
    jd_map_free(&latest);
}

void list_fence_marks(const fence_index *fences, time_range window, fence_marks *out) {
    int shift = 0;
    while ((window.to - window.from) >> shift > MARK_BUCKETS) shift++;
    add_marks(fences, FENCE_WAIT, window, shift, out);
    add_marks(fences, FENCE_SIGNAL, window, shift, out);
}

// ---- Arrows

// From the last end of a zone before this one to the first start of one after it.
static time_range reach_among(query *asking, const track_list *tracks, const trace_zone *zone) {
    time_range reach = {0, TIME_LIMIT};
    zone_filter before = ANY_ZONE;
    before.starts.to = zone->start;
    for (size_t i = 0; i < tracks->count; i++) {
        zone_cursor cursor;
        zone_cursor_start(&cursor, asking, ONE_TRACK(tracks->items[i]), before, WALK_BACKWARD);
        const trace_zone *last;
        while ((last = zone_cursor_next(&cursor)) && last->end > zone->start) continue;
        if (last) reach.from = GREATER(reach.from, last->end);
        zone_cursor_end(&cursor);
    }
    trace_zone next, end = {.start = GREATER(zone->end, zone->start + 1)};
    if (find_neighbour_zone(asking, tracks, NULL, &end, WALK_FORWARD, &next)) reach.to = next.start;
    return reach;
}

uint64_t list_fence_arrows(query *asking, const trace_zone *zone, fence_arrows *out) {
    const catalog *all = trace_catalog(asking->file);
    const fence_index *fences = trace_fences(asking->file);
    uint32_t actor = catalog_lane_owner(all, zone->track);
    const catalog_track *owner = catalog_get_track(all, actor);
    if (owner->kind == TRACK_GPU_WORK) actor = owner->parent;

    track_list neighbours = {0};
    if (owner->kind == TRACK_GPU) list_tracks_under(all, actor, TRACK_GPU, &neighbours);
    list_tracks_under(all, actor, TRACK_GPU_WORK, &neighbours);
    time_range reach = neighbours.count && !zone->depth ? reach_among(asking, &neighbours, zone)
                                                        : (time_range){zone->start, zone->end};
    ARRAY_FREE(neighbours);

    uint64_t count = 0;
    for (size_t i = 0; i < fences->waits.count; i++) {
        const fence_event *wait = &fences->waits.items[i], *signal = releasing_signal(fences, wait);
        if (!signal) continue;
        bool made = wait->track == actor && wait->time >= reach.from && wait->time < zone->end,
             released =
                 signal->track == actor && signal->time > zone->start && signal->time <= reach.to;
        if (!(made || released) || count++ >= ARROW_LIMIT) continue;
        fence_arrow arrow = {.signal = signal, .wait = wait};
        find_fence_anchor(asking, signal, FENCE_SIGNAL, &arrow.from);
        find_fence_anchor(asking, wait, FENCE_WAIT, &arrow.to);
        ARRAY_PUSH(*out, arrow);
    }
    return count;
}
