// The page's comparison of two traces.
#include "compare/print.h"
#include "table/feature.h"

static bool put_changes(jd_sink *out, const build_runs *runs, const build_tags *tags,
                        change_options options, jd_error *error) {
    comparison_list compared;
    change_list changes;
    bool is_compared =
        compare_runs(runs, &compared, error) && list_changes(&compared, options, &changes, error);
    if (is_compared) {
        print_changes(&(document){out->printer, AS_JSON, out}, &changes, tags);
        change_list_free(&changes);
    }
    comparison_list_free(&compared);
    return is_compared;
}

typedef struct {
    int by; // a row_grouping
    const char *warm_up;
} route_options;

static const flag parameters[] = {
    {"--by", FLAG_CHOICE, offsetof(route_options, by), .value_name = "path|zone|system"},
    {"--warm-up", FLAG_TEXT, .field = offsetof(route_options, warm_up)},
    {0},
};

static bool give_changes(const question *asked, jd_error *error) {
    const route_options *given = asked->options;
    query *base = asked->asking, *head = asked->second;
    bool have_frames = trace_items_of_kind(base->file, TRACK_FRAMES) &&
                       trace_items_of_kind(head->file, TRACK_FRAMES);
    build_runs runs = {.options = {.run_counts = {1, 1}, .ignores_frames = !have_frames}};
    if (given->warm_up && !parse_warm_up(given->warm_up, &runs.options))
        return jd_fail(error, "the warm-up must be a number of frames, or a time such as 2s");
    change_options options = {.by = given->by,
                              .limit = {true, REPLY_ROW_LIMIT},
                              .depth = {given->by == ROW_PER_PATH, REPLY_DEPTH_LIMIT}};
    build_tags tags = {0};
    add_run_tags(&tags, BASE, base);
    add_run_tags(&tags, HEAD, head);
    bool is_answered = add_run(&runs, BASE, base, error) && add_run(&runs, HEAD, head, error) &&
                       put_changes(asked->out, &runs, &tags, options, error);
    build_tags_free(&tags);
    build_runs_free(&runs);
    return is_answered;
}

static const answer compare_route = {"compare", give_changes,
                                     PARAMETERS(parameters, route_options, 0),
                                     .needs_two_traces = true, .is_slow = true};

const feature compare_feature = {.routes = {&compare_route}};
