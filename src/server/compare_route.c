// The page's comparison of two traces.
#include "analysis/frames.h"
#include "compare/print.h"
#include "server/answers.h"
#include "server/json.h"
#include "server/panel_replies.h"
#include "server/parameters.h"

static bool has_frames(const query *asking) {
    return frame_count(asking->file, find_frame_set(asking->file, NULL));
}

static bool get_warm_up(const char *parameters, comparison_options *options, jd_error *error) {
    char text[UNIT_TEXT_SIZE];
    return !has_parameter(parameters, "warm_up") ||
           (get_text(parameters, "warm_up", text, sizeof text) > 0 &&
            parse_warm_up(text, options)) ||
           jd_fail(error, "the warm-up must be a number of frames, or a time such as 2s");
}

bool answer_compare(query *base, query *head, const char *parameters, jd_buffer *body,
                    jd_error *error) {
    comparison all = {.options = {.run_counts = {1, 1},
                                  .ignores_frames = !has_frames(base) || !has_frames(head)}};
    change_options options = {.limit = {true, REPLY_ROW_LIMIT}};
    bool is_read = get_choice(parameters, "by", "path|zone|system", &options.by, error) &&
                   get_warm_up(parameters, &all.options, error) &&
                   comparison_add(&all, BASE, base, error) &&
                   comparison_add(&all, HEAD, head, error);
    if (is_read) {
        options.depth = (optional_number){options.by == ROW_PER_PATH, REPORT_DEPTH_LIMIT};
        change_report changes = find_changes(&all, options);
        jd_printer json = json_printer(body);
        print_changes(&(document){&json, AS_JSON, 0}, &changes);
        jd_printer_free(&json);
        change_report_free(&changes);
    }
    comparison_free(&all);
    return is_read;
}
