#include <string.h>
#include <unistd.h>

#include "analysis/trace_report.h"
#include "analysis/tracks.h"
#include "analysis/zones.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/input.h"

static report_options given;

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

static bool answer(const question *asked, jd_error *error) {
    trace *file = asked->asking->file;
    track_list tracks = {0};
    report result = {0};
    bool made =
        select_tracks(file, &given.kinds, &given.threads, &tracks, error) &&
        check_names(file, &given, error) &&
        report_on_trace(asked->asking, &tracks, asked->range,
                        jd_shows_worst_lap(&given) ? asked->frame_set : 0, &given, &result, error);
    if (made) {
        jd_report_print(standard_output(), &result, &given, jd_terminal_width(STDOUT_FILENO));
        if (!given.kinds.count && asked->format == FORMAT_TEXT) mention_other_kinds(file);
    }
    jd_report_free(&result);
    ARRAY_FREE(tracks);
    return made;
}

static int run_report(const command *self, char **words, int count) {
    (void)count;
    jd_error error;
    given.format = format_choices;
    if (!jd_check_report_flags(&given, &error)) return refuse_usage(self, &error);
    return answer_question(words[0], false, answer);
}

const command report_command = {
    .name = "report",
    .purpose = "Show where the time went, by zone or by call path",
    .usage = "TRACE [OPTIONS]",
    .details = "Rows merge by name and system across call sites, threads and processes. Total and "
               "self time are clipped to the range.",
    .examples = {{"The ten zones with the most time of their own",
                  "run.judder --sort self --limit 10"},
                 {"The call tree of one frame", "run.judder --by tree --depth 3 --frame 12"},
                 {"Who calls a zone", "run.judder --callers physics"}},
    .groups = {{jd_report_flags, &given}, RANGE_FLAGS, INPUT_FLAGS, FORMAT_FLAGS},
    .least_words = 1,
    .most_words = 1,
    .run = run_report,
};
