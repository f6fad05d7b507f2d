#include "features/fences/views.h"

#include "analysis/tracks.h"

// ---- Marks

static int64_t gravity(const fence_wait *wait) {
    return wait->signal.track ? stall_of(wait) : INT64_MAX;
}

// Buckets are aligned, so that marks stay as they are while the view pans.
static void add_marks(query *asking, fence_action action, time_range window, int shift,
                      fence_marks *out) {
    int64_t from = window.from >> shift << shift;
    jd_map latest = {0}; // from a track to 1 + the index of its last mark
    event_cursor cursor;
    event_cursor_start(&cursor, asking,
                       action == FENCE_WAIT ? &fence_wait_events : &fence_signal_events,
                       (time_range){from, window.to}, WALK_FORWARD);
    for (const fence_event *event; (event = event_cursor_next(&cursor));) {
        int64_t time = event->time;
        fence_wait next =
            action == FENCE_WAIT ? *(const fence_wait *)event : (fence_wait){*event, .end = time};
        uint64_t known = jd_map_get(&latest, event->track);
        if (!known || GREATER(out->items[known - 1].covers.from, from - 1) >> shift !=
                          GREATER(time, from - 1) >> shift) {
            ARRAY_PUSH(*out, (fence_mark){action, 0, {time, time}, 0, next});
            jd_map_put(&latest, event->track, known = out->count);
        }
        fence_mark *mark = &out->items[known - 1];
        mark->count++;
        // Waits for several fences at once stall side by side.
        mark->stalled += GREATER(next.end - GREATER(mark->covers.to, time), 0);
        mark->covers.to = GREATER(mark->covers.to, next.end);
        if (gravity(&next) > gravity(&mark->shown)) mark->shown = next;
    }
    event_cursor_end(&cursor);
    jd_map_free(&latest);
}

void list_fence_marks(query *asking, time_range window, fence_marks *out) {
    int shift = 0;
    while ((window.to - window.from) >> shift > MARK_BUCKETS) shift++;
    add_marks(asking, FENCE_WAIT, window, shift, out);
    add_marks(asking, FENCE_SIGNAL, window, shift, out);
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

// The time of the last wait that a track's signals in a range released, or 0.
static int64_t last_wait_for(query *asking, uint32_t track, time_range range) {
    int64_t last = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &fence_signal_events, range, WALK_FORWARD);
    for (const fence_signal *signal; (signal = event_cursor_next(&cursor));)
        if (signal->event.track == track) last = GREATER(last, signal->last_wait);
    event_cursor_end(&cursor);
    return last;
}

uint64_t list_fence_arrows(query *asking, const trace_zone *zone, fence_arrows *out) {
    const catalog *all = trace_catalog(asking->file);
    uint32_t actor = catalog_lane_owner(all, zone->track);
    const catalog_track *owner = catalog_get_track(all, actor);
    if (owner->kind == TRACK_GPU_WORK) actor = owner->parent;

    track_list neighbours = {0};
    if (owner->kind == TRACK_GPU) list_tracks_under(all, actor, TRACK_GPU, &neighbours);
    list_tracks_under(all, actor, TRACK_GPU_WORK, &neighbours);
    time_range reach = neighbours.count && !zone->depth ? reach_among(asking, &neighbours, zone)
                                                        : (time_range){zone->start, zone->end};
    ARRAY_FREE(neighbours);

    int64_t last = last_wait_for(asking, actor, (time_range){zone->start + 1, reach.to + 1});
    uint64_t count = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &fence_wait_events,
                       (time_range){reach.from, GREATER(zone->end, last + 1)}, WALK_FORWARD);
    for (const fence_wait *next; (next = event_cursor_next(&cursor));) {
        const fence_event *wait = &next->event, *signal = &next->signal;
        if (!signal->track) continue;
        bool made = wait->track == actor && wait->time >= reach.from && wait->time < zone->end,
             released =
                 signal->track == actor && signal->time > zone->start && signal->time <= reach.to;
        if (!(made || released) || count++ >= ARROW_LIMIT) continue;
        fence_arrow arrow = {.wait = *next};
        find_fence_anchor(asking, signal, FENCE_SIGNAL, &arrow.from);
        find_fence_anchor(asking, wait, FENCE_WAIT, &arrow.to);
        ARRAY_PUSH(*out, arrow);
    }
    event_cursor_end(&cursor);
    return count;
}
