#include "store/index/runs.h"

#include <math.h>

#include "base/assert.h"

enum { MAX_SHIFT = 62 };

void runs_reset(run_list *list, track_kind kind, int shift) {
    list->of_zones = track_kinds[kind].form == FORM_ZONES;
    list->of_integers = track_kinds[kind].of_integers;
    list->shift = shift;
    list->runs.count = list->latest.count = 0;
}

// ---- Merging

static inline uint32_t depth_of(const run_list *list, const run *item) {
    return list->of_zones ? item->depth : 0;
}

// Two neighbours merge at every shift that makes this 0.
static inline uint64_t distance(const run *a, const run *b, bool of_zones) {
    return (uint64_t)((a->start ^ b->start) | (of_zones ? a->longest | b->longest : 0));
}

static inline void merge_zones(run *into, const run *next) {
    into->end = next->end;
    into->count += next->count;
    into->busy = (int64_t)((uint64_t)into->busy + (uint64_t)next->busy);
    into->unfinished |= next->unfinished;
    if (next->longest > into->longest) {
        into->longest = next->longest;
        into->site = next->site;
    }
}

// A thread that is preempted in mid-event can deliver a sample late, so order is not assumed.
static void merge_samples(run *into, const run *next, bool of_integers) {
    if (next->end >= into->end) into->last_integer = next->last_integer;
    into->start = LESSER(into->start, next->start);
    into->end = GREATER(into->end, next->end);
    into->count += next->count;
    if (of_integers) {
        into->min_integer = LESSER(into->min_integer, next->min_integer);
        into->max_integer = GREATER(into->max_integer, next->max_integer);
    } else {
        into->min = fmin(into->min, next->min);
        into->max = fmax(into->max, next->max);
    }
}

// There must be room for one more run.
ALWAYS_INLINE static inline void add(run_list *list, const run *next, bool of_zones) {
    uint32_t depth = of_zones ? next->depth : 0;
    if (UNLIKELY(depth >= list->latest.count)) ARRAY_COVER(list->latest, depth);
    uint32_t latest = list->latest.items[depth];
    if (latest && distance(&list->runs.items[latest - 1], next, of_zones) >> list->shift == 0) {
        if (of_zones) merge_zones(&list->runs.items[latest - 1], next);
        else merge_samples(&list->runs.items[latest - 1], next, list->of_integers);
    } else {
        list->runs.items[list->runs.count++] = *next;
        list->latest.items[depth] = (uint32_t)list->runs.count;
    }
}

ALWAYS_INLINE static inline void add_within(run_list *list, const run *next, bool of_zones,
                                            time_range window) {
    bool reaches_in = of_zones && next->longest >> list->shift && next->end > window.from;
    if (next->start < window.to && (next->start >= window.from || reaches_in))
        add(list, next, of_zones);
}

// Values are moved as integers, here and in the encoding, which keeps every bit of either type.
static void add_sample(run_list *list, trace_sample sample, time_range window) {
    int64_t bits = sample.integer;
    add_within(list,
               &(run){sample.time, sample.time, 1, .min_integer = bits, .max_integer = bits,
                      .last_integer = bits},
               false, window);
}

// Takes into `zone`, a short leaf, the repeats of it that merge. Returns the last edge taken.
static inline const edge *merge_leaves(run *zone, const edge *next, const edge *end, int64_t bucket,
                                       int64_t before) {
    int64_t bucket_end = (zone->start | (bucket - 1)) + 1;
    before = LESSER(before, bucket_end);
    for (; jd_repeats_leaf(next, end) && next->time < before && next[1].time - next->time < bucket;
         next += 2) {
        int64_t length = next[1].time - next->time;
        zone->count++;
        zone->busy += length;
        zone->longest = GREATER(zone->longest, length);
    }
    zone->end = next[-1].time;
    return next - 1;
}

// The same as add_within() for each zone, but this loop runs over every zone that is recorded.
static void add_edges(run_list *list, const block *content, time_range window) {
    int64_t starts[DEPTH_LIMIT];
    size_t depth = 0;
    for (; depth < content->inherited.count; depth++)
        starts[depth] = content->inherited.items[depth].start;
    ARRAY_COVER(list->latest, depth);
    run *runs = list->runs.items;
    uint32_t count = (uint32_t)list->runs.count;
    const int64_t bucket = INT64_C(1) << list->shift;

    const edge *end = content->edges.items + content->edges.count;
    for (const edge *at = content->edges.items; at < end; at++) {
        int64_t start = at->time;
        bool is_leaf = at->kind == EDGE_BEGIN && jd_is_leaf(at, end);
        if (at->kind == EDGE_BEGIN) {
            if (is_leaf) {
                at++;
            } else {
                starts[depth++] = start;
                ARRAY_COVER(list->latest, depth);
                continue;
            }
        } else if (at->kind == EDGE_PAUSE) {
            continue;
        } else {
            start = starts[--depth]; // NOLINT: a block's edges are properly nested
        }

        int64_t length = at->time - start;
        if (start >= window.to ||
            (start < window.from && (length < bucket || at->time <= window.from)))
            continue;
        run zone = {start,
                    at->time,
                    1,
                    .busy = length,
                    .longest = length,
                    .site = at->site,
                    .depth = (uint16_t)depth,
                    .unfinished = at->kind == EDGE_CUT};
        if (is_leaf && length < bucket) at = merge_leaves(&zone, at + 1, end, bucket, window.to);
        uint32_t *latest = &list->latest.items[depth];
        if (*latest && distance(&runs[*latest - 1], &zone, true) < (uint64_t)bucket) {
            merge_zones(&runs[*latest - 1], &zone);
        } else {
            runs[count++] = zone;
            *latest = count;
        }
    }
    list->runs.count = count;
}

void runs_add_block(run_list *list, const block *content, time_range window) {
    if (content->events.count && content->events.schema->kind.is_dense) return;
    size_t zones = (content->edges.count + content->inherited.count) / 2;
    ARRAY_RESERVE(list->runs,
                  list->runs.count + zones + content->samples.count + content->events.count);
    if (content->edges.count) add_edges(list, content, window);
    for (size_t i = 0; i < content->samples.count; i++)
        add_sample(list, content->samples.items[i], window);
    const event_schema *schema = content->events.schema;
    for (size_t i = 0; i < content->events.count; i++) {
        const event_value *row = event_at(&content->events, i);
        int64_t tag = event_tag(schema, row);
        add_sample(list, (trace_sample){row[schema->start].integer, .value = (double)tag}, window);
    }
}

void runs_add_list(run_list *list, const run_list *more, time_range window) {
    JD_ASSERT(more != list);
    ARRAY_RESERVE(list->runs, list->runs.count + more->runs.count);
    for (size_t i = 0; i < more->runs.count; i++) {
        if (list->of_zones) add_within(list, &more->runs.items[i], true, window);
        else add_within(list, &more->runs.items[i], false, window);
    }
}

// Each run merges into the one before it from some shift on. Counting runs by that shift gives the
// length of the list at every shift in one pass.
static int shift_for_budget(run_list *list, size_t budget) {
    size_t merging_at[MAX_SHIFT + 1] = {0};
    for (size_t i = 0; i < list->latest.count; i++) list->latest.items[i] = 0;
    for (size_t i = 0; i < list->runs.count; i++) {
        const run *item = &list->runs.items[i];
        uint32_t *latest = &list->latest.items[depth_of(list, item)];
        if (*latest) {
            uint64_t apart = distance(&list->runs.items[*latest - 1], item, list->of_zones);
            merging_at[apart ? 64 - __builtin_clzll(apart) : 0]++;
        }
        *latest = (uint32_t)i + 1;
    }
    size_t length = list->runs.count;
    int useful = list->shift;
    for (int shift = 0; shift <= MAX_SHIFT && length > budget; shift++) {
        length -= merging_at[shift];
        if (merging_at[shift]) useful = GREATER(useful, shift);
    }
    return useful;
}

void runs_fit(run_list *list, size_t budget) {
    size_t count = list->runs.count;
    if (count <= budget) return;
    list->shift = shift_for_budget(list, budget);
    list->runs.count = list->latest.count = 0;
    for (size_t i = 0; i < count; i++) {
        run next = list->runs.items[i];
        if (list->of_zones) add(list, &next, true);
        else add(list, &next, false);
    }
}

typedef struct {
    int64_t bucket;
    size_t arrival; // of two samples at one instant, the later to arrive gives the last value
    run item;
} queued_run;

static int by_bucket_then_arrival(const void *left, const void *right) {
    const queued_run *a = left, *b = right;
    return a->bucket != b->bucket ? ORDER(a->bucket, b->bucket) : ORDER(a->arrival, b->arrival);
}

void runs_put_in_order(run_list *list) {
    const run *runs = list->runs.items;
    size_t count = list->runs.count, in_order = 1;
    if (list->of_zones) return;
    while (in_order < count && runs[in_order - 1].start < runs[in_order].start) in_order++;
    if (in_order >= count) return;

    queued_run *queue = jd_alloc(count, sizeof *queue);
    for (size_t i = 0; i < count; i++)
        queue[i] = (queued_run){runs[i].start >> list->shift, i, runs[i]};
    jd_sort(queue, count, sizeof *queue, by_bucket_then_arrival);
    list->runs.count = list->latest.count = 0;
    for (size_t i = 0; i < count; i++) add(list, &queue[i].item, false);
    free(queue);
}

void runs_trim(run_list *list, size_t needed) {
    needed = GREATER(GREATER(needed, list->runs.count), 1);
    if (list->runs.capacity <= 2 * needed) return;
    list->runs.capacity = 0;
    ARRAY_RESERVE(list->runs, needed);
}

// ---- Encoding
//
// A count, and then the runs. A start is stored as its distance from the end of the run before.

enum { TAG_MERGED = 1, TAG_UNFINISHED = 2, TAG_DEPTH_SHIFT = 2 };

void runs_encode(const run_list *list, jd_buffer *out) {
    jd_put_varint(out, list->runs.count);
    int64_t reference = 0;
    for (size_t i = 0; i < list->runs.count; i++) {
        const run *item = &list->runs.items[i];
        bool merged = item->count > 1, unfinished = list->of_zones && item->unfinished;
        jd_put_varint(out, depth_of(list, item) << TAG_DEPTH_SHIFT |
                               (unfinished ? TAG_UNFINISHED : 0) | (merged ? TAG_MERGED : 0));
        jd_put_signed(out, item->start - reference);
        jd_put_varint(out, (uint64_t)(item->end - item->start));
        reference = item->end;
        if (merged) jd_put_varint(out, item->count);
        if (list->of_zones) jd_put_varint(out, item->site);
        else jd_put_fixed(out, (uint64_t)item->last_integer, 8);
        if (merged && list->of_zones) {
            jd_put_varint(out, (uint64_t)(item->end - item->start - item->busy));
            jd_put_varint(out, (uint64_t)item->longest);
        } else if (merged) {
            jd_put_fixed(out, (uint64_t)item->min_integer, 8);
            jd_put_fixed(out, (uint64_t)item->max_integer, 8);
        }
    }
}

ALWAYS_INLINE static inline run decode_run(jd_reader *in, bool of_zones, int64_t reference) {
    uint64_t tag = jd_get_upto(in, (DEPTH_LIMIT << TAG_DEPTH_SHIFT) - 1);
    bool merged = tag & TAG_MERGED;
    run item = {.start = get_time(in, reference)};
    item.end = step_time(in, item.start, jd_get_upto(in, TIME_LIMIT));
    item.count = merged ? jd_get_varint(in) : 1;
    if (of_zones) {
        int64_t span = GREATER(item.end - item.start, 0);
        item.site = jd_get_u32(in);
        item.depth = (uint16_t)(tag >> TAG_DEPTH_SHIFT);
        item.unfinished = tag & TAG_UNFINISHED;
        item.busy = span - (merged ? (int64_t)jd_get_upto(in, (uint64_t)span) : 0);
        item.longest = merged ? (int64_t)jd_get_upto(in, (uint64_t)span) : span;
    } else {
        // By way of a copy, so that the reader itself can stay in registers.
        jd_reader values = *in;
        item.last_integer = (int64_t)jd_get_fixed(&values, 8);
        item.min_integer = merged ? (int64_t)jd_get_fixed(&values, 8) : item.last_integer;
        item.max_integer = merged ? (int64_t)jd_get_fixed(&values, 8) : item.last_integer;
        *in = values;
    }
    return item;
}

ALWAYS_INLINE static inline bool add_encoded(run_list *list, jd_reader in, time_range window,
                                             bool of_zones) {
    enum { SHORTEST_RUN = 4 }; // bytes
    while (jd_left(&in)) {
        int64_t reference = 0;
        size_t count = jd_get_upto(&in, jd_left(&in) / SHORTEST_RUN);
        for (; count > 0; count--) {
            run item = decode_run(&in, of_zones, reference);
            if (in.failed) return false;
            reference = item.end;
            ARRAY_RESERVE(list->runs, list->runs.count + 1);
            add_within(list, &item, of_zones, window);
        }
    }
    return !in.failed;
}

bool runs_add_encoded(run_list *list, jd_reader in, time_range window) {
    return list->of_zones ? add_encoded(list, in, window, true)
                          : add_encoded(list, in, window, false);
}

void runs_free(run_list *list) {
    ARRAY_FREE(list->runs);
    ARRAY_FREE(list->latest);
}
