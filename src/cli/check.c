#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/builds.h"
#include "cli/input.h"
#include "compare/print.h"
#include "os/files.h"
#include "os/terminal.h"

typedef struct {
    const char *max_slowdown, *rules;
    build_options builds;
} check_options;

static check_options given;

static const flag flags[] = {
    {"--max-slowdown", FLAG_TEXT, offsetof(check_options, max_slowdown), "P%",
     .help = "bound the median and mean frame, and hitches (5% without --rules)"},
    {"--rules", FLAG_TEXT, offsetof(check_options, rules), "FILE",
     .help = "budgets and allowed changes, such as 'frame p99 budget 20ms'"},
    {"--junit", FLAG_SWITCH, offsetof(check_options, builds.junit), NULL,
     .help = "print JUnit XML"},
    {0},
};

static bool read_rules(const char *path, rule_array *rules, jd_error *error) {
    FILE *file = file_open_stream(path);
    if (!file) return jd_fail(error, "cannot open %s: %s", path, strerror(errno));
    char *bytes = jd_alloc_uncleared(RULES_SIZE_LIMIT + 1);
    size_t size = fread(bytes, 1, RULES_SIZE_LIMIT + 1, file);
    bool is_read = ferror(file) ? jd_fail(error, "cannot read %s: %s", path, strerror(errno))
                                : parse_rules(bytes, size, path, rules, error);
    free(bytes);
    fclose(file);
    return is_read;
}

static bool limits_a_change(const rule_array *rules) {
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].is_change) return true;
    return false;
}

// The report says the same, but it may be going to a file.
static void warn_of_unusable(const gate_report *result, const char *rules_path) {
    for (size_t i = 0; i < result->judgements.count; i++) {
        const judgement *one = &result->judgements.items[i];
        if (one->test.result != RULING_UNUSABLE || !one->reason) continue;
        if (one->asked.line)
            warn("%s:%zu: %s: %s", rules_path, one->asked.line, one->asked.text, one->reason);
        else warn("%s: %s", one->asked.text, one->reason);
    }
}

static int check_builds(const rule_array *rules) {
    static const int statuses[] = {[RULING_PASS] = EXIT_OK,
                                   [RULING_INCONCLUSIVE] = EXIT_INCONCLUSIVE,
                                   [RULING_REGRESSION] = EXIT_REGRESSION,
                                   [RULING_UNUSABLE] = EXIT_UNUSABLE};
    given.builds.reading.wants_counter = rules_want_counter;
    given.builds.reading.context = rules;
    build_pair pair;
    int status = EXIT_UNUSABLE;
    if (read_builds(&given.builds, true, &pair)) {
        gate_report result = check_rules(&pair.compared, rules);
        jd_sink out = standard_sink();
        document to = chosen_document(&given.builds, &out);
        print_gate(&to, &result);
        if (!is_terminal(stdout)) {
            warn_of_problems(&pair);
            warn_of_unusable(&result, given.rules);
        }
        status = statuses[result.result];
        gate_report_free(&result);
    }
    build_pair_free(&pair);
    return status;
}

static int run_with_rules(const command *self, rule_array *rules) {
    jd_error error;
    const char *bound = given.max_slowdown || given.rules ? given.max_slowdown : "5%";
    if (bound && !add_slowdown_rules(bound, rules)) {
        jd_fail(&error, "--max-slowdown takes a rise with its unit, such as 5%% or 0.5ms, not '%s'",
                bound);
        return refuse_usage(self, &error);
    }
    if (given.rules && !read_rules(given.rules, rules, &error)) return refuse(&error);
    if (!check_build_options(&given.builds, limits_a_change(rules), &error))
        return refuse_usage(self, &error);
    return check_builds(rules);
}

static int run_check(const command *self, char **words, int count) {
    (void)words;
    (void)count;
    rule_array rules = {0};
    int status = run_with_rules(self, &rules);
    rules_free(&rules);
    return status;
}

const command check_command = {
    .name = "check",
    .purpose = "Fail if a build has got slower, or breaks a budget",
    .usage = "--base TRACE... --head TRACE... [OPTIONS]",
    .details =
        "It judges every process and set of frames, and never passes a run that crashed or ended "
        "early. The exit status is 0 if every rule is kept, 1 for a regression, 2 for unusable "
        "input, and 3 if there are too few runs or too much noise to tell. It takes four "
        "runs on each side; record seven, in turns. Budgets alone need no --base.",
    .examples = {{"Fail if frames are over 5% slower, or hitch more",
                  "--base main/*.judder --head branch/*.judder --max-slowdown 5%"},
                 {"Hold a build to the budgets in a file",
                  "--head branch/*.judder --rules perf.rules --junit"}},
    .groups = {{build_flags, &given.builds}, {flags, &given}, INPUT_FLAGS, FORMAT_FLAGS},
    .run = run_check,
};
