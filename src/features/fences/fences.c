#include "features/fences/fences.h"

#include <string.h>

#include "analysis/tracks.h"
#include "event/word.h"
#include "store/events/cursor.h"

// ---- Resolving

static int by_value(const void *left, const void *right) {
    const fence_event *a = left, *b = right;
    if (a->value != b->value) return ORDER(a->value, b->value);
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(a->fence, b->fence);
}

// A radix sort, since qsort would take most of the time of resolving. Events of one instant are
// ordered too, so that no answer depends on the order in which they were reported.
static void sort_by_time(fence_events *events) {
    enum { BITS = 11, DIGITS = 1 << BITS };
    size_t count = events->count;
    if (!count) return;
    int64_t latest = 0;
    for (size_t i = 0; i < count; i++) latest = GREATER(latest, events->items[i].time);
    fence_event *from = events->items, *to = jd_alloc_uncleared(count * sizeof *to);
    for (int shift = 0; shift < 64 && latest >> shift; shift += BITS) {
        size_t places[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++) places[(from[i].time >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++) places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++) to[places[(from[i].time >> shift) % DIGITS]++] = from[i];
        fence_event *sorted = to;
        to = from;
        from = sorted;
    }
    free(to);
    *events = (fence_events){from, count, count};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && from[end].time == from[first].time) end++;
        jd_sort(from + first, end - first, sizeof *from, by_value);
    }
}

// A moment before which the signals of a process are missing from the trace.
typedef struct {
    uint32_t process;
    int64_t time;
} resumption;

typedef ARRAY(resumption) resumptions;

static void read_switches(trace *file, resumptions *resumed) {
    const catalog *all = trace_catalog(file);
    query asking = query_start(file, NULL);
    event_cursor cursor;
    event_cursor_start(&cursor, &asking, &system_events, ALL_TIME, WALK_FORWARD);
    for (const trace_system_event *next; (next = event_cursor_next(&cursor));)
        if (next->event == SYSTEM_SWITCHED_ON &&
            strcmp(catalog_string(all, next->name), "gpu") == 0)
            ARRAY_PUSH(*resumed,
                       (resumption){catalog_get_track(all, next->thread)->process, next->time});
    event_cursor_end(&cursor);
    query_end(&asking);
}

static int by_process_and_time(const void *left, const void *right) {
    const resumption *a = left, *b = right;
    return a->process != b->process ? ORDER(a->process, b->process) : ORDER(a->time, b->time);
}

// -1 if the process has had all its signals recorded up to that time.
static int64_t last_resumption(const resumptions *resumed, uint32_t process, int64_t time) {
    size_t at;
    resumption wanted = {process, time};
    BISECT(at, resumed->count, by_process_and_time(&resumed->items[at], &wanted) <= 0);
    return at && resumed->items[at - 1].process == process ? resumed->items[at - 1].time : -1;
}

// Returns how many fences there are. The waits and signals are left in the order of the file.
static uint32_t read_events(trace *file, fence_index *fences, resumptions *resumed) {
    const catalog *all = trace_catalog(file);
    jd_map numbers = {0}; // from a process and its id for a fence to 1 + ours
    jd_map have_past = {0};
    query asking = query_start(file, NULL);
    event_cursor cursor;
    event_cursor_start(&cursor, &asking, &fence_actions, ALL_TIME, WALK_FORWARD);
    for (const fence_record *next; (next = event_cursor_next(&cursor));) {
        uint32_t process = catalog_get_track(all, next->track)->process;
        if (next->action == FENCE_WAIT_WITH_PAST && !jd_map_get(&have_past, process)) {
            jd_map_put(&have_past, process, 1);
            ARRAY_PUSH(*resumed, (resumption){process, 0});
        }
        uint64_t key = jd_pair(process, next->fence);
        uint64_t number = jd_map_get(&numbers, key);
        if (!number) jd_map_put(&numbers, key, number = numbers.count + 1);
        fence_events *into = next->action == FENCE_SIGNAL ? &fences->signals : &fences->waits;
        ARRAY_PUSH(*into, (fence_event){next->time, next->value, next->track, next->name,
                                        (uint32_t)number - 1, 0});
    }
    event_cursor_end(&cursor);
    query_end(&asking);
    uint32_t count = (uint32_t)numbers.count;
    jd_map_free(&numbers);
    jd_map_free(&have_past);
    return count;
}

// A signal that raised its fence above all before it. No other can be the first to reach a value.
typedef struct {
    uint64_t value;
    uint32_t signal;
} fence_step;

typedef struct {
    fence_step *steps; // rising in both time and value
    size_t count;
} staircase;

// Gives a wait's `release`. `resumed` is as last_resumption() gives it.
static uint32_t find_release(const staircase *fence, const fence_event *signals,
                             const fence_event *wait, int64_t resumed) {
    size_t at;
    BISECT(at, fence->count, fence->steps[at].value < wait->value);
    if (at == fence->count) return 0;
    const fence_event *signal = &signals[fence->steps[at].signal];
    // A signal that goes past the value says nothing of when that was reached, unless the fence was
    // seen to be short of it after the last signals that are missing.
    bool was_seen_short =
        resumed < 0 || (at && signals[fence->steps[at - 1].signal].time >= resumed);
    if (signal->time > wait->time && signal->value > wait->value && !was_seen_short) return 0;
    return fence->steps[at].signal + 1;
}

static void resolve_waits(const catalog *all, fence_index *fences, uint32_t fence_count,
                          const resumptions *resumed) {
    const fence_event *signals = fences->signals.items;
    staircase *stairs = jd_alloc(fence_count + 1, sizeof *stairs);
    fence_step *steps = jd_alloc(fences->signals.count + 1, sizeof *steps), *room = steps;
    for (size_t i = 0; i < fences->signals.count; i++) stairs[signals[i].fence].count++;
    for (uint32_t i = 0; i < fence_count; i++) {
        size_t needed = stairs[i].count;
        stairs[i] = (staircase){room, 0};
        room += needed;
    }
    for (size_t i = 0; i < fences->signals.count; i++) {
        staircase *fence = &stairs[signals[i].fence];
        if (!fence->count || signals[i].value > fence->steps[fence->count - 1].value)
            fence->steps[fence->count++] = (fence_step){signals[i].value, (uint32_t)i};
    }
    for (size_t i = 0; i < fences->waits.count; i++) {
        fence_event *wait = &fences->waits.items[i];
        uint32_t process = catalog_get_track(all, wait->track)->process;
        wait->release = find_release(&stairs[wait->fence], signals, wait,
                                     last_resumption(resumed, process, wait->time));
        fences->longest_stall = GREATER(fences->longest_stall, stall_of(fences, wait));
    }
    free(steps);
    free(stairs);
}

static void *make_index(trace *file) {
    fence_index *fences = jd_alloc(1, sizeof *fences);
    resumptions resumed = {0};
    uint32_t fence_count = read_events(file, fences, &resumed);
    if (fence_count) read_switches(file, &resumed);
    ARRAY_SORT(resumed, by_process_and_time);
    sort_by_time(&fences->signals);
    sort_by_time(&fences->waits);
    resolve_waits(trace_catalog(file), fences, fence_count, &resumed);
    ARRAY_FREE(resumed);
    return fences;
}

static void free_index(void *index) {
    fence_index *fences = index;
    ARRAY_FREE(fences->signals);
    ARRAY_FREE(fences->waits);
    free(fences);
}

const fence_index *trace_fences(trace *file) {
    static const trace_memo index = {make_index, free_index};
    return trace_remember(file, &index);
}

// ---- Searching

size_t first_fence_event(const fence_events *events, int64_t time) {
    size_t at;
    BISECT(at, events->count, events->items[at].time < time);
    return at;
}

const fence_event *find_worst_stall(const fence_index *fences, uint32_t track, time_range range) {
    const fence_event *worst = NULL;
    int64_t most = 0, from = GREATER(range.from, 0);
    for (size_t i = first_fence_event(&fences->waits, from - fences->longest_stall);
         i < fences->waits.count && fences->waits.items[i].time < range.to; i++) {
        const fence_event *wait = &fences->waits.items[i];
        if (wait->track != track) continue;
        int64_t inside =
            LESSER(wait->time + stall_of(fences, wait), range.to) - GREATER(wait->time, from);
        if (inside > most) most = inside, worst = wait;
    }
    return worst;
}

// ---- The zones around a fence

typedef bool zone_preference(const trace_zone *candidate, const trace_zone *best);

static bool is_deeper(const trace_zone *candidate, const trace_zone *best) {
    return candidate->depth > best->depth;
}

static bool is_longer(const trace_zone *candidate, const trace_zone *best) {
    int64_t excess = (candidate->end - candidate->start) - (best->end - best->start);
    return excess > 0 || (excess == 0 && candidate->depth < best->depth);
}

static trace_zone best_zone(query *asking, uint32_t owner, time_range range,
                            zone_preference *is_better) {
    const catalog *all = trace_catalog(asking->file);
    track_list tracks = {0};
    list_tracks_under(all, owner, (track_kind)catalog_get_track(all, owner)->kind, &tracks);
    trace_zone best = {0};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, &tracks, zones_overlapping(range), WALK_FORWARD);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));)
        if (!best.track || is_better(zone, &best)) best = *zone;
    zone_cursor_end(&cursor);
    ARRAY_FREE(tracks);
    return best;
}

static trace_zone last_outermost(query *asking, uint32_t queue, track_kind kind, int64_t before) {
    track_list lanes = {0};
    list_tracks_under(trace_catalog(asking->file), queue, kind, &lanes);
    zone_filter filter = ANY_ZONE;
    filter.starts.to = before;
    trace_zone last = {0};
    for (size_t i = 0; i < lanes.count; i++) {
        zone_cursor cursor;
        zone_cursor_start(&cursor, asking, ONE_TRACK(lanes.items[i]), filter, WALK_BACKWARD);
        const trace_zone *zone = zone_cursor_next(&cursor);
        if (zone && (!last.track || zone->start > last.start)) last = *zone;
        zone_cursor_end(&cursor);
    }
    ARRAY_FREE(lanes);
    return last;
}

bool find_fence_anchor(query *asking, const fence_event *event, fence_action action,
                       trace_zone *found) {
    int64_t from = event->time - (action == FENCE_SIGNAL);
    *found = best_zone(asking, event->track, (time_range){from, from + 1}, is_deeper);
    return found->track != 0;
}

signal_cause find_signal_cause(query *asking, const fence_event *signal) {
    signal_cause cause = {0};
    if (catalog_get_track(trace_catalog(asking->file), signal->track)->kind != TRACK_GPU) {
        find_fence_anchor(asking, signal, FENCE_SIGNAL, &cause.zone);
        return cause;
    }
    cause.work = last_outermost(asking, signal->track, TRACK_GPU_WORK, signal->time);
    time_range during = {cause.work.start, LESSER(cause.work.end, signal->time)};
    cause.zone = cause.work.track ? best_zone(asking, signal->track, during, is_longer)
                                  : last_outermost(asking, signal->track, TRACK_GPU, signal->time);
    return cause;
}
