#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/arguments.h"
#include "analysis/frames.h"
#include "analysis/notes.h"
#include "analysis/states.h"
#include "server/json.h"
#include "server/replies.h"

enum { ARGUMENTS_LISTED = 64 };

// ---- Finding

// A request cannot tell such zones apart, so a step from one has to pass over the others.
static bool look_alike(const trace_zone *a, const trace_zone *b) {
    return a->track == b->track && a->depth == b->depth && a->start == b->start && a->end == b->end;
}

// The first zone at the track and depth of `like` that passes the filter and is not `except`.
static bool find_at_depth(query *asking, trace_zone like, zone_filter filter,
                          walk_direction direction, trace_zone except, trace_zone *found) {
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(like.track), filter, direction);
    const trace_zone *zone = zone_cursor_next(&cursor);
    while (zone && (zone->depth != like.depth || look_alike(zone, &except)))
        zone = zone_cursor_next(&cursor);
    if (zone) *found = *zone;
    zone_cursor_end(&cursor);
    return zone != NULL;
}

static bool find_requested(query *asking, const zone_request *request, trace_zone *found) {
    zone_filter filter = ANY_ZONE;
    filter.starts = request->starts;
    filter.durations = (time_range){request->duration, request->duration + 1};
    trace_zone like = {.track = request->track, .depth = request->depth};
    if (find_at_depth(asking, like, filter, WALK_FORWARD, (trace_zone){0}, found)) return true;
    // A zone that was open in an earlier edition has become longer.
    filter.durations.to = INT64_MAX;
    return trace_get_facts(asking->file).edition &&
           find_at_depth(asking, like, filter, WALK_FORWARD, (trace_zone){0}, found);
}

// Zones are numbered as they end: a parent after its children, and neighbours in their order.
static bool take_step(query *asking, zone_step step, trace_zone *zone) {
    if (step == STEP_NONE) return true;
    if (step == STEP_PARENT && !zone->depth) return false;
    trace_zone like = *zone;
    zone_filter filter = ANY_ZONE;
    if (step == STEP_NEXT || step == STEP_PARENT) filter.numbers.from = (int64_t)zone->number + 1;
    else filter.numbers.to = (int64_t)zone->number;
    if (step == STEP_NEXT || step == STEP_CHILD) filter.starts.from = zone->start;
    else filter.starts.to = zone->start + 1;
    if (step == STEP_PARENT) like.depth--;
    if (step == STEP_CHILD) like.depth++;
    walk_direction direction = step == STEP_PREVIOUS ? WALK_BACKWARD : WALK_FORWARD;
    return find_at_depth(asking, like, filter, direction, *zone, zone);
}

static bool find_match(query *asking, const track_list *tracks, const site_set *sites,
                       const zone_request *origin, trace_zone *found) {
    walk_direction direction = origin->step == STEP_PREVIOUS ? WALK_BACKWARD : WALK_FORWARD;
    trace_zone from = {.start = origin->starts.from};
    if (origin->track) find_requested(asking, origin, &from);
    for (; find_neighbour_zone(asking, tracks, sites, &from, direction, found); from = *found)
        if (!look_alike(found, &from)) return true;
    from = (trace_zone){.start = direction == WALK_FORWARD ? 0 : TIME_LIMIT};
    return find_neighbour_zone(asking, tracks, sites, &from, direction, found);
}

// ---- Printing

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
    if (!trace_find_track(asking->file, TRACK_ARGUMENTS)) return;
    argument_claim claim = find_claim(asking, zone);
    size_t listed = 0;
    note_cursor cursor;
    note_cursor_start(&cursor, asking, TRACK_ARGUMENTS, (time_range){zone->start, zone->start + 1},
                      WALK_FORWARD);
    for (const trace_note *note; listed < ARGUMENTS_LISTED && (note = note_cursor_next(&cursor));) {
        if (!is_claimed(&claim, note)) continue;
        jd_print(json, "%s\n{\"key\": ", listed++ ? "," : "");
        jd_print_json(json, catalog_string(all, note->name));
        jd_print(json, ", \"text\": ");
        print_value(json, note);
        jd_print(json, "}");
    }
    note_cursor_end(&cursor);
}

static void print_states(jd_printer *json, query *asking, const trace_zone *zone) {
    const catalog *all = trace_catalog(asking->file);
    int64_t times[THREAD_STATES];
    bool is_known = catalog_get_track(all, zone->track)->kind == TRACK_THREAD &&
                    split_by_state(asking, catalog_lane_owner(all, zone->track),
                                   (time_range){zone->start, zone->end}, times);
    for (int state = 0; state < THREAD_STATES; state++) {
        jd_print(json, ", \"%s_ns\": ", thread_state_name((thread_state)state));
        if (is_known) jd_print_integer(json, times[state]);
        else jd_print(json, "null");
    }
}

static void print_zone(jd_printer *json, query *asking, const trace_zone *zone) {
    const catalog *all = trace_catalog(asking->file);
    const catalog_site *site = catalog_get_site(all, zone->site);
    jd_print(json, "{\"track_id\": %u, \"depth\": %u, ", zone->track, zone->depth);
    jd_print(json,
             "\"number\": %" PRIu64 ", \"start_ns\": %" PRId64 ", \"dur_ns\": %" PRId64
             ", \"self_ns\": %" PRId64 ", \"unfinished\": %s",
             zone->number, zone->start, zone->end - zone->start, zone->self,
             zone->unfinished ? "true" : "false");
    print_states(json, asking, zone);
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

// ---- The replies

bool reply_zone(query *asking, const zone_request *request, jd_buffer *out, jd_error *error) {
    const catalog_track *track = catalog_get_track(trace_catalog(asking->file), request->track);
    if (!holds_zones(track))
        return jd_fail(error, "there is no track %u that holds zones", request->track);
    trace_zone zone;
    bool exists = find_requested(asking, request, &zone) && take_step(asking, request->step, &zone);
    send_zone(asking, exists ? &zone : NULL, out);
    return true;
}

void reply_find(query *asking, const track_list *tracks, const char *text,
                const zone_request *origin, jd_buffer *out) {
    site_set sites = sites_containing(trace_catalog(asking->file), text);
    trace_zone zone;
    send_zone(asking, find_match(asking, tracks, &sites, origin, &zone) ? &zone : NULL, out);
    ARRAY_FREE(sites);
}

void reply_frame(query *asking, uint32_t set, uint64_t number, jd_buffer *out) {
    trace_zone frame;
    send_zone(asking, find_frame(asking, set, number, &frame) ? &frame : NULL, out);
}
