#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/builds.h"
#include "compare/print.h"

typedef struct {
    const char *max_slowdown, *rules;
    build_options builds;
} check_options;

static const flag flags[] = {
    {"--max-slowdown", FLAG_TEXT, offsetof(check_options, max_slowdown), "P%",
     "how much the median frame may rise (default without --rules: 5%)", NULL},
    {"--rules", FLAG_TEXT, offsetof(check_options, rules), "FILE",
     "budgets and allowed changes, such as 'frame p99 budget 20ms'", NULL},
    {"--junit", FLAG_SWITCH, offsetof(check_options, builds.junit), NULL, "print JUnit XML", NULL},
    {0},
};

static bool read_rules(const char *path, rule_array *rules, jd_error *error) {
    FILE *file = fopen(path, "rbe");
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
    for (size_t i = 0; i < result->flaws.count; i++) warn("%s", result->flaws.items[i]);
    for (size_t i = 0; i < result->judgements.count; i++) {
        const judgement *one = &result->judgements.items[i];
        if (one->test.result != RULING_UNUSABLE || !one->reason) continue;
        if (one->asked->line)
            warn("%s:%zu: %s: %s", rules_path, one->asked->line, one->asked->text, one->reason);
        else warn("%s: %s", one->asked->text, one->reason);
    }
}

static int check_builds(check_options *options, const rule_array *rules) {
    static const int statuses[] = {[RULING_PASS] = EXIT_OK,
                                   [RULING_INCONCLUSIVE] = EXIT_INCONCLUSIVE,
                                   [RULING_REGRESSION] = EXIT_REGRESSION,
                                   [RULING_UNUSABLE] = EXIT_UNUSABLE};
    options->builds.reading.wants_counter = rules_want_counter;
    options->builds.reading.context = rules;
    comparison all;
    int status = EXIT_UNUSABLE;
    if (read_builds(&options->builds, true, &all)) {
        gate_report result = check_rules(&all, rules);
        document to = chosen_document(&options->builds);
        print_gate(&to, &result);
        if (!isatty(STDOUT_FILENO)) warn_of_unusable(&result, options->rules);
        status = statuses[result.result];
        gate_report_free(&result);
    }
    comparison_free(&all);
    return status;
}

static int run_with_rules(const command *self, check_options *options, rule_array *rules) {
    jd_error error;
    const char *bound = options->max_slowdown || options->rules ? options->max_slowdown : "5%";
    if (bound && !add_slowdown_rule(bound, rules)) {
        jd_fail(&error, "--max-slowdown takes a rise with its unit, such as 5%% or 0.5ms, not '%s'",
                bound);
        return refuse_usage(self, &error);
    }
    if (options->rules && !read_rules(options->rules, rules, &error)) return refuse(&error);
    if (!check_build_options(&options->builds, limits_a_change(rules), &error))
        return refuse_usage(self, &error);
    return check_builds(options, rules);
}

static int run_check(const command *self, char **words, int count) {
    check_options options = {0};
    flag_group groups[] = {{flags, &options},
                           {build_flags, &options.builds},
                           {jd_format_flags, &options.builds.format},
                           {0}};
    parse_command_line(self, groups, words, count, 0, 0);
    rule_array rules = {0};
    int status = run_with_rules(self, &options, &rules);
    rules_free(&rules);
    return status;
}

const command check_command = {
    "check",
    "Fail if a build has got slower, or breaks a budget",
    "--base TRACE... --head TRACE... [OPTIONS]",
    "--base main/*.judder --head branch/*.judder --max-slowdown 5% --rules perf.rules",
    run_check,
};
