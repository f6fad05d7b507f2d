#include "cli/builds.h"

#include "cli/input.h"
#include "compare/print.h"
#include "os/files.h"

#define OPTION(name) offsetof(build_options, name)

_Static_assert((int)TEXT_LIST_LIMIT <= (int)RUN_LIMIT, "every trace that is given must fit");

const flag build_flags[] = {
    {"--base", FLAG_WORDS, OPTION(traces[BASE]), "TRACE...", .help = "runs of the build before"},
    {"--head", FLAG_WORDS, OPTION(traces[HEAD]), "TRACE...", .help = "runs of the build after"},
    {"--warm-up", FLAG_TEXT, OPTION(warm_up), "N|T",
     .help = "leave out each run's first N frames, or a time such as 2s"},
    {"--process", FLAG_TEXTS, OPTION(reading.processes), "NAME",
     .help = "only processes of this name, or one of them as NAME#2; repeatable"},
    {"--frame-set", FLAG_TEXT, OPTION(reading.frame_set), "NAME",
     .help = "only the sets of frames of this name (default: all)"},
    {"--totals", FLAG_SWITCH, OPTION(reading.ignores_frames), NULL,
     .help = "ignore frames, and take each run as a whole"},
    {"--thread", FLAG_TEXTS, OPTION(reading.threads), "NAME",
     .help = "only the zones of threads of this name, group or id; repeatable"},
    {"--kind", FLAG_TEXTS, OPTION(reading.kinds), "KIND",
     .help = "the zones of tracks of this kind (default: thread); repeatable"},
    {"--markdown", FLAG_SWITCH, OPTION(markdown), NULL, .help = "print Markdown"},
    {0},
};

static bool is_among(const text_list *traces, size_t count, const char *path) {
    for (size_t i = 0; i < count; i++)
        if (is_same_file(traces->items[i], path, STANDARD_INPUT)) return true;
    return false;
}

// A run that counted twice would look like agreement between runs.
static void drop_repeats(text_list *traces) {
    size_t kept = 0;
    for (size_t i = 0; i < traces->count; i++)
        if (!is_among(traces, kept, traces->items[i])) traces->items[kept++] = traces->items[i];
        else warn("%s is given again, and counts as one run", traces->items[i]);
    traces->count = kept;
}

bool check_build_options(build_options *options, bool needs_base, jd_error *error) {
    if (needs_base && !options->traces[BASE].count)
        return jd_fail(error, "give the runs of the build before, as --base TRACE...");
    if (!options->traces[HEAD].count)
        return jd_fail(error, "give the runs of the build after, as --head TRACE...");
    if (format_choices.json + format_choices.csv + options->markdown + options->junit > 1)
        return jd_fail(error, "give one format of output");
    if (options->reading.ignores_frames && options->reading.frame_set)
        return jd_fail(error, "give --totals or --frame-set, not both");
    if (options->warm_up && !parse_warm_up(options->warm_up, &options->reading))
        return jd_fail(error, "--warm-up takes a number of frames, or a time such as 2s, not '%s'",
                       options->warm_up);
    for (side which = BASE; which < SIDES; which++) {
        drop_repeats(&options->traces[which]);
        options->reading.run_counts[which] = options->traces[which].count;
    }
    return true;
}

static bool read_run(build_pair *pair, side which, const char *path, bool verify) {
    build_runs *runs = &pair->runs;
    trace *file = open_trace(path, verify);
    if (!file) return false;
    jd_error error;
    query asking = query_start(file, NULL);
    bool is_read = add_run(runs, which, &asking, &error);
    if (is_read) add_run_tags(&pair->tags, which, &asking);
    query_end(&asking);
    close_trace(file);
    if (!is_read) refuse(&error);
    const build_run *original = is_read ? drop_copied_run(runs, which) : NULL;
    if (original) warn("%s is a copy of %s, and counts as one run with it", path, original->path);
    return is_read;
}

bool read_builds(const build_options *options, bool verify, build_pair *pair) {
    *pair = (build_pair){.runs.options = options->reading};
    for (side which = BASE; which < SIDES; which++)
        for (size_t i = 0; i < options->traces[which].count; i++)
            if (!read_run(pair, which, options->traces[which].items[i], verify)) return false;
    jd_error error;
    if (compare_runs(&pair->runs, &pair->compared, &error)) return true;
    refuse(&error);
    return false;
}

void build_pair_free(build_pair *pair) {
    comparison_list_free(&pair->compared);
    build_tags_free(&pair->tags);
    build_runs_free(&pair->runs);
}

void warn_of_problems(const build_pair *pair) {
    for (size_t i = 0; i < pair->compared.problems.count; i++)
        warn("%s", pair->compared.problems.items[i]);
}

document chosen_document(const build_options *options, jd_sink *sink) {
    document_format format = options->junit        ? AS_JUNIT
                             : options->markdown   ? AS_MARKDOWN
                             : format_choices.json ? AS_JSON
                             : format_choices.csv  ? AS_CSV
                                                   : AS_TEXT;
    return (document){sink->printer, format, sink};
}
