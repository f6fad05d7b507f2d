// The route behind the flame graph of memory.
#include "features/sampling/flame.h"
#include "features/memory/tally.h"

// In the order of the parameters' choices.
enum { OF_BYTES, OF_COUNT, OF_LIVE_BYTES };

typedef struct {
    int measure, direction;
    const char *pools;
} memory_flame_options;

static bool give_memory_flame(const question *asked, jd_error *error) {
    const memory_flame_options *options = asked->options;
    track_list pools = {0};
    if (!parse_track_list(asked->all, options->pools, &pools, error)) {
        ARRAY_FREE(pools);
        return false;
    }
    origin_map origins = read_origins(asked->asking);
    memory_filter filter = {&pools, &asked->tracks, &origins};
    memory_span span = {asked->range, .step_count = 0};
    int64_t last = LESSER(asked->range.to - 1, trace_get_facts(asked->asking->file).duration);
    bool is_to_end = last == trace_get_facts(asked->asking->file).duration;
    memory_groups groups = options->measure != OF_LIVE_BYTES
                               ? tally_range(asked->asking, &filter, BY_ORIGIN, &span)
                           : is_to_end ? tally_unfreed(asked->asking, &filter, BY_ORIGIN)
                                       : tally_live(asked->asking, &filter, BY_ORIGIN, last);
    stack_times weights = {0};
    for (size_t i = 0; i < groups.count; i++) {
        const memory_group *group = &groups.items[i];
        uint64_t weight = options->measure == OF_COUNT ? group->count : group->bytes;
        ARRAY_PUSH(weights, (stack_time){{.work = (int64_t)LESSER(weight, (uint64_t)TIME_LIMIT)},
                                         .stack = group->stack ? group->stack : group->zones});
    }
    put_weighed_stacks(asked, &weights, options->direction);
    ARRAY_FREE(weights);
    memory_groups_free(&groups);
    jd_map_free(&origins);
    ARRAY_FREE(pools);
    return true;
}

static const flag parameters[] = {
    {"--pool", FLAG_TEXT, offsetof(memory_flame_options, pools), "ID", .is_required = true},
    {"--of", FLAG_CHOICE, offsetof(memory_flame_options, measure),
     .value_name = "bytes|count|live"},
    {"--direction", FLAG_CHOICE, offsetof(memory_flame_options, direction),
     .value_name = "down|up"},
    {0},
};

const answer memory_flame_route = {
    "memory_flame",      give_memory_flame,       PARAMETERS(parameters, memory_flame_options, 0),
    .takes_range = true, .suits = is_thread_kind, .is_slow = true,
};
