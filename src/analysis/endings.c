#include "analysis/endings.h"

#include <string.h>

#include "store/events/cursor.h"
#include "store/events/fiber_runs.h"

// Unfinished zones are cut innermost first, so the last ones of a track are its stack.
static void add_open_zones(query *asking, uint32_t thread, thread_endings *found) {
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(thread), ANY_ZONE, WALK_BACKWARD);
    const trace_zone *zone;
    for (uint32_t depth = 0; (zone = zone_cursor_next(&cursor)); depth++) {
        if (!zone->unfinished || zone->depth != depth ||
            (depth && zone->end != ARRAY_LAST(found->zones).zone.end))
            break;
        ARRAY_PUSH(found->zones, (open_at_end){*zone, zone->end - zone->start});
    }
    zone_cursor_end(&cursor);
}

// A thread that ended in a fiber has that as its innermost zone.
static void add_zones_of_fiber(query *asking, uint32_t thread, thread_endings *found) {
    const trace_zone last = ARRAY_LAST(found->zones).zone;
    if (last.track != thread || !is_site_of_switches(trace_catalog(asking->file), last.site))
        return;
    uint32_t fiber = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &fiber_runs, (time_range){last.start, last.start + 1},
                       WALK_FORWARD);
    for (const fiber_run *turn; (turn = event_cursor_next(&cursor));)
        if (turn->thread == thread && turn->start == last.start) fiber = turn->fiber;
    event_cursor_end(&cursor);
    if (catalog_track_kind(trace_catalog(asking->file), fiber) == TRACK_FIBER)
        add_open_zones(asking, fiber, found);
}

static void add_earlier_time(query *asking, thread_endings *found) {
    jd_map places = {0};
    for (size_t i = 0; i < found->zones.count; i++) {
        const trace_zone *zone = &found->zones.items[i].zone;
        if (!zone->start) jd_map_put(&places, jd_pair(zone->track, zone->depth), 1 + i);
    }
    const catalog *all = trace_catalog(asking->file);
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &argument_events, (time_range){0, 1}, WALK_FORWARD);
    for (const trace_argument *earlier; (earlier = event_cursor_next(&cursor));) {
        if (strcmp(catalog_string(all, earlier->key), EARLIER_ARGUMENT) != 0) continue;
        uint64_t place = jd_map_take(&places, jd_pair(earlier->track, earlier->depth));
        if (place)
            found->zones.items[place - 1].open_for +=
                (int64_t)((uint64_t)earlier->integer % TIME_LIMIT);
    }
    event_cursor_end(&cursor);
    jd_map_free(&places);
}

typedef struct {
    trace_message message;
    size_t from_end; // which settles the order of those with one time
} late_message;

static int by_thread(const void *left, const void *right) {
    const late_message *a = left, *b = right;
    return a->message.thread != b->message.thread ? ORDER(a->message.thread, b->message.thread)
                                                  : ORDER(b->from_end, a->from_end);
}

// The messages of one thread are in order.
static void add_last_messages(query *asking, thread_endings *found) {
    enum { SEARCH_LIMIT = 100000 };
    ARRAY(late_message) late = {0};
    jd_map counts = {0};
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &message_events, ALL_TIME, WALK_BACKWARD);
    const trace_message *next;
    for (size_t seen = 0; seen < SEARCH_LIMIT && (next = event_cursor_next(&cursor)); seen++) {
        uint64_t count = jd_map_get(&counts, next->thread);
        if (count == LAST_MESSAGES) continue;
        jd_map_put(&counts, next->thread, count + 1);
        ARRAY_PUSH(late, (late_message){*next, seen});
        ARRAY_LAST(late).message.text = jd_copy_text(next->text);
    }
    event_cursor_end(&cursor);
    ARRAY_SORT(late, by_thread);
    for (size_t i = 0; i < late.count; i++) ARRAY_PUSH(found->messages, late.items[i].message);
    ARRAY_FREE(late);
    jd_map_free(&counts);
}

thread_endings find_endings(query *asking, const track_list *threads) {
    thread_endings found = {0};
    for (size_t i = 0; i < threads->count; i++) {
        add_open_zones(asking, threads->items[i], &found);
        if (found.zones.count) add_zones_of_fiber(asking, threads->items[i], &found);
    }
    if (found.zones.count) add_earlier_time(asking, &found);
    add_last_messages(asking, &found);
    return found;
}

void endings_free(thread_endings *endings) {
    ARRAY_FREE(endings->zones);
    for (size_t i = 0; i < endings->messages.count; i++)
        free((char *)endings->messages.items[i].text);
    ARRAY_FREE(endings->messages);
}
