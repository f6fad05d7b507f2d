#include "features/memory/recording/origins.h"

// ---- Zones

uint32_t find_open_zones_slowly(const ingest_stream *stream, zone_trail *trail) {
    catalog *all = stream->from->catalog;
    const open_site *open = stream->open.items;
    size_t depth = stream->open.count, same = 0;
    if (depth > trail->room)
        trail->levels = jd_grow(trail->levels, &trail->room, depth, sizeof *trail->levels);
    while (same < LESSER(depth, trail->depth) && trail->levels[same].site == open[same].site)
        same++;
    for (; same < depth; same++) {
        uint32_t outer = same ? trail->levels[same - 1].stack : 0;
        uint32_t place = catalog_add_location(all, (catalog_location){.site = open[same].site});
        uint32_t stack = catalog_add_stack(all, outer, place);
        trail->levels[same] = (struct zone_level){open[same].site, stack ? stack : outer};
    }
    trail->depth = depth;
    trail->innermost_start = open[depth - 1].start;
    return trail->levels[depth - 1].stack;
}

// ---- Origins

uint32_t add_origin(stack_reader *stacks, const record *event, uint32_t pool,
                    origin_numbers *numbers, uint32_t stack, uint32_t zones) {
    allocation_origin origin = {0, pool, (uint32_t)numbers->count + 1, .zones = zones};
    jd_map_put(numbers, jd_pair(stack, zones), origin.number);
    uint32_t frame = read_own_stack(stacks, event->from, stack);
    // Its allocations are written at once, and need its zones meanwhile.
    if (!frame || !write_when_named(stacks->names, frame, &allocation_origins, &origin))
        writer_event(event->from->writer, &allocation_origins, &origin);
    return origin.number;
}
