#include "analysis/explain/explain.h"

#include <unistd.h>

#include "cli/command.h"
#include "cli/input.h"

typedef struct {
    optional_number worst;
    format_options format;
} explain_options;

static int run_explain(const command *self, char **words, int count) {
    static const flag flags[] = {
        {"--worst", FLAG_COUNT, offsetof(explain_options, worst), "N",
         "look into the N longest hitches (default: 20)", NULL},
        {0},
    };
    explain_options options = {.worst.value = 20};
    range_options stretch = {0};
    flag_group groups[] = {
        {flags, &options}, {range_flags, &stretch}, {jd_format_flags, &options.format}, {0}};
    parse_command_line(self, groups, words, count, 1, 1);
    jd_error error;
    if (!options.worst.value) {
        jd_fail(&error, "--worst takes a number above 0");
        return refuse_usage(self, &error);
    }

    trace *file = open_trace(words[0], false);
    if (!file) return EXIT_UNUSABLE;

    query asking = query_start(file, NULL);
    time_range range;
    uint32_t set;
    bool chosen = choose_range(&asking, &stretch, &range, &set, &error);
    if (chosen && !set)
        chosen = jd_fail(&error,
                         "%s has no frames to explain. A program marks them with JUDDER_FRAME(); "
                         "for another tool's trace, --frames-from names the zone that starts one",
                         trace_path(file));
    if (chosen) {
        explanations found =
            stretch.frame.given ? explain_frame(&asking, set, (uint64_t)stretch.frame.value)
                                : explain_hitches(&asking, set, range, (size_t)options.worst.value);
        print_explanations(standard_output(), trace_catalog(file), &found,
                           jd_chosen_format(options.format), jd_terminal_width(STDOUT_FILENO));
        explanations_free(&found);
    }
    query_end(&asking);
    close_trace(file);
    return chosen ? EXIT_OK : refuse(&error);
}

const command explain_command = {
    "explain",         "Say why the worst frames took so long",
    "TRACE [OPTIONS]", "run.judder --frame 170",
    run_explain,
};
