#include "analysis/frames.h"

#include <string.h>

uint64_t frame_count(const trace *file, uint32_t set) {
    const extent *holds = trace_extent(file, set);
    return holds ? holds->count : 0;
}

uint32_t find_frame_set(const trace *file, const char *name) {
    const catalog *all = trace_catalog(file);
    uint32_t first = 0, best = 0;
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->kind != TRACK_FRAMES) continue;
        if (!first) first = id;
        if (strcmp(catalog_string(all, track->name), name ? name : "default") == 0 &&
            (!best || frame_count(file, id) > frame_count(file, best)))
            best = id;
    }
    return best || name ? best : first;
}

uint32_t own_frame_set(const trace *file, uint32_t set, uint32_t track) {
    const catalog *all = trace_catalog(file);
    uint32_t process = catalog_get_track(all, track)->process;
    const catalog_track *given = catalog_get_track(all, set);
    for (uint32_t id = 1; set && given->process != process && id < catalog_end(all, TABLE_TRACKS);
         id++) {
        const catalog_track *other = catalog_get_track(all, id);
        if (other->kind == TRACK_FRAMES && other->process == process && other->name == given->name)
            return id;
    }
    return set;
}

uint32_t find_marking_thread(const catalog *all, uint32_t set) {
    const catalog_track *frames = catalog_get_track(all, set);
    for (uint32_t id = 1; frames->tid && id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->kind == TRACK_THREAD && track->process == frames->process &&
            track->tid == frames->tid)
            return id;
    }
    return 0;
}

bool find_frame(query *asking, uint32_t set, uint64_t number, trace_zone *frame) {
    zone_filter filter = ANY_ZONE;
    filter.numbers.from = (int64_t)LESSER(number, (uint64_t)TIME_LIMIT);
    filter.numbers.to = filter.numbers.from + 1;
    return find_zone(asking, ONE_TRACK(set), filter, frame);
}

bool find_worst_frame(query *asking, uint32_t set, time_range range, trace_zone *frame) {
    return find_extreme_zone(asking, ONE_TRACK(set), NULL, range, LONGEST, frame);
}

static int64_t length_of(const trace_zone *frame) { return frame->end - frame->start; }

static int by_value(const void *a, const void *b) {
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static int longest_first(const void *left, const void *right) {
    const trace_zone *a = left, *b = right;
    return length_of(a) != length_of(b) ? ORDER(length_of(b), length_of(a))
                                        : ORDER(a->number, b->number);
}

static void keep_longest(zone_array *frames, size_t count) {
    ARRAY_SORT(*frames, longest_first);
    frames->count = LESSER(frames->count, count);
}

void sort_durations(int64_t *durations, size_t count) {
    jd_sort(durations, count, sizeof *durations, by_value);
}

int64_t percentile_of(const int64_t *sorted, size_t count, uint32_t millionths) {
    return sorted[((uint64_t)count * millionths - 1) / 1000000];
}

frame_summary summarise_frames(query *asking, uint32_t set, time_range range, int64_t budget,
                               size_t worst) {
    frame_summary summary = {0};
    ARRAY(int64_t) lengths = {0};
    double total = 0;
    int64_t to_beat = -1;

    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(set), zones_overlapping(range), WALK_FORWARD);
    for (const trace_zone *frame; (frame = zone_cursor_next(&cursor));) {
        ARRAY_PUSH(lengths, length_of(frame));
        total += (double)length_of(frame);
        summary.over_budget += length_of(frame) > budget;
        if (!worst || length_of(frame) <= to_beat) continue;
        ARRAY_PUSH(summary.worst, *frame);
        if (summary.worst.count / 2 < worst) continue;
        keep_longest(&summary.worst, worst);
        to_beat = length_of(&ARRAY_LAST(summary.worst));
    }
    zone_cursor_end(&cursor);
    keep_longest(&summary.worst, worst);

    size_t count = summary.count = lengths.count;
    if (!count) return summary;
    sort_durations(lengths.items, count);
    summary.mean = total / (double)count;
    summary.p50 = percentile_of(lengths.items, count, 50 * PERCENT);
    summary.p95 = percentile_of(lengths.items, count, 95 * PERCENT);
    summary.p99 = percentile_of(lengths.items, count, 99 * PERCENT);
    summary.max = ARRAY_LAST(lengths);
    ARRAY_FREE(lengths);
    return summary;
}
