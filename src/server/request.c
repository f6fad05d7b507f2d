#include "server/request.h"

#include <civetweb.h>
#include <stdio.h>
#include <string.h>

#include "analysis/frames.h"

// ---- Parameters

// NULL if it is absent.
static char *copy_parameter(const char *query_string, const char *name) {
    size_t size = strlen(query_string) + 1; // decoding only shortens
    char *text = jd_alloc_uncleared(size);
    if (mg_get_var(query_string, size - 1, name, text, size) >= 0) return text;
    free(text);
    return NULL;
}

// They have to last as long as the options that point at them.
typedef ARRAY(char *) parameter_texts;

static void free_texts(parameter_texts *texts) {
    for (size_t i = 0; i < texts->count; i++) free(texts->items[i]);
    ARRAY_FREE(*texts);
}

static bool read_parameters(const char *query_string, const flag *flags, void *options,
                            parameter_texts *texts, jd_error *error) {
    for (const flag *row = flags; row && row->name; row++) {
        char name[32], quoted[sizeof name + 2];
        snprintf(name, sizeof name, "%s", row->name + strlen("--"));
        for (char *dash; (dash = strchr(name, '-'));) *dash = '_';
        snprintf(quoted, sizeof quoted, "'%s'", name);

        char *value = copy_parameter(query_string, name);
        if (!value && row->is_required) return jd_fail(error, "%s must be given", quoted);
        if (!value) continue;
        ARRAY_PUSH(*texts, value);
        flag as_named = *row;
        as_named.name = quoted;
        if (!jd_set_flag(&as_named, options, value, error)) return false;
    }
    return true;
}

bool read_count(const char *query_string, const char *name, int64_t most, optional_number *count,
                jd_error *error) {
    const flag flags[] = {{name, FLAG_COUNT, .most = most}, {0}};
    parameter_texts texts = {0};
    *count = (optional_number){.given = false};
    bool is_valid = read_parameters(query_string, flags, count, &texts, error);
    free_texts(&texts);
    return is_valid;
}

// ---- What any question may have

typedef struct {
    optional_number from, to, frame_track;
    const char *tracks;
} scope_options;

static const flag range_parameters[] = {
    {"--from", FLAG_COUNT, offsetof(scope_options, from), .most = TIME_LIMIT - 1},
    {"--to", FLAG_COUNT, offsetof(scope_options, to), .most = TIME_LIMIT},
    {0},
};

static const flag track_parameters[] = {
    {"--frame-track", FLAG_COUNT, offsetof(scope_options, frame_track), .least = 1,
     .most = TRACK_LIMIT},
    {"--tracks", FLAG_TEXT, .field = offsetof(scope_options, tracks)},
    {0},
};

static bool choose_window(const scope_options *scope, question *asked, jd_error *error) {
    asked->range = (time_range){0, TIME_LIMIT};
    if (!scope->from.given && !scope->to.given) return true;
    asked->range = (time_range){scope->from.value, scope->to.value};
    return (scope->from.given && asked->range.from < asked->range.to) ||
           jd_fail(error, "'from' and 'to' must both be given, and 'to' must be the later");
}

static bool choose_frame_set(const scope_options *scope, question *asked, jd_error *error) {
    asked->is_set_chosen = scope->frame_track.given;
    if (!asked->is_set_chosen) {
        asked->frame_set = find_frame_set(asked->asking->file, NULL);
        return true;
    }
    asked->frame_set = (uint32_t)scope->frame_track.value;
    return catalog_get_track(asked->all, asked->frame_set)->kind == TRACK_FRAMES ||
           jd_fail(error, "there is no track %u that holds frames", asked->frame_set);
}

// Keeps the listed tracks that suit the answer, or without a list all that do by default.
static bool choose_tracks(const answer *which, const char *list, question *asked, jd_error *error) {
    track_list listed = {0};
    if (list && !parse_track_list(asked->all, list, &listed, error)) return false;
    uint32_t end = GREATER(catalog_end(asked->all, TABLE_TRACKS), 1);
    bool *is_listed = jd_alloc(end, sizeof *is_listed);
    for (size_t i = 0; i < listed.count; i++) is_listed[listed.items[i]] = true;
    bool (*suits)(track_kind) =
        list || !which->suits_by_default ? which->suits : which->suits_by_default;
    for (uint32_t id = 1; id < end; id++) {
        const catalog_track *track = catalog_get_track(asked->all, id);
        if (track->exists && (!list || is_listed[id]) && suits((track_kind)track->kind))
            ARRAY_PUSH(asked->tracks, id);
    }
    free(is_listed);
    ARRAY_FREE(listed);
    return true;
}

static bool read_question(const answer *which, const char *query_string, question *asked,
                          void *options, parameter_texts *texts, jd_error *error) {
    scope_options scope = {.tracks = NULL};
    return read_parameters(query_string, which->takes_range ? range_parameters : NULL, &scope,
                           texts, error) &&
           read_parameters(query_string, track_parameters, &scope, texts, error) &&
           read_parameters(query_string, which->parameters, options, texts, error) &&
           (!which->check || which->check(options, error)) && choose_window(&scope, asked, error) &&
           choose_frame_set(&scope, asked, error) &&
           (!which->suits || choose_tracks(which, scope.tracks, asked, error));
}

bool answer_request(const answer *which, query *asking, query *second, const char *query_string,
                    jd_buffer *body, jd_error *error) {
    void *options = default_options(which);
    parameter_texts texts = {0};
    jd_printer printer = {.on_line = jd_line_to_buffer, .context = body};
    jd_sink out = {&printer, .format = FORMAT_JSON};
    question asked = {asking,       trace_catalog(asking->file), &out, options, .second = second,
                      .bytes = body};
    bool is_answered = read_question(which, query_string, &asked, options, &texts, error) &&
                       which->give(&asked, error);
    jd_printer_free(&printer);
    free_texts(&texts);
    ARRAY_FREE(asked.tracks);
    free(options);
    return is_answered;
}
