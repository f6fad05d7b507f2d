#include "server/routes.h"

#include <string.h>

#include "analysis/zones.h"
#include "base/units.h"
#include "server/parameters.h"
#include "server/replies.h"
#include "server/settings.h"

// ---- Parameters

static bool get_depth(const char *parameters, uint32_t *depth, jd_error *error) {
    return get_optional_number(parameters, "depth", DEPTH_LIMIT - 1, depth, error);
}

static bool get_step(const char *parameters, zone_step *step, jd_error *error) {
    static const char *const names[] = {[STEP_NEXT] = "next",
                                        [STEP_PREVIOUS] = "previous",
                                        [STEP_PARENT] = "parent",
                                        [STEP_CHILD] = "child"};
    char text[sizeof "previous"];
    *step = STEP_NONE;
    if (!has_parameter(parameters, "step")) return true;
    if (get_text(parameters, "step", text, sizeof text) > 0)
        for (zone_step each = STEP_NEXT; each <= STEP_CHILD; each++)
            if (strcmp(text, names[each]) == 0) *step = each;
    return *step != STEP_NONE || jd_fail(error, "'step' must be next, previous, parent or child");
}

static bool get_zone_tracks(const char *parameters, const catalog *all, track_list *tracks,
                            jd_error *error) {
    char *text = copy_parameter(parameters, "tracks");
    bool is_valid = text != NULL;
    for (char *rest = text; is_valid && rest;) {
        uint64_t id = 0;
        is_valid = jd_parse_count(strsep(&rest, ","), TRACK_LIMIT, &id);
        const catalog_track *track = catalog_get_track(all, (uint32_t)id);
        is_valid = is_valid && holds_zones(track);
        if (is_valid) ARRAY_PUSH(*tracks, (uint32_t)id);
    }
    free(text);
    return is_valid || jd_fail(error, "'tracks' must be the ids of tracks that hold zones");
}

static bool get_zone(const char *parameters, zone_request *request, jd_error *error) {
    return get_track(parameters, "track", &request->track, error) &&
           get_window(parameters, &request->starts, error) &&
           get_number(parameters, "dur", 0, TIME_LIMIT, &request->duration, error) &&
           get_depth(parameters, &request->depth, error);
}

static bool get_tracks(const char *parameters, tile_request *request, jd_error *error) {
    char text[TILE_TRACK_LIMIT * sizeof "1048576"];
    bool is_valid = get_text(parameters, "tracks", text, sizeof text) > 0;
    for (char *rest = text; is_valid && rest;) {
        uint64_t id;
        is_valid = request->track_count < TILE_TRACK_LIMIT &&
                   jd_parse_count(strsep(&rest, ","), TRACK_LIMIT, &id);
        if (is_valid) request->tracks[request->track_count++] = (uint32_t)id;
    }
    return is_valid || jd_fail(error, "'tracks' must be 1 to %d track ids with commas between them",
                               TILE_TRACK_LIMIT);
}

// ---- Routes

static bool answer_trace(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    (void)parameters, (void)error;
    reply_trace(asking, body);
    return true;
}

static bool answer_diagnostics(query *asking, const char *parameters, jd_buffer *body,
                               jd_error *error) {
    (void)parameters, (void)error;
    reply_diagnostics(asking->file, body);
    return true;
}

static bool answer_tile(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    tile_request request = {0};
    int64_t width;
    if (!get_tracks(parameters, &request, error) ||
        !get_window(parameters, &request.window, error) ||
        !get_number(parameters, "width", 1, TILE_WIDTH_LIMIT, &width, error) ||
        !get_depth(parameters, &request.depth, error))
        return false;
    request.width = (uint32_t)width;
    return reply_tile(asking, &request, body, error);
}

static bool answer_zone(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    zone_request request = {0};
    return get_zone(parameters, &request, error) && get_step(parameters, &request.step, error) &&
           reply_zone(asking, &request, body, error);
}

static bool answer_find(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    char text[1024];
    if (get_text(parameters, "text", text, sizeof text) <= 0)
        return jd_fail(error, "'text' must be 1 to %zu bytes", sizeof text - 1);
    zone_request origin = {0};
    track_list tracks = {0};
    bool is_valid =
        (has_parameter(parameters, "track")
             ? get_zone(parameters, &origin, error)
             : get_number(parameters, "from", 0, TIME_LIMIT - 1, &origin.starts.from, error)) &&
        get_step(parameters, &origin.step, error) &&
        get_zone_tracks(parameters, trace_catalog(asking->file), &tracks, error);
    if (is_valid) reply_find(asking, &tracks, text, &origin, body);
    ARRAY_FREE(tracks);
    return is_valid;
}

static bool get_highlighted(const char *parameters, const catalog *all, site_set *sites,
                            jd_error *error) {
    char *name = copy_parameter(parameters, "name"), *text = copy_parameter(parameters, "text");
    bool is_valid = (name == NULL) != (text == NULL);
    if (is_valid) *sites = name ? sites_named(all, name, NULL) : sites_containing(all, text);
    free(name);
    free(text);
    return is_valid || jd_fail(error, "give either 'name' or 'text'");
}

static bool answer_highlight(query *asking, const char *parameters, jd_buffer *body,
                             jd_error *error) {
    const catalog *all = trace_catalog(asking->file);
    track_list tracks = {0};
    site_set sites = {0};
    time_range window;
    int64_t width;
    bool is_valid = get_zone_tracks(parameters, all, &tracks, error) &&
                    get_window(parameters, &window, error) &&
                    get_number(parameters, "width", 1, TILE_WIDTH_LIMIT, &width, error) &&
                    get_highlighted(parameters, all, &sites, error);
    if (is_valid) reply_highlight(asking, &tracks, &sites, window, (uint32_t)width, body);
    ARRAY_FREE(tracks);
    ARRAY_FREE(sites);
    return is_valid;
}

static bool answer_occupied(query *asking, const char *parameters, jd_buffer *body,
                            jd_error *error) {
    time_range window;
    if (!get_window(parameters, &window, error)) return false;
    reply_occupied(asking, window, body);
    return true;
}

static bool answer_flows(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    time_range window;
    if (!get_window(parameters, &window, error)) return false;
    reply_flows(asking, window, body);
    return true;
}

static bool answer_message(query *asking, const char *parameters, jd_buffer *body,
                           jd_error *error) {
    time_range window;
    int level;
    if (!get_window(parameters, &window, error) || !get_level(parameters, &level, error))
        return false;
    reply_message(asking, window, (uint32_t)level, body);
    return true;
}

static void tell_traces(size_t traces, jd_buffer *body) {
    jd_put_format(body, "{\"count\": %zu}\n", traces);
}

static void tell_settings(size_t traces, jd_buffer *body) {
    (void)traces;
    settings_load(body);
}

static int store_settings(const jd_buffer *body, jd_error *error) {
    if (settings_look_sound(body)) return settings_save(body, error) ? HTTP_OK : HTTP_SERVER_ERROR;
    jd_fail(error, "the settings must be a JSON object of at most %d bytes", SETTINGS_SIZE_LIMIT);
    return HTTP_BAD_REQUEST;
}

static bool answer_frame(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    uint32_t set;
    int64_t number;
    if (!get_frame_set(parameters, trace_catalog(asking->file), &set, error) ||
        !get_number(parameters, "frame", 0, TIME_LIMIT - 1, &number, error))
        return false;
    reply_frame(asking, set, (uint64_t)number, body);
    return true;
}

static const route routes[] = {
    {"", "text/html; charset=utf-8", .file = &embedded_index_html},
    {"icon.svg", "image/svg+xml", .file = &embedded_icon_svg},
    {"viewer.css", "text/css; charset=utf-8", .file = &embedded_viewer_css},
    {"viewer.js", "text/javascript; charset=utf-8", .file = &embedded_viewer_js},
    {"api/traces", "application/json", .tell = tell_traces},
    {"api/settings", "application/json", .tell = tell_settings, .store = store_settings},
    {"api/trace", "application/json", .answer = answer_trace, .catches_up = true},
    {"api/diagnostics", "application/json", .answer = answer_diagnostics},
    {"api/tile", "application/octet-stream", .answer = answer_tile},
    {"api/occupied", "application/json", .answer = answer_occupied, .is_slow = true},
    {"api/flows", "application/json", .answer = answer_flows},
    {"api/fences", "application/json", .answer = answer_fences, .is_slow = true},
    {"api/arrows", "application/json", .answer = answer_arrows, .is_slow = true},
    {"api/message", "application/json", .answer = answer_message},
    {"api/find", "application/json", .answer = answer_find, .is_slow = true},
    {"api/highlight", "application/json", .answer = answer_highlight, .is_slow = true},
    {"api/zone", "application/json", .answer = answer_zone},
    {"api/frame", "application/json", .answer = answer_frame},
    {"api/hitch", "application/json", .answer = answer_hitch, .is_slow = true},
    {"api/hitches", "application/json", .answer = answer_hitches, .is_slow = true},
    {"api/explain", "application/json", .answer = answer_explain, .is_slow = true},
    {"api/report", "application/json", .answer = answer_report, .is_slow = true},
    {"api/colors", "application/json", .answer = answer_colors},
    {"api/extreme", "application/json", .answer = answer_extreme, .is_slow = true},
    {"api/histogram", "application/json", .answer = answer_histogram, .is_slow = true},
    {"api/registers", "application/json", .answer = answer_registers, .is_slow = true},
    {"api/series", "application/json", .answer = answer_series, .is_slow = true},
    {"api/counters", "application/json", .answer = answer_counters, .is_slow = true},
    {"api/frequency", "application/json", .answer = answer_frequency, .is_slow = true},
    {"api/log", "application/json", .answer = answer_log, .is_slow = true},
    {"api/compare", "application/json", .answer_pair = answer_compare, .is_slow = true},
    {"api/sql", "application/json", .answer = answer_sql, .is_slow = true},
};

const route *find_route(const char *path) {
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i].path, path) == 0) return &routes[i];
    return NULL;
}
