#include "compare/memory.h"

#include "features/memory/peaks.h"
#include "features/memory/tally.h"

static int by_id(const void *left, const void *right) {
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

static track_list in_order(const track_list *tracks) {
    track_list sorted = {0};
    for (size_t i = 0; i < tracks->count; i++) ARRAY_PUSH(sorted, tracks->items[i]);
    ARRAY_SORT(sorted, by_id);
    return sorted;
}

static memory_use use_of(const memory_group *group, const memory_span *span) {
    double frames = (double)GREATER(frames_of_span(span), 1);
    return (memory_use){(double)group->count / frames,
                        (double)(int64_t)group->added_bytes / frames};
}

static void read_pools(const portion_input *from, const track_list *pools,
                       const memory_groups *origins, const memory_span *span, portion *into) {
    const catalog *own = trace_catalog(from->asking->file);
    memory_peak *peaks = jd_alloc(pools->count, sizeof *peaks);
    find_peaks(from->asking, pools, span->range, peaks);
    for (size_t i = 0; i < pools->count; i++) {
        const char *name = catalog_track_name(own, pools->items[i]);
        ARRAY_PUSH(into->pools, (pool_reading){catalog_add_string(&from->names->labels, name),
                                               .peak = (double)peaks[i].bytes});
    }
    free(peaks);
    memory_groups sums = regroup(own, origins, BY_POOL);
    for (size_t i = 0; i < sums.count; i++)
        into->pools.items[place_of_pool(pools, sums.items[i].pool)].use =
            use_of(&sums.items[i], span);
    memory_groups_free(&sums);
}

// A zone counts what the zones within it have allocated too.
static void add_to_zones(const portion_input *from, uint32_t zones, memory_use use, portion *into) {
    const catalog *own = trace_catalog(from->asking->file);
    uint32_t sites[DEPTH_LIMIT], path = 0;
    size_t depth = 0;
    for (; zones && depth < DEPTH_LIMIT; zones = catalog_get_stack(own, zones)->caller)
        sites[depth++] = catalog_stack_location(own, zones)->site;
    while (depth--) {
        path = jd_paths_child(&from->names->paths, path, label_of_site(from, sites[depth]));
        ARRAY_COVER(into->zone_memory, path);
        into->zone_memory.items[path].allocations += use.allocations;
        into->zone_memory.items[path].growth += use.growth;
    }
}

void read_memory_use(const portion_input *from, uint32_t frame_set, time_range range,
                     portion *into) {
    if (!from->pools.count) return;
    track_list pools = in_order(&from->pools), threads = in_order(&from->zones);
    origin_map stacks = read_origins(from->asking);
    memory_filter filter = {&pools, from->options->threads.count ? &threads : NULL, &stacks};
    memory_span span = span_of_range(from->asking, frame_set, range);
    memory_groups origins = tally_range(from->asking, &filter, BY_ORIGIN, &span);
    read_pools(from, &pools, &origins, &span, into);
    memory_groups zones = regroup(trace_catalog(from->asking->file), &origins, BY_ZONE);
    for (size_t i = 0; i < zones.count; i++)
        add_to_zones(from, zones.items[i].zones, use_of(&zones.items[i], &span), into);
    memory_groups_free(&zones);
    memory_groups_free(&origins);
    memory_span_free(&span);
    jd_map_free(&stacks);
    ARRAY_FREE(threads);
    ARRAY_FREE(pools);
}
