// The feature's row: allocations, and the pools that they come from.
#include "answers/columns.h"
#include "features/memory/allocations.h"

extern const struct record_reader memory_reader;
extern const struct derivation unfreed_derivation;
extern const struct clue_finder memory_clues;
extern const answer memory_answer, memory_flame_route;
extern const trace_table allocation_table;

static void describe_track(const question *asked, uint32_t track) {
    jd_put_value(asked->out, "pool", boolean_cell(catalog_get_track(asked->all, track)->is_pool));
}

const feature memory_feature = {
    .tables = {&allocation_table},
    .events = {&bad_frees},
    .commands = {&memory_answer},
    .routes = {&memory_answer, &memory_flame_route},
    .records = &memory_reader,
    .derives = &unfreed_derivation,
    .clues = &memory_clues,
    .describe_track = describe_track,
};
