#include "analysis/registers.h"

#include <string.h>

#include "analysis/frames.h"
#include "analysis/tracks.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/series.h"

typedef struct {
    text_list systems, threads;
    const char *series;
    optional_number points;
} registers_options;

static registers_options given = {.points.value = 60};

static bool choose_registers(const trace *file, const registers_options *options,
                             register_choice *chosen, jd_error *error) {
    const catalog *all = trace_catalog(file);
    if (!select_tracks(file, &(text_list){0}, &options->threads, &chosen->threads, error) ||
        !check_systems(file, &options->systems, error))
        return false;
    for (uint32_t id = 0; id < catalog_end(all, TABLE_SITES); id++) {
        bool is_wanted = !options->systems.count;
        for (size_t i = 0; i < options->systems.count; i++)
            is_wanted |= strcmp(catalog_site_system(all, id), options->systems.items[i]) == 0;
        ARRAY_PUSH(chosen->sites,
                   is_wanted && (!options->series ||
                                 strcmp(catalog_site_name(all, id), options->series) == 0));
    }
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        if (is_value_register(all, id) && site_set_has(&chosen->sites, track->site) &&
            is_under_threads(all, track->parent, &options->threads))
            ARRAY_PUSH(chosen->values, id);
    }
    if (options->series && !memchr(chosen->sites.items, true, chosen->sites.count))
        return jd_fail(error, "%s has no register '%s'; 'judder registers' lists them",
                       trace_path(file), options->series);
    return true;
}

// The first and last frame that overlap a range, or the one that was asked for by number.
static bool choose_frames(const question *asked, trace_zone *first, trace_zone *last,
                          jd_error *error) {
    query *asking = asked->asking;
    uint32_t set = asked->frame_set;
    zone_filter filter = ANY_ZONE;
    if (range_choices.frame.given)
        filter.numbers = (time_range){range_choices.frame.value, range_choices.frame.value + 1};
    else filter.overlaps = asked->range;
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(set), filter, WALK_BACKWARD);
    const trace_zone *found = zone_cursor_next(&cursor);
    if (found) *last = *found;
    zone_cursor_end(&cursor);
    if (found && find_zone(asking, ONE_TRACK(set), filter, first)) return true;
    if (frame_count(asking->file, set))
        return jd_fail(error, "%s has no frame in that range", trace_path(asking->file));
    return refuse_frameless(asking->file, error);
}

static bool answer(const question *asked, jd_error *error) {
    register_choice chosen = {.frame_set = asked->frame_set};
    trace_zone first = {0}, last = {0};
    bool is_usable = choose_registers(asked->asking->file, &given, &chosen, error) &&
                     choose_frames(asked, &first, &last, error);
    series_request request = {chosen.frame_set,
                              {(int64_t)first.number, (int64_t)last.number + 1},
                              (uint32_t)given.points.value,
                              0};
    if (is_usable && given.series) print_series(asked->asking, &chosen, request, asked->format);
    else if (is_usable) print_registers(asked->asking, &chosen, &last, asked->format);
    ARRAY_FREE(chosen.threads);
    ARRAY_FREE(chosen.values);
    ARRAY_FREE(chosen.sites);
    return is_usable;
}

static const flag flags[] = {
    {"--system", FLAG_TEXTS, offsetof(registers_options, systems), "NAME",
     "only registers of this system; repeatable", NULL},
    {"--thread", FLAG_TEXTS, offsetof(registers_options, threads), "NAME",
     "only threads of this name, group or id; repeatable", NULL},
    {"--series", FLAG_TEXT, offsetof(registers_options, series), "NAME",
     "this register over all frames, not all registers in the last", NULL},
    {"--points", FLAG_COUNT, offsetof(registers_options, points), "N",
     "the most points that a series has (default: 60)", NULL},
    {0},
};

static int run_registers(const command *self, char **words, int count) {
    (void)count;
    if (given.points.value < 1 || given.points.value > SERIES_WIDTH_LIMIT) {
        jd_error error;
        jd_fail(&error, "--points goes from 1 to %d", SERIES_WIDTH_LIMIT);
        return refuse_usage(self, &error);
    }
    return answer_question(words[0], false, answer);
}

const command registers_command = {
    .name = "registers",
    .purpose = "Show each call site's time and values, frame by frame",
    .usage = "TRACE [OPTIONS]",
    .details = "A register is one call site on one thread: a zone with its time and calls, or a "
               "JUDDER_VALUE_SET or JUDDER_VALUE_ADD with its values. It shows all registers in "
               "the last frame of the range, or with --series one register over its frames.",
    .examples = {{"What a system cost in one frame", "run.judder --frame 12 --system render"},
                 {"One zone over the whole run", "run.judder --series physics"}},
    .groups = {{flags, &given}, RANGE_FLAGS, INPUT_FLAGS, FORMAT_FLAGS},
    .least_words = 1,
    .most_words = 1,
    .run = run_registers,
};
