// The parameters of the panels.
#include <string.h>

#include "analysis/frames.h"
#include "base/units.h"
#include "server/answers.h"
#include "server/panel_replies.h"
#include "server/parameters.h"

// ---- Parameters

typedef bool track_test(track_kind kind);

static bool is_thread(track_kind kind) { return kind == TRACK_THREAD; }

static bool has_zones(track_kind kind) {
    return track_kinds[kind].is_public && track_kinds[kind].form == FORM_ZONES;
}

static bool has_samples(track_kind kind) { return track_kinds[kind].form == FORM_SAMPLES; }

static bool mark_listed(char *list, bool *is_listed, uint32_t track_end, jd_error *error) {
    for (char *rest = *list ? list : NULL; rest;) {
        uint64_t id;
        if (!jd_parse_count(strsep(&rest, ","), track_end - 1, &id) || !id)
            return jd_fail(error, "'tracks' must be ids of tracks with commas between them");
        is_listed[id] = true;
    }
    return true;
}

// Keeps the listed tracks that `suits` accepts, or without a list all that `by_default` does.
// The caller frees the tracks, even after a failure.
static bool get_scope(const query *asking, const char *parameters, track_test *suits,
                      track_test *by_default, panel_scope *scope, jd_error *error) {
    *scope = (panel_scope){0};
    if (!get_optional_window(parameters, &scope->range, error)) return false;

    const catalog *all = trace_catalog(asking->file);
    uint32_t end = GREATER(catalog_end(all, TABLE_TRACKS), 1);
    bool *is_listed = jd_alloc(end, sizeof *is_listed);
    char *list = copy_parameter(parameters, "tracks");
    bool is_valid = !list || mark_listed(list, is_listed, end, error);
    for (uint32_t id = 1; is_valid && id < end; id++) {
        const catalog_track *track = catalog_get_track(all, id);
        track_kind kind = (track_kind)track->kind;
        if (track->exists && (list ? is_listed[id] && suits(kind) : by_default(kind)))
            ARRAY_PUSH(scope->tracks, id);
    }
    free(list);
    free(is_listed);
    return is_valid;
}

static site_set get_sites(const query *asking, const char *parameters) {
    char *name = copy_parameter(parameters, "name"), *system = copy_parameter(parameters, "system");
    site_set sites = sites_named(trace_catalog(asking->file), name, system);
    free(name);
    free(system);
    return sites;
}

static bool get_frames(const query *asking, const char *parameters, uint32_t *set,
                       jd_error *error) {
    *set = find_frame_set(asking->file, NULL);
    return !has_parameter(parameters, "frame_track") ||
           get_frame_set(parameters, trace_catalog(asking->file), set, error);
}

// ---- Timers

bool answer_report(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    static const report_view views[] = {BY_ZONE, BY_SYSTEM, BY_TREE};
    int view;
    if (!get_choice(parameters, "by", "zone|system|tree", &view, error)) return false;
    char *callers = copy_parameter(parameters, "callers");
    char *callees = copy_parameter(parameters, "callees");
    report_options options = {.by = (int)views[view], .callers = callers, .callees = callees};
    panel_scope scope;
    bool is_answered = get_scope(asking, parameters, has_zones, is_thread, &scope, error) &&
                       jd_check_report_flags(&options, error) &&
                       reply_report(asking, &scope, options, body, error);
    ARRAY_FREE(scope.tracks);
    free(callers);
    free(callees);
    return is_answered;
}

bool answer_colors(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    (void)parameters, (void)error;
    reply_colors(trace_catalog(asking->file), body);
    return true;
}

bool answer_extreme(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    panel_scope scope;
    int which;
    bool is_valid = get_scope(asking, parameters, has_zones, is_thread, &scope, error) &&
                    get_choice(parameters, "which", "longest|shortest", &which, error);
    site_set sites = get_sites(asking, parameters);
    if (is_valid) reply_extreme(asking, &scope, &sites, which ? SHORTEST : LONGEST, body);
    ARRAY_FREE(sites);
    ARRAY_FREE(scope.tracks);
    return is_valid;
}

bool answer_histogram(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    panel_scope scope;
    bool is_valid = get_scope(asking, parameters, has_zones, is_thread, &scope, error);
    site_set sites = get_sites(asking, parameters);
    if (is_valid) reply_histogram(asking, &scope, &sites, body);
    ARRAY_FREE(sites);
    ARRAY_FREE(scope.tracks);
    return is_valid;
}

// ---- Registers

bool answer_registers(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    panel_scope scope;
    uint32_t frame_set;
    bool is_valid = get_scope(asking, parameters, is_thread, is_thread, &scope, error) &&
                    get_frames(asking, parameters, &frame_set, error);
    if (is_valid) reply_registers(asking, &scope, frame_set, body);
    ARRAY_FREE(scope.tracks);
    return is_valid;
}

bool answer_series(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    series_request request = {0};
    uint32_t id;
    int64_t first, count, points, site;
    if (!get_track(parameters, "track", &id, error) ||
        !get_number(parameters, "frame", 0, TIME_LIMIT, &first, error) ||
        !get_number(parameters, "frames", 1, TIME_LIMIT, &count, error) ||
        !get_number(parameters, "points", 1, SERIES_WIDTH_LIMIT, &points, error) ||
        !get_frames(asking, parameters, &request.frame_set, error))
        return false;
    request.numbers = (time_range){first, first + count};
    request.width = (uint32_t)points;

    const catalog *all = trace_catalog(asking->file);
    const catalog_track *track = catalog_get_track(all, id);
    if (track->kind == TRACK_VALUES) {
        reply_value_series(asking, id, request, body);
        return true;
    }
    if (!track->exists || track->kind != TRACK_THREAD)
        return jd_fail(error, "track %u is neither a thread nor a register's value", id);
    if (!get_number(parameters, "site", 0, SITE_LIMIT, &site, error)) return false;
    reply_time_series(asking, id, (uint32_t)site, request, body);
    return true;
}

// ---- Counters, the log and SQL

bool answer_counters(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    panel_scope scope;
    bool is_valid = get_scope(asking, parameters, has_samples, has_samples, &scope, error);
    if (is_valid) reply_counters(asking, &scope, body);
    ARRAY_FREE(scope.tracks);
    return is_valid;
}

bool answer_log(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    panel_scope scope;
    int level;
    uint32_t skip;
    bool is_valid = get_scope(asking, parameters, has_zones, is_thread, &scope, error) &&
                    get_level(parameters, &level, error) &&
                    get_optional_number(parameters, "skip", UINT32_MAX, &skip, error);
    char *text = copy_parameter(parameters, "text");
    if (is_valid)
        reply_log(asking, (log_filter){scope.range, &scope.tracks, (uint32_t)level, text, skip},
                  body);
    free(text);
    ARRAY_FREE(scope.tracks);
    return is_valid;
}

bool answer_sql(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    char *text = copy_parameter(parameters, "query");
    bool is_answered = text ? reply_sql(asking, text, body, error)
                            : jd_fail(error, "'query' must be a statement of SQL");
    free(text);
    return is_answered;
}
