// `judder registers`.
#include <inttypes.h>
#include <string.h>

#include "analysis/frames.h"
#include "analysis/tracks.h"
#include "base/units.h"
#include "features/registers/columns.h"

typedef struct {
    text_list systems;
    const char *series;
    optional_number points;
} registers_options;

typedef struct {
    site_set sites;
    track_list values; // of each value register, the track of its first value
} register_choice;

static bool is_site_wanted(const catalog *all, uint32_t site, const registers_options *options) {
    if (options->series && strcmp(catalog_site_name(all, site), options->series) != 0) return false;
    for (size_t i = 0; i < options->systems.count; i++)
        if (strcmp(catalog_site_system(all, site), options->systems.items[i]) == 0) return true;
    return !options->systems.count;
}

static bool choose_registers(const question *asked, register_choice *chosen, jd_error *error) {
    const registers_options *options = asked->options;
    const catalog *all = asked->all;
    if (!check_systems(asked->asking->file, &options->systems, error)) return false;
    ARRAY_PUSH(chosen->sites, is_site_wanted(all, 0, options));
    for (uint32_t id = 1; id < catalog_end(all, TABLE_SITES); id++)
        ARRAY_PUSH(chosen->sites, is_site_wanted(all, id, options));
    if (options->series && !memchr(chosen->sites.items, true, chosen->sites.count))
        return jd_fail(error, "%s has no register '%s'; 'judder registers' lists them",
                       trace_path(asked->asking->file), options->series);
    return true;
}

// The frames that overlap the range, or the one that was asked for by number.
static bool choose_frames(const question *asked, frame_span *all, frame_span *last,
                          jd_error *error) {
    const trace *file = asked->asking->file;
    if (!frame_count(file, asked->frame_set)) return refuse_frameless(file, error);
    *all = asked->frame.given ? (frame_span){(uint64_t)asked->frame.value, 1, asked->range}
                              : frames_over(asked->asking, asked->frame_set, asked->range);
    trace_zone frame;
    if (!all->count ||
        !find_frame(asked->asking, asked->frame_set, all->first + all->count - 1, &frame))
        return jd_fail(error, "%s has no frame in that range", trace_path(file));
    *last = (frame_span){frame.number, 1, {frame.start, frame.end}};
    return true;
}

static time_range numbers_of(frame_span frames) {
    return (time_range){(int64_t)frames.first, (int64_t)(frames.first + frames.count)};
}

// Unless `during` has no end, only those that have a value within it.
static void choose_values(const question *asked, time_range during, register_choice *chosen) {
    const catalog *all = asked->all;
    for (uint32_t id = 0; (id = catalog_next_track(all, TRACK_VALUES, id));) {
        if (during.to != INT64_MAX && !trace_extent_in(asked->asking->file, id, during)) continue;
        const catalog_track *track = catalog_get_track(all, id);
        if (is_value_register(all, id) && site_set_has(&chosen->sites, track->site) &&
            lists_track(&asked->tracks, track->parent))
            ARRAY_PUSH(chosen->values, id);
    }
}

// ---- All registers in one frame

#define IDENTITY "name system thread tid function file line frame "
#define TIMES                                                                                      \
    "spent_ns children_ns calls children_calls total_spent_ns total_children_ns total_calls "      \
    "total_children_calls last_parent"
#define VALUES "index label value change"

static int by_time_in_frame(const void *left, const void *right) {
    const time_register_row *a = left, *b = right;
    if (a->sums.step.time != b->sums.step.time) return ORDER(b->sums.step.time, a->sums.step.time);
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(a->sums.site, b->sums.site);
}

static void put_times(const question *asked, const site_set *sites, frame_span frame) {
    static const table_view view = {time_register_columns, IDENTITY TIMES, .is_main = true,
                                    .csv_names = IDENTITY TIMES " " VALUES, .title = ""};
    ARRAY(time_register_row) rows = {0};
    time_register_cursor cursor;
    time_registers_start(&cursor, asked->asking, &asked->tracks, sites, asked->frame_set,
                         numbers_of(frame));
    for (const time_register_row *row; (row = time_registers_next(&cursor));)
        ARRAY_PUSH(rows, *row);
    time_registers_end(&cursor);
    ARRAY_SORT(rows, by_time_in_frame);
    PUT_ARRAY(asked, "time_registers", &view, rows);
    ARRAY_FREE(rows);
}

static void put_values(const question *asked, const track_list *registers, frame_span frame) {
    static const table_view view = {value_columns,
                                    IDENTITY VALUES,
                                    .is_main = true,
                                    .csv_names = IDENTITY TIMES " " VALUES,
                                    .not_in_text = "tid frame",
                                    .title = ""};
    table_writer writer;
    begin_table(&writer, asked->asking, asked->out, "value_registers", &view);
    value_register_cursor cursor;
    value_registers_start(&cursor, asked->asking, registers, asked->frame_set, numbers_of(frame));
    for (const value_register_row *at; (at = value_registers_next(&cursor));) {
        for (uint32_t i = 0; i < at->width; i++) {
            value_row row =
                make_value_row(asked->all, at->track + i, frame, at->state[i], at->change[i]);
            put_row(&writer, &row, sizeof row);
        }
    }
    value_registers_end(&cursor);
    end_table(&writer);
}

static void put_frame(const question *asked, const register_choice *chosen, frame_span frame) {
    jd_sink *out = asked->out;
    int64_t duration = frame.time.to - frame.time.from;
    char start[UNIT_TEXT_SIZE], length[UNIT_TEXT_SIZE];
    jd_put_words(out, "Frame %" PRIu64 ": %s, at %s\n", frame.first,
                 jd_format_duration(length, (double)duration),
                 jd_format_duration(start, (double)frame.time.from));
    jd_begin_object(out, NULL);
    jd_put_value(out, "frame", count_cell(frame.first));
    jd_put_value(out, "start_ns", time_cell(frame.time.from));
    jd_put_value(out, "dur_ns", time_cell(duration));
    put_times(asked, &chosen->sites, frame);
    put_values(asked, &chosen->values, frame);
    jd_end(out);
}

// ---- One register over all frames

static void put_series(const question *asked, const register_choice *chosen, frame_span frames) {
    static const table_view time_view = {
        time_point_columns,
        "frame frames start_ns spent_ns self_ns calls max_ns total_spent_ns total_calls",
        .is_main = true, .is_never_cut = true};
    static const table_view value_view = {value_columns,
                                          "frame frames start_ns tid line index label value change",
                                          .is_main = true, .is_never_cut = true};
    const registers_options *options = asked->options;
    series_request request = {asked->frame_set, numbers_of(frames),
                              .width = (uint32_t)options->points.value};
    track_list values = {0};
    for (size_t i = 0; i < chosen->values.count; i++) {
        uint32_t first = chosen->values.items[i];
        for (uint32_t k = 0; k < LESSER(catalog_get_track(asked->all, first)->width, VALUE_LIMIT);
             k++)
            ARRAY_PUSH(values, first + k);
    }
    if (chosen->values.count) put_value_series(asked, &values, request, &value_view);
    else put_time_series(asked, &asked->tracks, &chosen->sites, request, &time_view);
    ARRAY_FREE(values);
}

// ---- The command

static bool give_registers(const question *asked, jd_error *error) {
    const registers_options *options = asked->options;
    register_choice chosen = {.sites = {0}};
    frame_span all = {0}, last = {0};
    bool is_usable =
        choose_registers(asked, &chosen, error) && choose_frames(asked, &all, &last, error);
    if (is_usable && options->series) {
        choose_values(asked, ALL_TIME, &chosen);
        put_series(asked, &chosen, all);
    } else if (is_usable) {
        choose_values(asked, time_until_frames_end(asked->asking, numbers_of(last)), &chosen);
        put_frame(asked, &chosen, last);
    }
    ARRAY_FREE(chosen.values);
    ARRAY_FREE(chosen.sites);
    return is_usable;
}

static const flag parameters[] = {
    {"--system", FLAG_TEXTS, offsetof(registers_options, systems), "NAME",
     .help = "only registers of this system; repeatable"},
    {"--series", FLAG_TEXT, offsetof(registers_options, series), "NAME",
     .help = "this register over all frames, not all registers in the last"},
    {"--points", FLAG_COUNT, offsetof(registers_options, points), "N",
     "the most points that a series has (default: 60)", .least = 1, .most = SERIES_WIDTH_LIMIT},
    {0},
};

const answer registers_command = {
    "registers",
    give_registers,
    PARAMETERS(parameters, registers_options, .points.value = 60),
    .takes_range = true,
    .suits = is_thread_kind,
    .purpose = "Show each call site's time and values, frame by frame",
    .details = "A register is one call site on one thread: a zone with its time and calls, or a "
               "JUDDER_VALUE_SET or JUDDER_VALUE_ADD with its values. It shows all registers in "
               "the last frame of the range, or with --series one register over its frames.",
    .examples = {{"What a system cost in one frame", "run.judder --frame 12 --system render"},
                 {"One zone over the whole run", "run.judder --series physics"}},
};
