// Where the time went: `judder report`, and the routes behind the panel of timers.
#include <string.h>

#include "analysis/histogram.h"
#include "analysis/trace_report.h"
#include "analysis/tracks.h"
#include "answers/columns.h"
#include "base/units.h"

static bool put_report(const question *asked, const track_list *tracks, uint32_t lap_set,
                       const report_options *options, jd_error *error) {
    report result = {0};
    bool is_made =
        report_on_trace(asked->asking, tracks, asked->range, lap_set, options, &result, error);
    if (is_made) jd_report_put(asked->out, &result, options);
    jd_report_free(&result);
    return is_made;
}

// ---- The command

static void mention_other_kinds(const question *asked) {
    const trace *file = asked->asking->file;
    const char *lead = "\nThis covers threads. The trace also has";
    for (track_kind kind = 0; kind < TRACK_KINDS; kind++) {
        const char *name = track_kinds[kind].name;
        char count[UNIT_TEXT_SIZE];
        uint64_t zones = trace_items_of_kind(file, kind);
        if (is_marked_kind(kind) || !zones || !is_public_zone_kind(kind)) continue;
        jd_put_words(asked->out, "%s %s zones on %s tracks: see --kind %s.\n", lead,
                     jd_format_count(count, zones), name, name);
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

static bool give_report(const question *asked, jd_error *error) {
    const report_options *options = asked->options;
    trace *file = asked->asking->file;
    track_list tracks = {0};
    uint32_t lap_set = jd_shows_worst_lap(options) ? asked->frame_set : 0;
    bool has_only_samples = !options->kinds.count && !trace_items_of_kind(file, TRACK_THREAD) &&
                            trace_items_of_kind(file, TRACK_NATIVE);
    text_list native = {{track_kinds[TRACK_NATIVE].name}, 1};
    bool is_made = select_tracks(file, has_only_samples ? &native : &options->kinds,
                                 &options->threads, &tracks, error) &&
                   check_names(file, options, error) &&
                   put_report(asked, &tracks, lap_set, options, error);
    if (is_made && has_only_samples)
        jd_put_words(asked->out,
                     "\nThe program has no zones, so these are its sampled functions.\n");
    else if (is_made && !options->kinds.count) mention_other_kinds(asked);
    ARRAY_FREE(tracks);
    return is_made;
}

static bool check_report(const void *options, jd_error *error) {
    return jd_check_report_flags(options, error);
}

static const answer report_command = {
    "report",
    give_report,
    PARAMETERS(jd_report_flags, report_options, 0),
    .check = check_report,
    .takes_range = true,
    .purpose = "Show where the time went, by zone or by call path",
    .details = "Rows merge by name and system across call sites, threads and processes. Total and "
               "self time are clipped to the range.",
    .examples = {{"The ten zones with the most time of their own",
                  "run.judder --sort self --limit 10"},
                 {"The call tree of one frame", "run.judder --by tree --depth 3 --frame 12"},
                 {"Who calls a zone", "run.judder --callers physics"}},
};

// ---- Routes

#define OF_CHOSEN_ZONES                                                                            \
    .takes_range = true, .suits = is_public_zone_kind, .suits_by_default = is_marked_kind,         \
    .is_slow = true

static const flag panel_parameters[] = {
    {"--by", FLAG_CHOICE, offsetof(report_options, by), .value_name = "zone|system|tree"},
    {"--callers", FLAG_TEXT, .field = offsetof(report_options, callers)},
    {"--callees", FLAG_TEXT, .field = offsetof(report_options, callees)},
    {0},
};

static bool give_panel_report(const question *asked, jd_error *error) {
    static const report_view views[] = {BY_ZONE, BY_SYSTEM, BY_TREE};
    report_options options = *(const report_options *)asked->options;
    options.by = (int)views[options.by];
    return jd_check_report_flags(&options, error) &&
           put_report(asked, &asked->tracks, 0, &options, error);
}

static const answer report_route = {
    "report",
    give_panel_report,
    PARAMETERS(panel_parameters, report_options, .limit = {true, REPLY_ROW_LIMIT},
               .depth = {true, REPLY_DEPTH_LIMIT}),
    OF_CHOSEN_ZONES,
};

static const typed_column color_columns[] = {
    SITE_COLUMNS(id_row, id, NULL),
    {"color", COLUMN_INTEGER, OF_SITE(id_row, id, color), "0xRRGGBB"},
    {0},
};

// The zones to which the program gave a colour.
static bool give_colors(const question *asked, jd_error *error) {
    (void)error;
    static const table_view view = {color_columns, "color name system", .never_null = "system"};
    jd_map seen = {0};
    ARRAY(uint32_t) sites = {0};
    uint32_t end = catalog_end(asked->all, TABLE_SITES);
    for (uint32_t id = 1; id < end && sites.count < REPLY_ROW_LIMIT; id++) {
        const catalog_site *site = catalog_get_site(asked->all, id);
        uint64_t label = jd_pair(site->name, site->system);
        if (!site->color || jd_map_get(&seen, label)) continue;
        jd_map_put(&seen, label, 1);
        ARRAY_PUSH(sites, id);
    }
    jd_begin_object(asked->out, NULL);
    PUT_ARRAY(asked, "colors", &view, sites);
    jd_end(asked->out);
    ARRAY_FREE(sites);
    jd_map_free(&seen);
    return true;
}

static const answer colors_route = {"colors", .give = give_colors};

typedef struct {
    const char *name, *system;
    int wants_shortest;
} timer_options;

static const flag timer_parameters[] = {
    {"--name", FLAG_TEXT, .field = offsetof(timer_options, name)},
    {"--system", FLAG_TEXT, .field = offsetof(timer_options, system)},
    {"--which", FLAG_CHOICE, offsetof(timer_options, wants_shortest),
     .value_name = "longest|shortest"},
    {0},
};

static bool give_extreme(const question *asked, jd_error *error) {
    (void)error;
    static const table_view view = {zone_columns, .names = "track_id depth start_ns dur_ns"};
    const timer_options *options = asked->options;
    site_set sites = sites_named(asked->all, options->name, options->system);
    trace_zone zone;
    bool exists = find_extreme_zone(asked->asking, &asked->tracks, &sites, asked->range,
                                    options->wants_shortest ? SHORTEST : LONGEST, &zone);
    put_object(asked, NULL, &view, exists ? &zone : NULL);
    ARRAY_FREE(sites);
    return true;
}

static const answer extreme_route = {
    "extreme", give_extreme, PARAMETERS(timer_parameters, timer_options, 0), OF_CHOSEN_ZONES};

static bool give_histogram(const question *asked, jd_error *error) {
    (void)error;
    const timer_options *options = asked->options;
    jd_sink *out = asked->out;
    site_set sites = sites_named(asked->all, options->name, options->system);
    histogram found =
        histogram_of_durations(asked->asking, &asked->tracks, &sites, asked->range, 0);
    jd_begin_object(out, NULL);
    jd_put_value(out, "count", count_cell(found.count));
    jd_put_value(out, "exact", boolean_cell(found.is_exact));
    jd_begin_list(out, "bins");
    for (size_t i = 0; i < found.bin_count; i++) {
        jd_begin_object(out, NULL);
        jd_put_value(out, "from_ns", time_cell(found.edges[i]));
        jd_put_value(out, "to_ns", time_cell(found.edges[i + 1]));
        jd_put_value(out, "count", count_cell(found.bins[i]));
        jd_end(out);
    }
    jd_end(out);
    jd_end(out);
    ARRAY_FREE(sites);
    return true;
}

static const answer histogram_route = {
    "histogram", give_histogram, PARAMETERS(timer_parameters, timer_options, 0), OF_CHOSEN_ZONES};

const feature report_feature = {
    .tables = {&zone_summary_table, &path_summary_table},
    .commands = {&report_command},
    .routes = {&report_route, &colors_route, &extreme_route, &histogram_route},
};
