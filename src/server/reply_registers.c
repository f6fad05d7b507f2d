#include <inttypes.h>

#include "analysis/counters.h"
#include "analysis/time_registers.h"
#include "server/json.h"
#include "server/panel_replies.h"

static void print_span(jd_printer *json, const frame_span *frames) {
    jd_print(json,
             "{\"frame\": %" PRIu64 ", \"frames\": %" PRIu64 ", \"start_ns\": %" PRId64
             ", \"dur_ns\": %" PRId64,
             frames->first, frames->count, frames->time.from, frames->time.to - frames->time.from);
}

// ---- The table

static frame_span frames_over(query *asking, uint32_t set, time_range range) {
    zone_filter filter = zones_overlapping(range);
    trace_zone first;
    if (!set || !find_zone(asking, ONE_TRACK(set), filter, &first)) return (frame_span){0};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(set), filter, WALK_BACKWARD);
    const trace_zone *found = zone_cursor_next(&cursor);
    trace_zone last = found ? *found : first;
    zone_cursor_end(&cursor);
    return (frame_span){first.number, last.number - first.number + 1, {first.start, last.end}};
}

static void print_site(jd_printer *json, const catalog *all, uint32_t id) {
    const catalog_site *site = catalog_get_site(all, id);
    json_text_field(json, "name", catalog_site_name(all, id));
    json_text_field(json, "system", catalog_string(all, site->system));
    json_text_field(json, "file", catalog_string(all, site->file));
    jd_print(json, ", \"line\": %u", site->line);
}

// Returns false if it had to leave some out.
static bool print_times(jd_printer *json, query *asking, const track_list *threads,
                        time_range stretch) {
    register_totals totals = {0};
    size_t found = 0;
    for (size_t t = 0; t < threads->count && found <= REPLY_ROW_LIMIT && !asking->cancelled; t++) {
        total_registers(asking, threads->items[t], stretch, &totals);
        for (size_t i = 0; i < totals.count && ++found <= REPLY_ROW_LIMIT; i++) {
            const register_total *total = &totals.items[i];
            jd_print(json, "%s\n{\"track_id\": %u, \"site_id\": %u", found > 1 ? "," : "",
                     threads->items[t], total->site);
            print_site(json, trace_catalog(asking->file), total->site);
            jd_print(json,
                     ", \"spent_ns\": %" PRIu64 ", \"self_ns\": %" PRIu64 ", \"calls\": %" PRIu64
                     ", \"total_spent_ns\": %" PRIu64 ", \"total_calls\": %" PRIu64 "}",
                     total->within.time, total->within.self, total->within.calls,
                     total->so_far.time, total->so_far.calls);
        }
    }
    ARRAY_FREE(totals);
    return found <= REPLY_ROW_LIMIT;
}

static void print_values(jd_printer *json, query *asking, const track_list *threads,
                         time_range stretch) {
    const catalog *all = trace_catalog(asking->file);
    jd_map wanted = {0};
    for (size_t i = 0; i < threads->count; i++) jd_map_put(&wanted, threads->items[i], 1);
    size_t listed = 0;
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->kind != TRACK_VALUES) continue;
        uint32_t owner_id = catalog_lane_owner(all, id);
        const catalog_track *owner = catalog_get_track(all, owner_id);
        trace_sample start, end;
        if (!jd_map_get(&wanted, owner->parent) ||
            !find_sample_before(asking, id, stretch.to, &end))
            continue;
        if (!find_sample_before(asking, id, stretch.from, &start)) start.integer = 0;
        jd_print(json, "%s\n{\"track_id\": %u, \"thread_track_id\": %u", listed++ ? "," : "", id,
                 owner->parent);
        print_site(json, all, owner->site);
        json_text_field(json, "label", catalog_string(all, track->label));
        jd_print(json, ", \"index\": %u, \"value\": %" PRId64 ", \"change\": %" PRId64 "}",
                 id - owner_id + 1, end.integer,
                 (int64_t)((uint64_t)end.integer - (uint64_t)start.integer));
    }
    jd_map_free(&wanted);
}

void reply_registers(query *asking, const panel_scope *scope, uint32_t frame_set, jd_buffer *out) {
    frame_span frames = frames_over(asking, frame_set, scope->range);
    const track_list *threads = frames.count ? &scope->tracks : &(track_list){0};
    jd_printer json = json_printer(out);
    print_span(&json, &frames);
    jd_print(&json, ", \"time_registers\": [");
    bool is_whole = print_times(&json, asking, threads, frames.time);
    jd_print(&json, "], \"value_registers\": [");
    print_values(&json, asking, threads, frames.time);
    jd_print(&json, "], \"more\": %s}\n", is_whole ? "false" : "true");
    jd_printer_free(&json);
}

// ---- Series

void reply_time_series(query *asking, uint32_t thread, uint32_t site, series_request request,
                       jd_buffer *out) {
    site_set sites = {0};
    ARRAY_COVER(sites, GREATER(site, catalog_end(trace_catalog(asking->file), TABLE_SITES)));
    sites.items[site] = true;
    time_series series = series_of_time(asking, ONE_TRACK(thread), &sites, request);
    jd_printer json = json_printer(out);
    jd_print(&json, "{\"exact\": %s, \"points\": [", series.is_exact ? "true" : "false");
    for (size_t i = 0; i < series.points.count; i++) {
        const time_point *point = &series.points.items[i];
        jd_print(&json, i ? ",\n" : "\n");
        print_span(&json, &point->frames);
        json_number_field(&json, "spent_ns", point->time);
        json_number_field(&json, "self_ns", point->self);
        json_number_field(&json, "calls", point->calls);
        json_number_field(&json, "total_spent_ns", point->total_time);
        json_number_field(&json, "total_calls", point->total_calls);
        jd_print(&json, ", \"max_ns\": %" PRIu64 "}", point->longest);
    }
    jd_print(&json, "]}\n");
    jd_printer_free(&json);
    ARRAY_FREE(series.points);
    ARRAY_FREE(sites);
}

void reply_value_series(query *asking, uint32_t track, series_request request, jd_buffer *out) {
    value_series series = series_of_value(asking, track, request);
    jd_printer json = json_printer(out);
    jd_print(&json, "{\"exact\": true, \"points\": [");
    for (size_t i = 0, listed = 0; i < series.count; i++) {
        const value_point *point = &series.items[i];
        if (!point->is_used) continue;
        jd_print(&json, listed++ ? ",\n" : "\n");
        print_span(&json, &point->frames);
        jd_print(&json, ", \"value\": %" PRId64 ", \"change\": %" PRId64 "}", point->state,
                 point->change);
    }
    jd_print(&json, "]}\n");
    jd_printer_free(&json);
    ARRAY_FREE(series);
}
