#include <inttypes.h>

#include "analysis/histogram.h"
#include "analysis/trace_report.h"
#include "server/json.h"
#include "server/panel_replies.h"

bool reply_report(query *asking, const panel_scope *scope, report_options options, jd_buffer *out,
                  jd_error *error) {
    options.format.json = true;
    options.limit = (optional_number){.given = true, .value = REPLY_ROW_LIMIT};
    options.depth = (optional_number){.given = true, .value = REPORT_DEPTH_LIMIT};
    report result = {0};
    bool is_made =
        report_on_trace(asking, &scope->tracks, scope->range, 0, &options, &result, error);
    if (is_made) {
        jd_printer json = json_printer(out);
        jd_report_print(&json, &result, &options, 0);
        jd_printer_free(&json);
    }
    jd_report_free(&result);
    return is_made;
}

void reply_colors(const catalog *all, jd_buffer *out) {
    jd_map seen = {0};
    jd_printer json = json_printer(out);
    jd_print(&json, "{\"colors\": [");
    for (uint32_t id = 1; id < catalog_end(all, TABLE_SITES) && seen.count < REPLY_ROW_LIMIT;
         id++) {
        const catalog_site *site = catalog_get_site(all, id);
        uint64_t label = jd_pair(site->name, site->system);
        if (!site->color || jd_map_get(&seen, label)) continue;
        jd_print(&json, "%s\n{\"color\": %u", seen.count ? "," : "", site->color);
        json_text_field(&json, "name", catalog_site_name(all, id));
        json_text_field(&json, "system", catalog_string(all, site->system));
        jd_print(&json, "}");
        jd_map_put(&seen, label, 1);
    }
    jd_print(&json, "]}\n");
    jd_printer_free(&json);
    jd_map_free(&seen);
}

void reply_extreme(query *asking, const panel_scope *scope, const site_set *sites,
                   zone_extreme which, jd_buffer *out) {
    trace_zone zone;
    if (!find_extreme_zone(asking, &scope->tracks, sites, scope->range, which, &zone)) {
        jd_put_format(out, "null\n");
        return;
    }
    jd_put_format(out,
                  "{\"track_id\": %u, \"depth\": %u, \"start_ns\": %" PRId64
                  ", \"dur_ns\": %" PRId64 "}\n",
                  zone.track, zone.depth, zone.start, zone.end - zone.start);
}

void reply_histogram(query *asking, const panel_scope *scope, const site_set *sites,
                     jd_buffer *out) {
    histogram found = histogram_of_durations(asking, &scope->tracks, sites, scope->range, 0);
    jd_put_format(out, "{\"count\": %" PRIu64 ", \"exact\": %s, \"bins\": [", found.count,
                  found.is_exact ? "true" : "false");
    for (size_t i = 0; i < found.bin_count; i++)
        jd_put_format(
            out, "%s\n{\"from_ns\": %" PRId64 ", \"to_ns\": %" PRId64 ", \"count\": %" PRIu64 "}",
            i ? "," : "", found.edges[i], found.edges[i + 1], found.bins[i]);
    jd_put_format(out, "]}\n");
}
