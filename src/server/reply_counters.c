#include <inttypes.h>

#include "analysis/counters.h"
#include "server/json.h"
#include "server/panel_replies.h"

static void print_value(jd_printer *json, const char *key, const catalog_track *track,
                        trace_sample sample) {
    if (track_kinds[track->kind].of_integers)
        jd_print(json, ", \"%s\": %" PRId64, key, sample.integer);
    else json_number_field(json, key, sample.value);
}

void reply_counters(query *asking, const panel_scope *scope, jd_buffer *out) {
    const catalog *all = trace_catalog(asking->file);
    jd_printer json = json_printer(out);
    jd_print(&json, "{\"counters\": [");
    for (size_t i = 0, listed = 0; i < scope->tracks.count; i++) {
        uint32_t id = scope->tracks.items[i];
        const catalog_track *track = catalog_get_track(all, id);
        counter_summary found = summarise_counter(asking, id, scope->range);
        if (!found.has_value) continue;
        jd_print(&json, "%s\n{\"track_id\": %u", listed++ ? "," : "", id);
        json_text_field(&json, "name", catalog_string(all, track->name));
        json_text_field(&json, "label", catalog_string(all, track->label));
        json_text_field(&json, "system", catalog_string(all, track->system));
        json_text_field(&json, "unit", catalog_string(all, track->unit));
        print_value(&json, "min", track, found.min);
        print_value(&json, "max", track, found.max);
        print_value(&json, "last", track, found.last);
        json_number_field(&json, "mean", found.mean);
        jd_print(&json,
                 ", \"samples\": %" PRIu64 ", \"min_time_ns\": %" PRId64
                 ", \"max_time_ns\": %" PRId64 "}",
                 found.samples, found.min.time, found.max.time);
    }
    jd_print(&json, "]}\n");
    jd_printer_free(&json);
}
