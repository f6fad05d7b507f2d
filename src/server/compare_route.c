// The page's comparison of two traces.
#include "analysis/frames.h"
#include "compare/print.h"
#include "server/answers.h"
#include "server/json.h"
#include "server/panel_replies.h"
#include "server/parameters.h"

static bool has_frames(const query *asking) {
    const catalog *all = trace_catalog(asking->file);
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++)
        if (catalog_get_track(all, id)->kind == TRACK_FRAMES && frame_count(asking->file, id))
            return true;
    return false;
}

static bool get_warm_up(const char *parameters, comparison_options *options, jd_error *error) {
    char text[UNIT_TEXT_SIZE];
    return !has_parameter(parameters, "warm_up") ||
           (get_text(parameters, "warm_up", text, sizeof text) > 0 &&
            parse_warm_up(text, options)) ||
           jd_fail(error, "the warm-up must be a number of frames, or a time such as 2s");
}

static bool put_changes(const build_runs *runs, change_options options, jd_buffer *body,
                        jd_error *error) {
    comparison_list compared;
    change_list changes;
    bool is_compared =
        compare_runs(runs, &compared, error) && list_changes(&compared, options, &changes, error);
    if (is_compared) {
        jd_printer json = json_printer(body);
        print_changes(&(document){&json, AS_JSON, 0}, &changes);
        jd_printer_free(&json);
        change_list_free(&changes);
    }
    comparison_list_free(&compared);
    return is_compared;
}

bool answer_compare(query *base, query *head, const char *parameters, jd_buffer *body,
                    jd_error *error) {
    build_runs runs = {.options = {.run_counts = {1, 1},
                                   .ignores_frames = !has_frames(base) || !has_frames(head)}};
    change_options options = {.limit = {true, REPLY_ROW_LIMIT}};
    if (!get_choice(parameters, "by", "path|zone|system", &options.by, error)) return false;
    options.depth = (optional_number){options.by == ROW_PER_PATH, REPORT_DEPTH_LIMIT};
    bool is_answered = get_warm_up(parameters, &runs.options, error) &&
                       add_run(&runs, BASE, base, error) && add_run(&runs, HEAD, head, error) &&
                       put_changes(&runs, options, body, error);
    build_runs_free(&runs);
    return is_answered;
}
