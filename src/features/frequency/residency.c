#include "features/frequency/residency.h"

#include "store/frequency.h"

static int by_frequency(const void *a, const void *b) {
    return ORDER(((const gpu_level *)a)->khz, ((const gpu_level *)b)->khz);
}

void list_levels(const catalog *all, uint32_t gpu, level_array *out) {
    out->count = 0;
    for (uint32_t id = gpu; (id = catalog_next_track(all, TRACK_LEVEL, id));) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->parent == gpu) ARRAY_PUSH(*out, (gpu_level){track->level_khz, id});
    }
    ARRAY_SORT(*out, by_frequency);
}

// ---- Window by window

void residency_start(residency_cursor *cursor, query *asking, uint32_t gpu, time_range range) {
    *cursor = (residency_cursor){.asking = asking, .gpu = gpu};
    zone_cursor_start(&cursor->zones, asking, ONE_TRACK(gpu), zones_overlapping(range),
                      WALK_FORWARD);
    for (const trace_zone *window; (window = zone_cursor_next(&cursor->zones));)
        ARRAY_PUSH(cursor->windows, (time_range){window->start, window->end});
    zone_cursor_end(&cursor->zones);
    if (cursor->windows.count) list_levels(trace_catalog(asking->file), gpu, &cursor->levels);
}

static bool begin_level(residency_cursor *cursor) {
    if (cursor->levels_begun == cursor->levels.count) return false;
    cursor->row =
        (residency){.gpu = cursor->gpu, .level = cursor->levels.items[cursor->levels_begun++]};
    cursor->track = (track_list){&cursor->row.level.track, 1, 1};
    cursor->window = 0;
    zone_filter filter = ANY_ZONE;
    filter.starts = (time_range){cursor->windows.items[0].from, ARRAY_LAST(cursor->windows).to};
    zone_cursor_start(&cursor->zones, cursor->asking, &cursor->track, filter, WALK_FORWARD);
    return true;
}

// Returns false if damage has taken the zone's window.
static bool find_window(residency_cursor *cursor, const trace_zone *zone) {
    const time_range *windows = cursor->windows.items;
    while (cursor->window + 1 < cursor->windows.count && windows[cursor->window].to <= zone->start)
        cursor->window++;
    cursor->row.window = windows[cursor->window];
    return cursor->row.window.from <= zone->start && zone->start < cursor->row.window.to;
}

const residency *residency_next(residency_cursor *cursor) {
    residency *row = &cursor->row;
    while (cursor->track.count || begin_level(cursor)) {
        // Zones come in the order in which they end, so the inner ones first.
        trace_zone measured = {.start = -1};
        for (const trace_zone *zone; (zone = zone_cursor_next(&cursor->zones));) {
            if (zone->depth == DEPTH_MEASURED) measured = *zone;
            if (zone->depth != DEPTH_AT_LEVEL || !find_window(cursor, zone)) continue;
            bool has_load = measured.start == zone->start;
            row->number = zone->number;
            row->total = zone->end - zone->start;
            row->idle = has_load ? measured.self : 0;
            row->run = has_load ? measured.end - measured.start - measured.self : 0;
            return row;
        }
        zone_cursor_end(&cursor->zones);
        cursor->track.count = 0;
    }
    return NULL;
}

void residency_end(residency_cursor *cursor) {
    if (cursor->track.count) zone_cursor_end(&cursor->zones);
    ARRAY_FREE(cursor->windows);
    ARRAY_FREE(cursor->levels);
    *cursor = (residency_cursor){0};
}

// ---- Statistics

static void add_time(time_statistics *into, uint64_t earlier, int64_t time) {
    into->total += time;
    into->min = earlier ? LESSER(into->min, time) : time;
    into->max = GREATER(into->max, time);
}

void summarise_residency(query *asking, uint32_t gpu, time_range range, level_summaries *out) {
    residency_cursor cursor;
    residency_start(&cursor, asking, gpu, range);
    out->count = 0;
    for (const residency *row; (row = residency_next(&cursor));) {
        if (!out->count || ARRAY_LAST(*out).khz != row->level.khz)
            ARRAY_PUSH(*out, (level_summary){.khz = row->level.khz});
        level_summary *level = &ARRAY_LAST(*out);
        add_time(&level->time, level->windows++, row->total);
        if (!row->run && !row->idle) continue;
        add_time(&level->run, level->measured, row->run);
        add_time(&level->idle, level->measured++, row->idle);
    }
    residency_end(&cursor);
}

// ---- Bars

// Widens the grid to whole bars, and back to the start of a window that reaches into it. Leaves a
// row for each bar in `bars`.
static void find_bars(query *asking, uint32_t gpu, tile_grid *grid, run_list *runs,
                      residency_array *bars) {
    grid->shift = LESSER(grid->shift + BAR_SHIFT, 61);
    int64_t within = (INT64_C(1) << grid->shift) - 1;
    // The last of a bar's windows can end in the next bar's stretch.
    grid->window = (time_range){GREATER(grid->window.from - within - 1, 0) & ~within,
                                (grid->window.to + within) & ~within};
    tile_runs(asking, gpu, *grid, runs);
    if (runs->runs.count && runs->runs.items[0].start < grid->window.from) {
        grid->window.from = runs->runs.items[0].start & ~within;
        tile_runs(asking, gpu, *grid, runs);
    }
    for (size_t i = 0; i < runs->runs.count; i++) {
        const run *windows = &runs->runs.items[i];
        if (windows->start < grid->window.from) continue;
        if (!bars->count || (ARRAY_LAST(*bars).window.from | within) < windows->start)
            ARRAY_PUSH(*bars, (residency){.gpu = gpu, .window.from = windows->start});
        ARRAY_LAST(*bars).window.to = windows->end;
        ARRAY_LAST(*bars).number += windows->count;
    }
}

// The runs of each depth are in order of time, so each depth has its own place among the bars.
static void add_level(const run_list *runs, residency_array *bars) {
    size_t places[LEVEL_DEPTHS] = {0};
    for (size_t i = 0; i < runs->runs.count; i++) {
        const run *item = &runs->runs.items[i];
        if (item->depth >= LEVEL_DEPTHS) continue;
        size_t *place = &places[item->depth];
        while (*place < bars->count && bars->items[*place].window.to <= item->start) ++*place;
        if (*place == bars->count || bars->items[*place].window.from > item->start) continue;
        residency *bar = &bars->items[*place];
        if (item->depth == DEPTH_AT_LEVEL) bar->total += item->busy;
        else bar->idle += item->depth == DEPTH_MEASURED ? item->busy : -item->busy;
        if (item->depth == DEPTH_RUNNING) bar->run += item->busy;
    }
}

static int by_time_then_level(const void *left, const void *right) {
    const residency *a = left, *b = right;
    return a->window.from != b->window.from ? ORDER(a->window.from, b->window.from)
                                            : ORDER(a->level.khz, b->level.khz);
}

void residency_bars(query *asking, uint32_t gpu, tile_grid grid, residency_array *out) {
    run_list runs = {0};
    residency_array bars = {0};
    level_array levels = {0};
    find_bars(asking, gpu, &grid, &runs, &bars);
    if (bars.count) list_levels(trace_catalog(asking->file), gpu, &levels);
    out->count = 0;
    for (size_t i = 0; i < levels.count; i++) {
        tile_runs(asking, levels.items[i].track, grid, &runs);
        add_level(&runs, &bars);
        for (residency *bar = bars.items; bar < bars.items + bars.count; bar++) {
            bar->level = levels.items[i];
            if (bar->total) ARRAY_PUSH(*out, *bar);
            bar->total = bar->run = bar->idle = 0;
        }
    }
    ARRAY_SORT(*out, by_time_then_level);
    ARRAY_FREE(levels);
    ARRAY_FREE(bars);
    runs_free(&runs);
}
