#include "analysis/tile.h"

#include "analysis/counters.h"
#include "store/walk.h"

tile_grid tile_grid_for(time_range window, uint32_t pixels) {
    int shift = 0;
    while ((window.to - window.from) >> (shift + 1) >= pixels) shift++;
    int64_t bucket = INT64_C(1) << shift;
    return (tile_grid){{window.from / bucket * bucket, (window.to + bucket - 1) / bucket * bucket},
                       shift};
}

void tile_runs(query *asking, uint32_t track, tile_grid grid, run_list *out) {
    track_kind kind = (track_kind)catalog_get_track(trace_catalog(asking->file), track)->kind;
    runs_reset(out, kind, grid.shift);
    trace_sample before;
    if (track_kinds[kind].form == FORM_SAMPLES &&
        find_sample_before(asking, track, grid.window.from, &before))
        runs_add_block(out, &(block){.samples = {&before, 1, 1}}, ALL_TIME);

    track_walk walk;
    walk_start(&walk, asking, track, grid.window, WALK_FORWARD);
    while (walk_step(&walk)) {
        // Of what lies after the window, only the ends of the zones that reach into it matter.
        bool is_later = walk.at->holds.first >= grid.window.to;
        if (walk.row) {
            if (!is_later && query_tier_runs(asking, walk.row, grid.window, out)) walk_skip(&walk);
        } else if (!is_later) {
            query_block_runs(asking, track, walk.at, grid.window, out);
        } else if (walk_read(&walk, READ_OUTER_ENDS, &asking->content)) {
            runs_add_block(out, &asking->content, grid.window);
        }
    }
    walk_end(&walk);
    runs_put_in_order(out);
}
