#include <string.h>
#include <unistd.h>

#include "analysis/trace_report.h"
#include "analysis/zones.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/input.h"

static void mention_other_kinds(const trace *file) {
    const catalog *all = trace_catalog(file);
    uint64_t zones[TRACK_KINDS] = {0};
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++)
        if (trace_extent(file, id))
            zones[catalog_get_track(all, id)->kind] += trace_extent(file, id)->count;
    const char *lead = "\nThis covers threads. The trace also has";
    for (int kind = 0; kind < TRACK_KINDS; kind++) {
        const track_kind_info *info = &track_kinds[kind];
        char count[UNIT_TEXT_SIZE];
        if (kind == TRACK_THREAD || !zones[kind] || !info->is_public || info->form != FORM_ZONES)
            continue;
        jd_print(standard_output(), "%s %s zones on %s tracks: see --kind %s.\n", lead,
                 jd_format_count(count, zones[kind]), info->name, info->name);
        lead = "It has";
    }
}

// A name that occurs nowhere in the trace is a slip, where one that has no zones in range is not.
static bool check_names(const trace *file, const report_options *options, jd_error *error) {
    const char *zone = options->callers ? options->callers : options->callees;
    site_set sites = zone ? sites_named(trace_catalog(file), zone, NULL) : (site_set){0};
    bool occurs = !zone || memchr(sites.items, true, sites.count) != NULL;
    ARRAY_FREE(sites);
    if (!occurs)
        return jd_fail(error, "%s has no zone '%s'; 'judder report' lists them", trace_path(file),
                       zone);
    return check_systems(file, &options->systems, error);
}

static int run_report(const command *self, char **words, int count) {
    report_options options = {0};
    range_options stretch = {0};
    flag_group groups[] = {{jd_report_flags, &options},
                           {range_flags, &stretch},
                           {jd_format_flags, &options.format},
                           {0}};
    parse_command_line(self, groups, words, count, 1, 1);
    jd_error error;
    if (!jd_check_report_flags(&options, &error)) return refuse_usage(self, &error);
    trace *file = open_trace(words[0], false);
    if (!file) return EXIT_UNUSABLE;

    query asking = query_start(file, NULL);
    track_list tracks = {0};
    time_range range;
    uint32_t frame_set;
    report result = {0};
    bool made =
        select_tracks(file, &options.kinds, &options.threads, &tracks, &error) &&
        check_names(file, &options, &error) &&
        choose_range(&asking, &stretch, &range, &frame_set, &error) &&
        report_on_trace(&asking, &tracks, range, jd_shows_worst_lap(&options) ? frame_set : 0,
                        &options, &result, &error);
    if (made) {
        jd_report_print(standard_output(), &result, &options, jd_terminal_width(STDOUT_FILENO));
        if (!options.kinds.count && jd_chosen_format(options.format) == FORMAT_TEXT)
            mention_other_kinds(file);
    }
    jd_report_free(&result);
    ARRAY_FREE(tracks);
    query_end(&asking);
    close_trace(file);
    return made ? EXIT_OK : refuse(&error);
}

const command report_command = {
    "report",          "Show where the time went, by zone or by call path",
    "TRACE [OPTIONS]", "run.judder --by tree --depth 3 --frame 120",
    run_report,
};
