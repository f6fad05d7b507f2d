#include "features/memory/recording/origins.h"

#include "event/stack_strings.h"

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

// ---- Stacks

typedef struct {
    uint32_t id, caller, module_string;
    uint64_t address;
} frame_string;

static void read_string(const ingest *from, uint32_t id, char text[TEXT_LIMIT + 1]) {
    uint32_t size = 0;
    if (id && !from->dictionary.string(from->dictionary.context, id, text, &size)) size = 0;
    text[size] = 0;
}

// A caller is made before its callee, so no chain can close.
static bool read_frame(const ingest *from, uint32_t id, frame_string *frame) {
    char text[TEXT_LIMIT + 1], *at = text;
    read_string(from, id, text);
    uint64_t numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const char *start = at;
        numbers[i] = strtoull(start, &at, 16);
        if (at == start) return false;
    }
    *frame = (frame_string){id, (uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2]};
    return !*at && numbers[0] < id;
}

static uint32_t module_of_string(stack_reader *stacks, const ingest *from, uint32_t id) {
    uint64_t known = jd_map_get(&stacks->modules, id);
    if (known) return (uint32_t)known - 1;
    char text[TEXT_LIMIT + 1];
    read_string(from, id, text);
    uint32_t pid = *from->facts.host ? 0 : from->facts.process.pid;
    uint32_t added = add_named_module(stacks->names, text, pid);
    jd_map_put(&stacks->modules, id, 1 + (uint64_t)added);
    return added;
}

// Gives UNKNOWN_CALLERS for a string that is no frame.
static uint32_t frame_of_string(stack_reader *stacks, const ingest *from, uint32_t id) {
    ARRAY(frame_string) fresh = {0}; // innermost first
    uint64_t outer = 0;
    frame_string frame;
    while (id && !(outer = jd_map_get(&stacks->frames, id)) &&
           fresh.count < OWN_STACK_DEPTH_LIMIT && read_frame(from, id, &frame)) {
        ARRAY_PUSH(fresh, frame);
        id = frame.caller;
    }
    uint32_t caller = outer ? (uint32_t)outer - 1 : id ? UNKNOWN_CALLERS : THREAD_START;
    while (fresh.count) {
        frame = fresh.items[--fresh.count];
        uint32_t module_id = module_of_string(stacks, from, frame.module_string);
        caller = add_unnamed_frame(stacks->names, caller, module_id, frame.address);
        jd_map_put(&stacks->frames, frame.id, 1 + (uint64_t)caller);
    }
    ARRAY_FREE(fresh);
    return caller;
}

uint32_t add_origin(stack_reader *stacks, const record *event, uint32_t pool,
                    origin_numbers *numbers, uint32_t stack, uint32_t zones) {
    trace_writer *writer = event->from->writer;
    allocation_origin origin = {0, pool, (uint32_t)numbers->count + 1, .zones = zones};
    jd_map_put(numbers, jd_pair(stack, zones), origin.number);
    if (stack && !stacks->names) stacks->names = stack_names_of(writer);
    uint32_t frame = stack ? frame_of_string(stacks, event->from, stack) : THREAD_START;
    if (frame > UNKNOWN_CALLERS) name_origin(stacks->names, origin, frame);
    else writer_event(writer, &allocation_origins, &origin);
    return origin.number;
}

void stack_reader_free(stack_reader *stacks) {
    jd_map_free(&stacks->frames);
    jd_map_free(&stacks->modules);
}
