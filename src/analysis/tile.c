#include "analysis/tile.h"

#include "analysis/samples.h"
#include "store/walk.h"

tile_grid tile_grid_for(time_range window, uint32_t pixels) {
    int shift = 0;
    while ((window.to - window.from) >> (shift + 1) >= pixels) shift++;
    int64_t bucket = INT64_C(1) << shift;
    return (tile_grid){{window.from / bucket * bucket, (window.to + bucket - 1) / bucket * bucket},
                       shift};
}

// Returns false at a malformed tier, of which some runs may have been merged in already.
static bool gather_runs(query *asking, uint32_t track, tile_grid grid, bool use_tiers,
                        run_list *out) {
    track_kind kind = (track_kind)catalog_get_track(trace_catalog(asking->file), track)->kind;
    runs_reset(out, kind, grid.shift);
    trace_sample before;
    if (track_kinds[kind].form == FORM_SAMPLES &&
        find_sample_before(asking, track, grid.window.from, &before))
        runs_add_block(out, &(block){.samples = {&before, 1, 1}}, ALL_TIME);

    bool is_sound = true;
    track_walk walk;
    walk_start(&walk, asking, track, grid.window, WALK_FORWARD);
    while (is_sound && walk_step(&walk)) {
        jd_reader tier;
        if (!walk.row) {
            if (walk_read(&walk, READ_OUTER_ENDS, &asking->content))
                runs_add_block(out, &asking->content, grid.window);
        } else if (use_tiers && walk.row->shift <= grid.shift &&
                   walk.row->holds.first < grid.window.to &&
                   query_tier(asking, walk.row->tier, &tier)) {
            is_sound = runs_add_encoded(out, tier, grid.window);
            if (!is_sound) query_note_damage(asking, walk.row->tier);
            walk_skip(&walk);
        }
    }
    walk_end(&walk);
    return is_sound;
}

void tile_runs(query *asking, uint32_t track, tile_grid grid, run_list *out) {
    if (!gather_runs(asking, track, grid, true, out)) gather_runs(asking, track, grid, false, out);
    runs_put_in_order(out);
}
