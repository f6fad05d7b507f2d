#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/frames.h"
#include "server/json.h"
#include "server/replies.h"

enum { ARGUMENTS_LISTED = 64 };

static bool find_requested(query *asking, const zone_request *request, trace_zone *found) {
    uint32_t track = request->track;
    track_list tracks = {&track, 1, 1};
    zone_filter filter = ANY_ZONE;
    filter.starts = request->starts;
    filter.durations = (time_range){request->duration, request->duration + 1};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, &tracks, filter, WALK_FORWARD);
    const trace_zone *zone = zone_cursor_next(&cursor);
    while (zone && zone->depth != request->depth) zone = zone_cursor_next(&cursor);
    if (zone) *found = *zone;
    zone_cursor_end(&cursor);
    return zone != NULL;
}

// As a string, since JavaScript would round a large integer and JSON has no NaN.
static void print_value(jd_printer *json, const trace_note *argument) {
    double real;
    memcpy(&real, &argument->value, sizeof real);
    if (argument->tag == ARGUMENT_INT) {
        jd_print(json, "\"%" PRId64 "\"", (int64_t)argument->value);
    } else if (argument->tag == ARGUMENT_DOUBLE) {
        jd_print(json, "\"");
        if (isfinite(real)) jd_print_number(json, real);
        else jd_print(json, "%g", real);
        jd_print(json, "\"");
    } else {
        json_bytes(json, argument->text, argument->text_size);
    }
}

static void print_arguments(jd_printer *json, query *asking, const trace_zone *zone) {
    const catalog *all = trace_catalog(asking->file);
    block *content = &asking->content;
    size_t listed = 0;
    track_walk walk;
    walk_start(&walk, asking, trace_find_track(asking->file, TRACK_ARGUMENTS),
               (time_range){zone->start, zone->start + 1}, WALK_FORWARD);
    while (listed < ARGUMENTS_LISTED && walk_read_block(&walk, content)) {
        for (size_t i = 0; i < content->notes.count && listed < ARGUMENTS_LISTED; i++) {
            const trace_note *note = &content->notes.items[i];
            if (note->time != zone->start || note->track != zone->track ||
                note->depth != zone->depth)
                continue;
            jd_print(json, "%s\n{\"key\": ", listed++ ? "," : "");
            jd_print_json(json, catalog_string(all, note->name));
            jd_print(json, ", \"text\": ");
            print_value(json, note);
            jd_print(json, "}");
        }
    }
    walk_end(&walk);
}

static void print_zone(jd_printer *json, query *asking, const trace_zone *zone) {
    const catalog *all = trace_catalog(asking->file);
    const catalog_site *site = catalog_get_site(all, zone->site);
    jd_print(json,
             "{\"number\": %" PRIu64 ", \"start_ns\": %" PRId64 ", \"dur_ns\": %" PRId64
             ", \"self_ns\": %" PRId64 ", \"unfinished\": %s",
             zone->number, zone->start, zone->end - zone->start, zone->self,
             zone->unfinished ? "true" : "false");
    json_text_field(json, "name", catalog_site_name(all, zone->site));
    json_text_field(json, "system", catalog_string(all, site->system));
    json_text_field(json, "function", catalog_string(all, site->function));
    json_text_field(json, "file", catalog_string(all, site->file));
    jd_print(json, ", \"line\": %u, \"arguments\": [", site->line);
    print_arguments(json, asking, zone);
    jd_print(json, "]}\n");
}

// `zone` is NULL if there is none.
static void send_zone(query *asking, const trace_zone *zone, jd_buffer *out) {
    jd_printer json = json_printer(out);
    if (zone) print_zone(&json, asking, zone);
    else jd_print(&json, "null\n");
    jd_printer_free(&json);
}

bool reply_zone(query *asking, const zone_request *request, jd_buffer *out, jd_error *error) {
    const catalog_track *track = catalog_get_track(trace_catalog(asking->file), request->track);
    if (!track->exists || track_kinds[track->kind].form != FORM_ZONES)
        return jd_fail(error, "there is no track %u that holds zones", request->track);
    trace_zone zone;
    send_zone(asking, find_requested(asking, request, &zone) ? &zone : NULL, out);
    return true;
}

bool reply_frame(query *asking, uint32_t set, uint64_t number, jd_buffer *out, jd_error *error) {
    if (catalog_get_track(trace_catalog(asking->file), set)->kind != TRACK_FRAMES)
        return jd_fail(error, "there is no track %u that holds frames", set);
    trace_zone frame;
    send_zone(asking, find_frame(asking, set, number, &frame) ? &frame : NULL, out);
    return true;
}
