#include "support/digest.h"

#include "analysis/frames.h"
#include "analysis/tile.h"
#include "analysis/trace_report.h"
#include "base/hash.h"

// Digests are added up, so that the order of equal answers does not matter.
#define HASH(...) jd_hash_bytes((int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}))

static uint64_t digest_report(query *asking, const track_list *tracks, time_range range,
                              uint32_t frames) {
    report result = {0};
    jd_error error;
    report_on_trace(asking, tracks, range, frames, &(report_options){.by = BY_TREE}, &result,
                    &error);
    uint64_t digest = 0;
    for (size_t i = 0; i < result.shown_count; i++) {
        const report_row *row = &result.rows[result.shown[i]];
        digest += HASH((int64_t)row->count, (int64_t)row->total, (int64_t)row->self,
                       (int64_t)row->max, (int64_t)row->worst_lap, row->depth, row->label.name[0]);
    }
    jd_report_free(&result);
    return digest;
}

static uint64_t digest_tile(query *asking, uint32_t track, tile_grid grid) {
    run_list tile = {0};
    tile_runs(asking, track, grid, &tile);
    uint64_t digest = 0;
    for (const run *at = tile.runs.items; tile.runs.count--; at++)
        digest += HASH(track, at->start, at->end, (int64_t)at->count, tile.of_zones ? at->busy : 0);
    runs_free(&tile);
    return digest;
}

static uint64_t digest_zones(query *asking, const track_list *tracks, zone_filter filter) {
    uint64_t digest = 0;
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, tracks, filter, WALK_BACKWARD);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));)
        digest += HASH(zone->track, zone->start, zone->end, zone->self, (int64_t)zone->number);
    zone_cursor_end(&cursor);
    return digest;
}

uint64_t digest_answers(trace *file, const random_trace *known, dice luck, int rounds) {
    query asking = query_start(file, NULL);
    site_set sites = sites_named(trace_catalog(file), "step", NULL);
    uint64_t digest = 0;
    for (int round = 0; round < rounds; round++) {
        time_range range = round ? random_range(known, &luck) : ALL_TIME;
        track_list tracks = random_tracks(known, &luck);
        zone_filter filter = ANY_ZONE;
        filter.overlaps = range;
        filter.sites = round % 2 ? &sites : NULL;
        digest += digest_report(&asking, &tracks, range, known->frames);
        digest += digest_zones(&asking, round ? &tracks : &known->zone_tracks, filter);
        ARRAY_FREE(tracks);

        time_range window = {GREATER(range.from, 0), LESSER(range.to, known->duration)};
        window.to = GREATER(window.to, window.from + 1);
        for (uint32_t track = 1; track < known->tracks.count; track++)
            digest += digest_tile(&asking, track,
                                  tile_grid_for(window, 1 + (uint32_t)roll_magnitude(&luck, 8)));
    }
    ARRAY_FREE(sites);
    query_end(&asking);
    return digest;
}

bool is_diagnosed(trace *file, const char *kind) {
    diagnostic_array all = {0};
    trace_diagnostics(file, &all);
    bool found = false;
    for (size_t i = 0; i < all.count; i++) found |= strcmp(all.items[i].kind, kind) == 0;
    ARRAY_FREE(all);
    return found;
}
