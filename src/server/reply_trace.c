#include <inttypes.h>
#include <string.h>

#include "analysis/frames.h"
#include "analysis/residency.h"
#include "analysis/tile.h"
#include "server/json.h"
#include "server/replies.h"
#include "store/process_end.h"

// A tile one pixel wide comes from the coarsest tiers, and still has a run at every depth.
static size_t count_depths(query *asking, uint32_t track, run_list *scratch) {
    const extent *holds = trace_extent(asking->file, track);
    if (!holds) return 0;
    tile_runs(asking, track, tile_grid_for((time_range){0, TIME_LIMIT}, 1), scratch);
    size_t depths = 0;
    for (size_t i = 0; i < scratch->runs.count; i++)
        depths = GREATER(depths, (size_t)scratch->runs.items[i].depth + 1);
    return depths;
}

static bool has_zone(query *asking, uint32_t track, zone_filter filter) {
    trace_zone found;
    return find_zone(asking, ONE_TRACK(track), filter, &found);
}

static bool has_spans_at(query *asking, uint32_t track, const site_set *sites) {
    zone_filter filter = ANY_ZONE;
    filter.sites = sites;
    return catalog_get_track(trace_catalog(asking->file), track)->kind == TRACK_ASYNC &&
           has_zone(asking, track, filter);
}

static void print_levels(jd_printer *json, const catalog *all, uint32_t gpu) {
    level_array levels = {0};
    list_levels(all, gpu, &levels);
    jd_print(json, "[");
    for (size_t i = 0; i < levels.count; i++)
        jd_print(json, "%s%" PRIu64, i ? ", " : "", levels.items[i].khz * UINT64_C(1000));
    jd_print(json, "]");
    ARRAY_FREE(levels);
}

static void print_track(jd_printer *json, query *asking, uint32_t id, const site_set *loading,
                        run_list *scratch) {
    const catalog *all = trace_catalog(asking->file);
    const catalog_track *track = catalog_get_track(all, id);
    const catalog_process *process = catalog_get_process(all, track->process);
    const extent *holds = trace_extent(asking->file, id);
    bool has_zones = track_kinds[track->kind].form == FORM_ZONES;
    jd_print(json, "{\"id\": %u, \"parent_id\": %u", id, track->parent);
    json_text_field(json, "kind", track_kinds[track->kind].name);
    json_text_field(json, "name", catalog_string(all, track->name));
    json_text_field(json, "group_name", catalog_string(all, track->group));
    json_text_field(json, "unit", catalog_string(all, track->unit));
    json_text_field(json, "system", catalog_string(all, track->system));
    json_text_field(json, "label", catalog_string(all, track->label));
    jd_print(json, ", \"has_loading\": %s", has_spans_at(asking, id, loading) ? "true" : "false");
    jd_print(json, ", \"levels_hz\": ");
    if (track->kind == TRACK_RESIDENCY) print_levels(json, all, id);
    else jd_print(json, "null");
    jd_print(json, ", \"estimated\": %s", track_kinds[track->kind].is_estimated ? "true" : "false");
    jd_print(json, ", \"has_fences\": %s", track->has_fences ? "true" : "false");
    json_text_field(json, "process", catalog_string(all, process->name));
    jd_print(json, ", \"pid\": %u, \"tid\": %u, \"count\": %" PRIu64 ", \"depths\": %zu}",
             process->pid, track->tid, holds ? holds->count : 0,
             has_zones ? count_depths(asking, id, scratch) : 0);
}

static void print_endings(jd_printer *json, const catalog *all) {
    size_t listed = 0;
    jd_print(json, ", \"endings\": [");
    for (uint32_t id = 1; id < catalog_end(all, TABLE_PROCESSES); id++) {
        const catalog_process *process = catalog_get_process(all, id);
        process_end end = catalog_process_end(process);
        if (end.kind == END_UNKNOWN || repeats_ending(all, id)) continue;
        char text[PROCESS_END_TEXT_SIZE];
        jd_print(json, "%s\n{\"pid\": %u, \"failed\": %s", listed++ ? "," : "", process->pid,
                 process_failed(end) ? "true" : "false");
        json_text_field(json, "process", catalog_string(all, process->name));
        json_text_field(json, "text", process_end_text(end, text));
        jd_print(json, "}");
    }
    jd_print(json, "]");
}

void reply_trace(query *asking, jd_buffer *out) {
    trace *file = asking->file;
    const catalog *all = trace_catalog(file);
    const char *path = trace_path(file), *slash = strrchr(path, '/');
    jd_printer json = json_printer(out);
    trace_facts facts = trace_get_facts(file);
    jd_print(&json,
             "{\"duration_ns\": %" PRId64 ", \"edition\": %u, \"growing\": %s, \"complete\": %s",
             facts.duration, facts.edition, facts.is_growing ? "true" : "false",
             facts.complete ? "true" : "false");
    json_text_field(&json, "name", slash ? slash + 1 : path);
    jd_print(&json, ", \"has_flows\": %s", trace_find_track(file, TRACK_FLOWS) ? "true" : "false");
    print_endings(&json, all);
    jd_print(&json, ", \"frame_track_id\": %u, \"tracks\": [", find_frame_set(file, NULL));

    site_set loading = sites_named(all, NULL, "loading");
    run_list scratch = {0};
    size_t listed = 0;
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        if (!track_has_tiles(catalog_get_track(all, id))) continue;
        jd_print(&json, listed++ ? ",\n" : "\n");
        print_track(&json, asking, id, &loading, &scratch);
    }
    jd_print(&json, "]}\n");
    runs_free(&scratch);
    ARRAY_FREE(loading);
    jd_printer_free(&json);
}

// Unless the window is narrow, the index has a part that lies in it, and no block is read.
static bool is_occupied(query *asking, uint32_t track, time_range window) {
    bool has_part = false;
    track_walk walk;
    walk_start(&walk, asking, track, window, WALK_FORWARD);
    while (!has_part && walk_step(&walk)) {
        const extent *holds = &walk.at->holds;
        has_part = holds->count && holds->first >= window.from && holds->last < window.to;
    }
    walk_end(&walk);
    return has_part || has_zone(asking, track, zones_overlapping(window));
}

void reply_occupied(query *asking, time_range window, jd_buffer *out) {
    const catalog *all = trace_catalog(asking->file);
    size_t listed = 0;
    jd_put_format(out, "{\"track_ids\": [");
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        if (holds_zones(track) && is_occupied(asking, id, window))
            jd_put_format(out, "%s%u", listed++ ? ", " : "", id);
    }
    jd_put_format(out, "]}\n");
}

void reply_diagnostics(trace *file, jd_buffer *out) {
    diagnostic_array found = {0};
    trace_diagnostics(file, &found);
    jd_printer json = json_printer(out);
    jd_print(&json, "{\"diagnostics\": [");
    for (size_t i = 0; i < found.count; i++) {
        jd_print(&json, "%s\n{\"count\": %" PRIu64, i ? "," : "", found.items[i].count);
        json_text_field(&json, "kind", found.items[i].kind);
        json_text_field(&json, "message", found.items[i].message);
        jd_print(&json, "}");
    }
    jd_print(&json, "]}\n");
    jd_printer_free(&json);
    ARRAY_FREE(found);
}
