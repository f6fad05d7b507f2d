#include "cli/builds.h"
#include "compare/print.h"

static const flag flags[] = {
    {"--by", FLAG_CHOICE, offsetof(change_options, by), "path|zone|system",
     "what a row is (default: path)", NULL},
    {"--sort", FLAG_CHOICE, offsetof(change_options, sort), "total|self",
     "the time whose largest change comes first (default: total)", NULL},
    {"--depth", FLAG_COUNT, offsetof(change_options, depth), "N", "only paths of up to N zones",
     NULL},
    {"--limit", FLAG_COUNT, offsetof(change_options, limit), "N",
     "only the first N rows (default: 25, or all in JSON and CSV)", NULL},
    {0},
};

// Two traces with no flag before them are a base and a head.
static bool take_pair(char **words, int count, build_options *builds, jd_error *error) {
    if (!count) return true;
    if (count != SIDES || builds->traces[BASE].count || builds->traces[HEAD].count)
        return jd_fail(error, "put --base or --head before '%s'", words[0]);
    for (side which = BASE; which < SIDES; which++)
        builds->traces[which] = (text_list){{words[which]}, 1};
    return true;
}

static bool check_depth(const change_options *options, jd_error *error) {
    if (!options->depth.given) return true;
    if (options->by != ROW_PER_PATH) return jd_fail(error, "--depth is for --by path");
    return options->depth.value || jd_fail(error, "--depth counts from 1");
}

static int run_compare(const command *self, char **words, int count) {
    build_options builds = {0};
    change_options options = {0};
    flag_group groups[] = {
        {flags, &options}, {build_flags, &builds}, {jd_format_flags, &builds.format}, {0}};
    int left = parse_command_line(self, groups, words, count, 0, count);
    jd_error error;
    if (!take_pair(words, left, &builds, &error) || !check_depth(&options, &error) ||
        !check_build_options(&builds, true, &error))
        return refuse_usage(self, &error);

    comparison all;
    bool is_read = read_builds(&builds, false, &all);
    if (is_read) {
        change_report changes = find_changes(&all, options);
        document to = chosen_document(&builds);
        print_changes(&to, &changes);
        change_report_free(&changes);
    }
    comparison_free(&all);
    return is_read ? EXIT_OK : EXIT_UNUSABLE;
}

const command compare_command = {
    "compare",
    "Show what has changed between the runs of two builds",
    "--base TRACE... --head TRACE... [OPTIONS]",
    "--base main/*.judder --head branch/*.judder --warm-up 60",
    run_compare,
};
