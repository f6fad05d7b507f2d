#include "analysis/registers.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analysis/frames.h"
#include "analysis/trace_report.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/series.h"

typedef struct {
    text_list systems, threads;
    const char *series;
    optional_number width;
    format_options format;
} registers_options;

// One value of a register.
typedef struct {
    uint32_t track, index; // the register's track, and which of its values
    uint64_t frame;
    int64_t state, change;
} value_line;

typedef struct {
    const catalog *all;
    ARRAY(time_register_row) times;
    ARRAY(value_line) values;
    bool for_people;
    char text[256];
} register_listing;

// ---- Tables

static table_cell string_cell(const catalog *all, uint32_t id) {
    return id ? jd_text_cell(catalog_string(all, id)) : (table_cell){0};
}

static table_cell thread_cell(register_listing *list, uint32_t track) {
    uint32_t thread = catalog_lane_owner(list->all, track);
    return list->for_people ? jd_text_cell(catalog_thread_label(list->all, thread, list->text))
                            : string_cell(list->all, catalog_get_track(list->all, thread)->name);
}

// The columns that say which register a row is about.
#define IDENTITY_COLUMNS(heading)                                                                  \
    {"name", heading}, {"system", "system"}, {"thread", "thread"}, {"tid", NULL},                  \
        {"function", NULL}, {"file", NULL}, {"line", "line"}, {                                    \
        "frame", NULL                                                                              \
    }
enum { IDENTITY = 8 };

static table_cell identity_cell(register_listing *list, uint32_t site_id, uint32_t thread,
                                uint64_t frame, size_t column) {
    const catalog_site *site = catalog_get_site(list->all, site_id);
    const table_cell cells[IDENTITY] = {
        jd_text_cell(catalog_site_name(list->all, site_id)),
        string_cell(list->all, site->system),
        thread_cell(list, thread),
        jd_number_cell(CELL_INTEGER, catalog_get_track(list->all, thread)->tid),
        string_cell(list->all, site->function),
        string_cell(list->all, site->file),
        jd_number_cell(CELL_INTEGER, site->line),
        jd_number_cell(CELL_INTEGER, frame),
    };
    return cells[column];
}

#define TIME_COLUMNS                                                                               \
    {"time_ns", "time"}, {"children_ns", "children"}, {"calls", "calls"},                          \
        {"children_calls", "child calls"}, {"total_time_ns", "total time"},                        \
        {"total_children_ns", NULL}, {"total_calls", "total calls"},                               \
        {"total_children_calls", NULL}, {                                                          \
        "last_parent", "last parent"                                                               \
    }
#define VALUE_COLUMNS                                                                              \
    {"index", NULL}, {"label", "label"}, {"value", "value"}, { "change", "change" }

static const table_column time_columns[] = {IDENTITY_COLUMNS("zone"), TIME_COLUMNS};
static const table_column value_columns[] = {IDENTITY_COLUMNS("register"), VALUE_COLUMNS};
// CSV has one table, with both kinds of row.
static const table_column joint_columns[] = {IDENTITY_COLUMNS(NULL), TIME_COLUMNS, VALUE_COLUMNS};

static table_cell time_cell(void *context, size_t row, size_t column) {
    register_listing *list = context;
    const time_register_row *at = &list->times.items[row];
    if (column < IDENTITY)
        return identity_cell(list, at->sums.site, at->track, at->frame.number, column);
    const time_sums *now = &at->sums.step, *total = &at->sums.so_far;
    const table_cell cells[COUNT_OF(time_columns) - IDENTITY] = {
        jd_number_cell(CELL_DURATION, now->time),
        jd_number_cell(CELL_DURATION, now->time - now->self),
        jd_number_cell(CELL_COUNT, now->calls),
        jd_number_cell(CELL_COUNT, now->children_calls),
        jd_number_cell(CELL_DURATION, total->time),
        jd_number_cell(CELL_DURATION, total->time - total->self),
        jd_number_cell(CELL_COUNT, total->calls),
        jd_number_cell(CELL_COUNT, total->children_calls),
        at->sums.last_parent ? jd_text_cell(catalog_site_name(list->all, at->sums.last_parent))
                             : (table_cell){0},
    };
    return cells[column - IDENTITY];
}

static table_cell value_cell(void *context, size_t row, size_t column) {
    register_listing *list = context;
    const value_line *at = &list->values.items[row];
    const catalog_track *track = catalog_get_track(list->all, at->track);
    if (column < IDENTITY)
        return identity_cell(list, track->site, track->parent, at->frame, column);
    const table_cell cells[COUNT_OF(value_columns) - IDENTITY] = {
        jd_number_cell(CELL_INTEGER, at->index + 1),
        string_cell(list->all, catalog_get_track(list->all, at->track + at->index)->label),
        {CELL_INTEGER, .integer = at->state},
        {CELL_INTEGER, .integer = at->change},
    };
    return cells[column - IDENTITY];
}

static table_cell joint_cell(void *context, size_t row, size_t column) {
    size_t times = ((register_listing *)context)->times.count,
           time_only = COUNT_OF(time_columns) - IDENTITY;
    if (row < times)
        return column < COUNT_OF(time_columns) ? time_cell(context, row, column) : (table_cell){0};
    if (column >= IDENTITY && column < COUNT_OF(time_columns)) return (table_cell){0};
    return value_cell(context, row - times, column < IDENTITY ? column : column - time_only);
}

static void print_listing(register_listing *list, const trace_zone *frame, output_format format) {
    jd_printer *out = standard_output();
    table times = {time_columns, COUNT_OF(time_columns), list->times.count, time_cell, list};
    table values = {value_columns, COUNT_OF(value_columns), list->values.count, value_cell, list};
    list->for_people = format == FORMAT_TEXT;
    if (format == FORMAT_CSV) {
        jd_table_csv(out, &(table){joint_columns, COUNT_OF(joint_columns),
                                   times.row_count + values.row_count, joint_cell, list});
    } else if (format == FORMAT_JSON) {
        jd_print(out,
                 "{\"frame\": %" PRIu64 ", \"start_ns\": %" PRId64 ", \"dur_ns\": %" PRId64
                 ",\n\"time_registers\": ",
                 frame->number, frame->start, frame->end - frame->start);
        jd_table_json(out, &times);
        jd_print(out, ",\n\"value_registers\": ");
        jd_table_json(out, &values);
        jd_print(out, "}\n");
    } else {
        char start[UNIT_TEXT_SIZE], length[UNIT_TEXT_SIZE];
        jd_print(out, "Frame %" PRIu64 ": %s, at %s\n", frame->number,
                 jd_format_duration(length, (double)(frame->end - frame->start)),
                 jd_format_duration(start, (double)frame->start));
        const table *both[] = {&times, &values};
        for (size_t i = 0; i < COUNT_OF(both); i++) {
            if (!both[i]->row_count) continue;
            jd_print(out, "\n");
            jd_table_text(out, both[i], (table_layout){jd_terminal_width(STDOUT_FILENO), 0});
        }
    }
}

// ---- Choosing

static int by_time_in_frame(const void *left, const void *right) {
    const time_register_row *a = left, *b = right;
    if (a->sums.step.time != b->sums.step.time) return ORDER(b->sums.step.time, a->sums.step.time);
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(a->sums.site, b->sums.site);
}

static void list_frame(query *asking, const register_choice *chosen, const trace_zone *frame,
                       output_format format) {
    register_listing list = {.all = trace_catalog(asking->file)};
    time_range numbers = {(int64_t)frame->number, (int64_t)frame->number + 1};

    time_register_cursor times;
    time_registers_start(&times, asking, &chosen->threads, &chosen->sites, chosen->frame_set,
                         numbers);
    for (const time_register_row *row; (row = time_registers_next(&times));)
        ARRAY_PUSH(list.times, *row);
    time_registers_end(&times);
    ARRAY_SORT(list.times, by_time_in_frame);

    value_register_cursor values;
    value_registers_start(&values, asking, &chosen->values, chosen->frame_set, numbers);
    for (const value_register_row *row; (row = value_registers_next(&values));)
        for (uint32_t i = 0; i < row->width; i++)
            ARRAY_PUSH(list.values, (value_line){row->track, i, row->frame.number, row->state[i],
                                                 row->change[i]});
    value_registers_end(&values);

    print_listing(&list, frame, format);
    ARRAY_FREE(list.times);
    ARRAY_FREE(list.values);
}

static bool choose_registers(const trace *file, const registers_options *options,
                             register_choice *chosen, jd_error *error) {
    const catalog *all = trace_catalog(file);
    if (!select_tracks(file, &(text_list){0}, &options->threads, &chosen->threads, error) ||
        !check_systems(file, &options->systems, error))
        return false;
    for (uint32_t id = 0; id < catalog_end(all, TABLE_SITES); id++) {
        bool is_wanted = !options->systems.count;
        for (size_t i = 0; i < options->systems.count; i++)
            is_wanted |= strcmp(catalog_string(all, catalog_get_site(all, id)->system),
                                options->systems.items[i]) == 0;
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
static bool choose_frames(query *asking, uint32_t set, time_range range,
                          const range_options *stretch, trace_zone *first, trace_zone *last,
                          jd_error *error) {
    track_list tracks = {&set, 1, 1};
    zone_filter filter = ANY_ZONE;
    if (stretch->frame.given)
        filter.numbers = (time_range){stretch->frame.value, stretch->frame.value + 1};
    else filter.overlaps = range;
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, &tracks, filter, WALK_BACKWARD);
    const trace_zone *found = zone_cursor_next(&cursor);
    if (found) *last = *found;
    zone_cursor_end(&cursor);
    if (found && find_zone(asking, &tracks, filter, first)) return true;
    if (frame_count(asking->file, set))
        return jd_fail(error, "%s has no frame in that range", trace_path(asking->file));
    return jd_fail(error, "%s has no frames; mark them with JUDDER_FRAME(), or use 'judder report'",
                   trace_path(asking->file));
}

static int run_registers(const command *self, char **words, int count) {
    static const flag flags[] = {
        {"--system", FLAG_TEXTS, offsetof(registers_options, systems), "NAME",
         "only registers of this system; repeatable", NULL},
        {"--thread", FLAG_TEXTS, offsetof(registers_options, threads), "NAME",
         "only threads of this name, group or id; repeatable", NULL},
        {"--series", FLAG_TEXT, offsetof(registers_options, series), "NAME",
         "this register over all frames, not all registers in the last", NULL},
        {"--width", FLAG_COUNT, offsetof(registers_options, width), "N",
         "the most points that a series has (default: 60)", NULL},
        {0},
    };
    registers_options options = {.width.value = 60};
    range_options stretch = {0};
    flag_group groups[] = {
        {flags, &options}, {range_flags, &stretch}, {jd_format_flags, &options.format}, {0}};
    parse_command_line(self, groups, words, count, 1, 1);
    jd_error error;

    if (options.width.value < 1 || options.width.value > SERIES_WIDTH_LIMIT) {
        jd_fail(&error, "--width goes from 1 to %d", SERIES_WIDTH_LIMIT);
        return refuse_usage(self, &error);
    }
    trace *file = open_trace(words[0], false);
    if (!file) return EXIT_UNUSABLE;

    query asking = query_start(file, NULL);
    register_choice chosen = {0};
    time_range range;
    trace_zone first = {0}, last = {0};
    bool is_usable =
        choose_registers(file, &options, &chosen, &error) &&
        choose_range(&asking, &stretch, &range, &chosen.frame_set, &error) &&
        choose_frames(&asking, chosen.frame_set, range, &stretch, &first, &last, &error);
    output_format format = jd_chosen_format(options.format);
    series_request request = {chosen.frame_set,
                              {(int64_t)first.number, (int64_t)last.number + 1},
                              (uint32_t)options.width.value,
                              0};
    if (is_usable && options.series) print_series(&asking, &chosen, request, format);
    else if (is_usable) list_frame(&asking, &chosen, &last, format);

    ARRAY_FREE(chosen.threads);
    ARRAY_FREE(chosen.values);
    ARRAY_FREE(chosen.sites);
    query_end(&asking);
    close_trace(file);
    return is_usable ? EXIT_OK : refuse(&error);
}

const command registers_command = {
    "registers",       "Show each call site's time and values in one frame, or one's over many",
    "TRACE [OPTIONS]", "run.judder --frame 120 --system audio",
    run_registers,
};
