// The routes that find one zone for the page, and say all that is known of it.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/arguments.h"
#include "analysis/frames.h"
#include "analysis/states.h"
#include "answers/columns.h"
#include "store/events/cursor.h"

enum { ARGUMENTS_LISTED = 64 };

// Next and previous keep to the track and the depth.
enum { STEP_NONE = -1, STEP_NEXT, STEP_PREVIOUS, STEP_PARENT, STEP_CHILD };

// All that a run of a tile tells about its longest zone.
typedef struct {
    optional_number track, depth, from, to, duration;
    int step;
    const char *text;
} zone_request;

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
    filter.starts = (time_range){request->from.value, request->to.value};
    filter.durations = (time_range){request->duration.value, request->duration.value + 1};
    trace_zone like = {.track = (uint32_t)request->track.value,
                       .depth = (uint32_t)request->depth.value};
    if (find_at_depth(asking, like, filter, WALK_FORWARD, (trace_zone){0}, found)) return true;
    // A zone that was open in an earlier edition has become longer.
    filter.durations.to = INT64_MAX;
    return trace_get_facts(asking->file).edition &&
           find_at_depth(asking, like, filter, WALK_FORWARD, (trace_zone){0}, found);
}

// Zones are numbered as they end: a parent after its children, and neighbours in their order.
static bool take_step(query *asking, int step, trace_zone *zone) {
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
    trace_zone from = {.start = origin->from.value};
    if (origin->track.given) find_requested(asking, origin, &from);
    for (; find_neighbour_zone(asking, tracks, sites, &from, direction, found); from = *found)
        if (!look_alike(found, &from)) return true;
    from = (trace_zone){.start = direction == WALK_FORWARD ? 0 : TIME_LIMIT};
    return find_neighbour_zone(asking, tracks, sites, &from, direction, found);
}

// ---- Describing

// As a string, since JavaScript would round a large integer and JSON has no NaN.
static void put_argument(const question *asked, const trace_argument *argument) {
    cell_reader reader = start_reading_cells(asked->asking, false);
    jd_printer number = {0};
    table_cell value = argument_value(&reader, argument);
    if (value.type == CELL_REAL && !isfinite(value.real)) {
        snprintf(reader.text, sizeof reader.text, "%g", value.real);
        value = jd_text_cell(reader.text);
    }
    jd_begin_object(asked->out, NULL);
    jd_put_value(asked->out, "key", jd_text_cell(catalog_string(asked->all, argument->key)));
    jd_put_value(asked->out, "text", jd_text_cell(jd_cell_text(&number, value, false)));
    jd_end(asked->out);
    jd_printer_free(&number);
}

static void put_arguments(const question *asked, const trace_zone *zone) {
    if (!trace_find_track(asked->asking->file, TRACK_ARGUMENTS)) return;
    argument_claim claim = find_claim(asked->asking, zone);
    size_t listed = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, asked->asking, &argument_events,
                       (time_range){zone->start, zone->start + 1}, WALK_FORWARD);
    for (const trace_argument *next;
         listed < ARGUMENTS_LISTED && (next = event_cursor_next(&cursor));) {
        if (!is_claimed(&claim, next)) continue;
        put_argument(asked, next);
        listed++;
    }
    event_cursor_end(&cursor);
}

static void put_states(const question *asked, const trace_zone *zone) {
    static const char *const keys[THREAD_STATES] = {"running_ns", "sleeping_ns", "preempted_ns"};
    int64_t times[THREAD_STATES];
    bool is_known = catalog_get_track(asked->all, zone->track)->kind == TRACK_THREAD &&
                    split_by_state(asked->asking, catalog_lane_owner(asked->all, zone->track),
                                   (time_range){zone->start, zone->end}, times);
    for (int state = 0; state < THREAD_STATES; state++)
        jd_put_value(asked->out, keys[state], is_known ? time_cell(times[state]) : NULL_CELL);
}

// `zone` is NULL if there is none.
static bool put_zone(const question *asked, const trace_zone *zone) {
    static const table_view view = {zone_columns,
                                    "track_id depth number start_ns dur_ns self_ns unfinished name "
                                    "system function file line",
                                    .never_null = "system function file line"};
    if (!zone) {
        jd_put_value(asked->out, NULL, NULL_CELL);
        return true;
    }
    jd_begin_object(asked->out, NULL);
    put_record(asked->asking, asked->out, &view, zone);
    put_states(asked, zone);
    jd_begin_list(asked->out, "arguments");
    put_arguments(asked, zone);
    jd_end(asked->out);
    jd_end(asked->out);
    return true;
}

// ---- Routes

// A search need not start from a zone, and so needs none of the first three.
static const flag zone_parameters[] = {
    {"--track", FLAG_COUNT, offsetof(zone_request, track), .least = 1, .most = TRACK_LIMIT},
    {"--to", FLAG_COUNT, offsetof(zone_request, to), .most = TIME_LIMIT},
    {"--dur", FLAG_COUNT, offsetof(zone_request, duration), .most = TIME_LIMIT},
    {"--from", FLAG_COUNT, offsetof(zone_request, from), .most = TIME_LIMIT - 1,
     .is_required = true},
    {"--depth", FLAG_COUNT, offsetof(zone_request, depth), .most = DEPTH_LIMIT - 1},
    {"--step", FLAG_CHOICE, offsetof(zone_request, step),
     .value_name = "next|previous|parent|child"},
    {"--text", FLAG_TEXT, .field = offsetof(zone_request, text)},
    {0},
};

static bool check_zone(const void *options, jd_error *error) {
    const zone_request *request = options;
    return (request->track.given && request->duration.given &&
            request->to.value > request->from.value) ||
           jd_fail(error, "a zone needs 'track', 'dur', and a 'to' that is after 'from'");
}

// The first zone that fits, or the one a step from it.
static bool give_zone(const question *asked, jd_error *error) {
    const zone_request *request = asked->options;
    uint32_t track = (uint32_t)request->track.value;
    if (!holds_zones(catalog_get_track(asked->all, track)))
        return jd_fail(error, "there is no track %u that holds zones", track);
    trace_zone zone;
    bool exists = find_requested(asked->asking, request, &zone) &&
                  take_step(asked->asking, request->step, &zone);
    return put_zone(asked, exists ? &zone : NULL);
}

static const answer zone_route = {
    "zone",
    give_zone,
    PARAMETERS(zone_parameters, zone_request, .step = STEP_NONE),
    .check = check_zone,
};

static bool check_search(const void *options, jd_error *error) {
    enum { TEXT_LIMIT = 1023 };
    const zone_request *origin = options;
    if (!origin->text || !*origin->text || strlen(origin->text) > TEXT_LIMIT)
        return jd_fail(error, "'text' must be 1 to %d bytes", TEXT_LIMIT);
    return !origin->track.given || check_zone(origin, error);
}

// The next or previous zone whose name contains the text, in any case, going round at the ends.
static bool give_match(const question *asked, jd_error *error) {
    (void)error;
    const zone_request *origin = asked->options;
    site_set sites = sites_containing(asked->all, origin->text);
    trace_zone zone;
    bool exists = find_match(asked->asking, &asked->tracks, &sites, origin, &zone);
    ARRAY_FREE(sites);
    return put_zone(asked, exists ? &zone : NULL);
}

static const answer find_route = {
    "find",
    give_match,
    PARAMETERS(zone_parameters, zone_request, .step = STEP_NONE),
    .check = check_search,
    .suits = is_zone_kind,
    .suits_by_default = is_marked_kind,
    .is_slow = true,
};

static const flag frame_parameters[] = {
    {"--frame", FLAG_COUNT, .most = TIME_LIMIT - 1, .is_required = true},
    {0},
};

static bool give_frame(const question *asked, jd_error *error) {
    (void)error;
    const optional_number *number = asked->options;
    trace_zone frame;
    bool exists = find_frame(asked->asking, asked->frame_set, (uint64_t)number->value, &frame);
    return put_zone(asked, exists ? &frame : NULL);
}

static const answer frame_route = {"frame", give_frame,
                                   PARAMETERS(frame_parameters, optional_number, 0)};

const feature zone_lookup_feature = {.routes = {&zone_route, &find_route, &frame_route}};
