// A pool's counter has the highest level of each of its intervals. That settles all but the two
// intervals that the ends of a range may divide, which are gone through event by event.
#include "features/memory/peaks.h"

size_t place_of_pool(const track_list *pools, uint32_t pool) {
    size_t at;
    BISECT(at, pools->count, pools->items[at] < pool);
    return at < pools->count && pools->items[at] == pool ? at : pools->count;
}

static void offer(memory_peak *peak, int64_t time, int64_t bytes) {
    if (bytes > peak->bytes || (bytes == peak->bytes && time < peak->time))
        *peak = (memory_peak){time, bytes};
}

typedef struct {
    int64_t time;
    uint64_t bytes; // that it adds, modulo 2^64
    size_t place;
} level_change;

static int by_place_and_time(const void *left, const void *right) {
    const level_change *a = left, *b = right;
    return a->place != b->place ? ORDER(a->place, b->place) : ORDER(a->time, b->time);
}

static void sweep(query *asking, const track_list *pools, time_range range, memory_peak *peaks) {
    if (range.from >= range.to) return;
    uint64_t *levels = jd_alloc(pools->count + 1, sizeof *levels);
    ARRAY(level_change) changes = {0};
    allocation_cursor cursor;
    allocation_cursor_start(&cursor, asking, range);
    for (const allocation *row; (row = allocation_cursor_next(&cursor));) {
        size_t place = place_of_pool(pools, row->pool);
        if (place == pools->count || (row->end == range.from && !row->is_unfreed)) continue;
        if (row->start <= range.from) levels[place] += row->size;
        else ARRAY_PUSH(changes, (level_change){row->start, row->size, place});
        if (!row->is_unfreed && row->end < range.to)
            ARRAY_PUSH(changes, (level_change){row->end, 0 - row->size, place});
    }
    allocation_cursor_end(&cursor);
    for (size_t place = 0; place < pools->count; place++)
        offer(&peaks[place], range.from, (int64_t)levels[place]);
    ARRAY_SORT(changes, by_place_and_time);
    for (size_t i = 0; i < changes.count; i++) {
        const level_change *change = &changes.items[i];
        levels[change->place] += change->bytes;
        if (i + 1 == changes.count || by_place_and_time(change, change + 1) != 0)
            offer(&peaks[change->place], change->time, (int64_t)levels[change->place]);
    }
    ARRAY_FREE(changes);
    free(levels);
}

static void search_counter(query *asking, uint32_t pool, time_range range, memory_peak *peak) {
    track_walk walk;
    walk_start(&walk, asking, pool, range, WALK_FORWARD);
    while (walk_read_block(&walk, &asking->content))
        for (size_t i = 0; i < asking->content.samples.count; i++) {
            trace_sample level = asking->content.samples.items[i];
            if (level.time >= range.from && level.time < range.to && level.value >= 0 &&
                level.value < 0x1p62)
                offer(peak, level.time, (int64_t)level.value);
        }
    walk_end(&walk);
}

void find_peaks(query *asking, const track_list *pools, time_range range, memory_peak *peaks) {
    range.from = GREATER(range.from, 0);
    range.to = LESSER(range.to, trace_get_facts(asking->file).duration + 1);
    time_range inner = {LESSER(range.from + LEVEL_INTERVAL, range.to), range.to - LEVEL_INTERVAL};
    inner.to = GREATER(inner.to, inner.from);
    for (size_t i = 0; i < pools->count; i++) {
        peaks[i] = (memory_peak){range.from, 0};
        if (inner.from < inner.to) search_counter(asking, pools->items[i], inner, &peaks[i]);
    }
    sweep(asking, pools, (time_range){range.from, inner.from}, peaks);
    sweep(asking, pools, (time_range){inner.to, range.to}, peaks);
}
