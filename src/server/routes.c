#include "server/routes.h"

#include <string.h>

#include "base/units.h"
#include "server/panel_routes.h"
#include "server/parameters.h"
#include "server/replies.h"

// ---- Parameters

static bool get_depth(const char *parameters, uint32_t *depth, jd_error *error) {
    int64_t number = 0;
    bool is_valid = !has_parameter(parameters, "depth") ||
                    get_number(parameters, "depth", 0, DEPTH_LIMIT - 1, &number, error);
    *depth = (uint32_t)number;
    return is_valid;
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
    int64_t track;
    if (!get_number(parameters, "track", 1, TRACK_LIMIT, &track, error) ||
        !get_window(parameters, &request.starts, error) ||
        !get_number(parameters, "dur", 0, TIME_LIMIT, &request.duration, error) ||
        !get_depth(parameters, &request.depth, error))
        return false;
    request.track = (uint32_t)track;
    return reply_zone(asking, &request, body, error);
}

static bool answer_frame(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    int64_t set, number;
    return get_number(parameters, "track", 1, TRACK_LIMIT, &set, error) &&
           get_number(parameters, "number", 0, TIME_LIMIT - 1, &number, error) &&
           reply_frame(asking, (uint32_t)set, (uint64_t)number, body, error);
}

static const route routes[] = {
    {"", "text/html; charset=utf-8", .file = &embedded_index_html},
    {"icon.svg", "image/svg+xml", .file = &embedded_icon_svg},
    {"viewer.css", "text/css; charset=utf-8", .file = &embedded_viewer_css},
    {"viewer.js", "text/javascript; charset=utf-8", .file = &embedded_viewer_js},
    {"api/trace", "application/json", .answer = answer_trace},
    {"api/diagnostics", "application/json", .answer = answer_diagnostics},
    {"api/tile", "application/octet-stream", .answer = answer_tile},
    {"api/zone", "application/json", .answer = answer_zone},
    {"api/frame", "application/json", .answer = answer_frame},
    {"api/report", "application/json", .answer = answer_report, .is_slow = true},
    {"api/extreme", "application/json", .answer = answer_extreme, .is_slow = true},
    {"api/histogram", "application/json", .answer = answer_histogram, .is_slow = true},
    {"api/registers", "application/json", .answer = answer_registers, .is_slow = true},
    {"api/series", "application/json", .answer = answer_series, .is_slow = true},
    {"api/counters", "application/json", .answer = answer_counters, .is_slow = true},
    {"api/log", "application/json", .answer = answer_log, .is_slow = true},
    {"api/sql", "application/json", .answer = answer_sql, .is_slow = true},
};

const route *find_route(const char *path) {
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i].path, path) == 0) return &routes[i];
    return NULL;
}
