#include <limits.h>

#include "cli/builds.h"
#include "cli/input.h"
#include "compare/print.h"
#include "os/terminal.h"

static change_options given;
static build_options builds;

static const flag flags[] = {
    {"--by", FLAG_CHOICE, offsetof(change_options, by), "path|zone|system",
     .help = "what a row is (default: path)"},
    {"--sort", FLAG_CHOICE, offsetof(change_options, sort), "total|self",
     .help = "the time whose largest change comes first (default: total)"},
    {"--depth", FLAG_COUNT, offsetof(change_options, depth), "N",
     .help = "only paths of up to N zones"},
    {"--limit", FLAG_COUNT, offsetof(change_options, limit), "N",
     .help = "only the first N rows (default: 25, or all in JSON and CSV)"},
    {0},
};

// Two traces with no flag before them are a base and a head.
static bool take_pair(char **words, int count, jd_error *error) {
    if (!count) return true;
    if (count != SIDES || builds.traces[BASE].count || builds.traces[HEAD].count)
        return jd_fail(error, "put --base or --head before '%s'", words[0]);
    for (side which = BASE; which < SIDES; which++)
        builds.traces[which] = (text_list){{words[which]}, 1};
    return true;
}

static bool check_depth(jd_error *error) {
    if (!given.depth.given) return true;
    if (given.by != ROW_PER_PATH) return jd_fail(error, "--depth is for --by path");
    return given.depth.value || jd_fail(error, "--depth counts from 1");
}

static int print_pair(const build_pair *pair) {
    jd_error error;
    change_list changes;
    if (!list_changes(&pair->compared, given, &changes, &error)) return refuse(&error);
    jd_sink out = standard_sink();
    document to = chosen_document(&builds, &out);
    print_changes(&to, &changes, &pair->tags);
    if (to.format == AS_CSV || !is_terminal(stdout)) warn_of_problems(pair);
    change_list_free(&changes);
    return EXIT_OK;
}

static int run_compare(const command *self, char **words, int count) {
    jd_error error;
    if (!take_pair(words, count, &error) || !check_depth(&error) ||
        !check_build_options(&builds, true, &error))
        return refuse_usage(self, &error);

    build_pair pair;
    int status = read_builds(&builds, false, &pair) ? print_pair(&pair) : EXIT_UNUSABLE;
    build_pair_free(&pair);
    return status;
}

const command compare_command = {
    .name = "compare",
    .purpose = "Show what has changed between the runs of two builds",
    .usage = "(--base TRACE... --head TRACE... | TRACE TRACE) [OPTIONS]",
    .details = "It gives the percentiles of frame time and each zone's time per frame, before and "
               "after, largest change first. With four runs or more on each side, the intervals "
               "cover the noise between runs.",
    .examples = {{"One run of each build", "before.judder after.judder"},
                 {"Several, without their first frames",
                  "--base main/*.judder --head branch/*.judder --warm-up 10"}},
    .groups = {{build_flags, &builds}, {flags, &given}, INPUT_FLAGS, FORMAT_FLAGS},
    .most_words = INT_MAX,
    .run = run_compare,
};
