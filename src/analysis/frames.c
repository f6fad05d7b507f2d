#include "analysis/frames.h"

#include <string.h>

#include "base/top.h"
#include "base/units.h"
#include "store/process_end.h"

uint64_t frame_count(const trace *file, uint32_t set) {
    const extent *holds = trace_extent(file, set);
    return holds ? holds->count : 0;
}

bool is_process_called(const catalog *all, uint32_t id, const char *name) {
    const catalog_process *process = catalog_get_process(all, id);
    uint64_t pid;
    if (strcmp(catalog_string(all, process->name), name) == 0) return true;
    return jd_parse_count(name, UINT32_MAX, &pid) && pid == process->pid;
}

uint32_t find_frame_set(const trace *file, const char *name) {
    return find_frame_set_in(file, name, NULL);
}

uint32_t find_frame_set_in(const trace *file, const char *name, const char *process) {
    const catalog *all = trace_catalog(file);
    uint32_t first = 0, best = 0;
    for (uint32_t id = 0; (id = catalog_next_track(all, TRACK_FRAMES, id));) {
        const catalog_track *track = catalog_get_track(all, id);
        if (process && !is_process_called(all, track->process, process)) continue;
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
    if (!set || given->process == process) return set;
    for (uint32_t id = 0; (id = catalog_next_track(all, TRACK_FRAMES, id));) {
        const catalog_track *other = catalog_get_track(all, id);
        if (other->process == process && other->name == given->name) return id;
    }
    return set;
}

uint32_t find_marking_thread(const catalog *all, uint32_t set) {
    const catalog_track *frames = catalog_get_track(all, set);
    for (uint32_t id = 0; frames->tid && (id = catalog_next_track(all, TRACK_THREAD, id));) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->process == frames->process && track->tid == frames->tid) return id;
    }
    return 0;
}

static bool find_whole_frame(query *asking, uint32_t set, uint64_t number, trace_zone *frame) {
    zone_filter filter = ANY_ZONE;
    filter.numbers.from = (int64_t)LESSER(number, (uint64_t)TIME_LIMIT);
    filter.numbers.to = filter.numbers.from + 1;
    return find_zone(asking, ONE_TRACK(set), filter, frame);
}

// The last moment of which a process's tracks tell.
static int64_t last_sign_of_life(const trace *file, uint32_t process) {
    const catalog *all = trace_catalog(file);
    int64_t last = 0;
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const extent *holds = trace_extent(file, id);
        if (holds && catalog_get_track(all, id)->process == process)
            last = GREATER(last, holds->last);
    }
    return last;
}

// Whether the thread that marked a set went on with another, as from a loading screen to the game.
// A set that is merely marked less often is never two of its own frames behind.
static bool is_left_behind(query *asking, uint32_t set, const trace_zone *last) {
    const catalog *all = trace_catalog(asking->file);
    const catalog_track *own = catalog_get_track(all, set);
    for (uint32_t id = 0; (id = catalog_next_track(all, TRACK_FRAMES, id));) {
        const catalog_track *other = catalog_get_track(all, id);
        const extent *holds = trace_extent(asking->file, id);
        if (other->process != own->process || other->tid != own->tid || !holds || holds->count < 2)
            continue;
        if (holds->last - last->end > 2 * (last->end - last->start)) return true;
    }
    return false;
}

// Whether a thread began a zone after a time, and never came out of it for as long as a hang takes.
static bool is_stuck_after(query *asking, uint32_t thread, int64_t time) {
    if (!thread) return false;
    zone_filter filter = ANY_ZONE;
    filter.starts.from = time;
    filter.durations.from = SURE_HANG_NS;
    const track_list tracks = {&thread, 1, 1};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, &tracks, filter, WALK_BACKWARD);
    const trace_zone *last = zone_cursor_next(&cursor);
    bool is_stuck = last && last->unfinished;
    zone_cursor_end(&cursor);
    return is_stuck;
}

bool find_unfinished_frame(query *asking, uint32_t set, trace_zone *frame) {
    const catalog *all = trace_catalog(asking->file);
    uint32_t process = catalog_get_track(all, set)->process;
    process_end end = catalog_process_end(catalog_get_process(all, process));
    uint64_t count = frame_count(asking->file, set);
    trace_zone last;
    if (!process_died(end) && end.kind != END_EXIT) return false;
    if (!count || !find_whole_frame(asking, set, count - 1, &last)) return false;
    thread_facts idling = catalog_thread_facts(catalog_get_track(all, set));
    if (idling.exit >= 0) return false;
    int64_t start = GREATER(idling.start, last.end);
    uint32_t thread = find_marking_thread(all, set);
    if (end.kind == END_EXIT && !is_stuck_after(asking, thread, start)) return false;
    if (is_left_behind(asking, set, &last)) return false;

    int64_t death = end.time >= 0 ? end.time : last_sign_of_life(asking->file, process);
    int64_t exit = catalog_thread_facts(catalog_get_track(all, thread)).exit;
    if (exit >= 0) death = LESSER(death, exit);
    if (death <= start) return false;
    *frame = (trace_zone){.start = start,
                          .end = death,
                          .self = death - start,
                          .number = count,
                          .track = set,
                          .site = last.site,
                          .unfinished = true};
    return true;
}

bool find_frame(query *asking, uint32_t set, uint64_t number, trace_zone *frame) {
    if (number == frame_count(asking->file, set)) return find_unfinished_frame(asking, set, frame);
    return find_whole_frame(asking, set, number, frame);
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

    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(set), zones_overlapping(range), WALK_FORWARD);
    for (const trace_zone *frame; (frame = zone_cursor_next(&cursor));) {
        ARRAY_PUSH(lengths, length_of(frame));
        total += (double)length_of(frame);
        if (length_of(frame) > budget) summary.over_budget++;
        TOP_OFFER(summary.worst, worst, longest_first, *frame);
    }
    zone_cursor_end(&cursor);
    ARRAY_SORT(summary.worst, longest_first);

    trace_zone unfinished;
    if (find_unfinished_frame(asking, set, &unfinished) &&
        jd_overlaps(range, unfinished.start, unfinished.end))
        summary.unfinished = length_of(&unfinished);
    if (is_stall(summary.unfinished)) summary.max = summary.unfinished;

    size_t count = summary.count = lengths.count;
    if (!count) return summary;
    sort_durations(lengths.items, count);
    summary.mean = total / (double)count;
    summary.p50 = percentile_of(lengths.items, count, 50 * PERCENT);
    summary.p95 = percentile_of(lengths.items, count, 95 * PERCENT);
    summary.p99 = percentile_of(lengths.items, count, 99 * PERCENT);
    summary.max = GREATER(summary.max, ARRAY_LAST(lengths));
    ARRAY_FREE(lengths);
    return summary;
}
