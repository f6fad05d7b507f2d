#include "analysis/frames.h"

#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/frame_list.h"
#include "cli/input.h"

typedef struct {
    optional_number budget, worst;
    bool lists_all;
    format_options format;
} frames_options;

typedef struct {
    const char *name;
    uint32_t pid;
    int64_t budget;
    frame_summary summary;
    frame_list list;
} frame_set;

enum { PID_COLUMN = 1 };

static const table_column set_columns[] = {
    {"frame_set", "set"},    [PID_COLUMN] = {"pid", NULL},
    {"count", "frames"},     {"mean_ns", "mean"},
    {"p50_ns", "p50"},       {"p95_ns", "p95"},
    {"p99_ns", "p99"},       {"max_ns", "max"},
    {"budget_ns", "budget"}, {"over_budget", "over budget"},
};

static table_cell set_cell(void *context, size_t row, size_t column) {
    const frame_set *set = (const frame_set *)context + row;
    const frame_summary *frames = &set->summary;
    cell_type time = frames->count ? CELL_DURATION : CELL_NULL;
    const table_cell cells[COUNT_OF(set_columns)] = {
        jd_text_cell(set->name),
        jd_number_cell(CELL_INTEGER, set->pid),
        jd_number_cell(CELL_COUNT, frames->count),
        {frames->count ? CELL_MEAN_DURATION : CELL_NULL, .real = frames->mean},
        {time, .integer = frames->p50},
        {time, .integer = frames->p95},
        {time, .integer = frames->p99},
        {time, .integer = frames->max},
        {CELL_DURATION, .integer = set->budget},
        jd_number_cell(CELL_COUNT, frames->over_budget),
    };
    return cells[column];
}

static void print_json(frame_set *sets, const table *all, bool lists_all) {
    jd_printer *out = standard_output();
    jd_print(out, "{\"sets\": [");
    for (size_t i = 0; i < all->row_count; i++) {
        jd_print(out, i ? ",\n{" : "\n{");
        jd_table_json_fields(out, all, i);
        frame_list *list = &sets[i].list;
        if (list->has_verdicts) {
            jd_print(out, ", \"verdicts\": ");
            print_verdict_counts(out, list, FORMAT_JSON);
        }
        table frames = frame_list_table(list, FORMAT_JSON);
        jd_print(out, lists_all ? ", \"frames\": " : ", \"worst\": ");
        jd_table_json(out, &frames);
        jd_print(out, "}");
    }
    jd_print(out, "]}\n");
}

static void print_heading(const char *words, const frame_set *set) {
    jd_printer *out = standard_output();
    jd_print(out, "\n%s of ", words);
    jd_print_plain(out, set->name);
    jd_print(out, " (process %u):\n", set->pid);
}

static void print_text(frame_set *sets, const table *all, bool lists_all) {
    jd_printer *out = standard_output();
    table_layout layout = {jd_terminal_width(STDOUT_FILENO), 0};
    jd_table_text(out, all, layout);
    for (frame_set *set = sets; set < sets + all->row_count; set++) {
        if (set->list.has_verdicts && set->summary.count) {
            print_heading("Verdicts", set);
            print_verdict_counts(out, &set->list, FORMAT_TEXT);
        }
        table frames = frame_list_table(&set->list, FORMAT_TEXT);
        if (!frames.row_count) continue;
        print_heading(lists_all ? "Frames" : "Worst", set);
        jd_table_text(out, &frames, layout);
    }
}

static void print_sets(frame_set *sets, size_t count, const frames_options *options) {
    output_format format = jd_chosen_format(options->format);
    table_column columns[COUNT_OF(set_columns)];
    memcpy(columns, set_columns, sizeof columns);
    for (size_t i = 1; i < count; i++)
        if (sets[i].pid != sets->pid) columns[PID_COLUMN].heading = "pid";
    table all = {columns, COUNT_OF(columns), count, set_cell, sets};
    if (format == FORMAT_CSV) {
        if (options->lists_all && count) all = frame_list_table(&sets->list, format);
        jd_table_csv(standard_output(), &all);
    } else if (format == FORMAT_JSON) {
        print_json(sets, &all, options->lists_all);
    } else if (count) {
        print_text(sets, &all, options->lists_all);
    } else {
        jd_print(standard_output(), "No frames. A program marks them with JUDDER_FRAME().\n");
    }
}

static void report_frames(query *asking, time_range range, uint32_t main_set, const char *only,
                          const frames_options *options) {
    const catalog *all = trace_catalog(asking->file);
    ARRAY(frame_set) sets = {0};
    // The main set comes first, in the place of track 0.
    for (uint32_t place = 0; main_set && place < catalog_end(all, TABLE_TRACKS); place++) {
        uint32_t id = place ? place : main_set;
        const catalog_track *track = catalog_get_track(all, id);
        if (track->kind != TRACK_FRAMES || place == main_set ||
            (only && track->name != catalog_get_track(all, main_set)->name))
            continue;
        frame_set set = {catalog_string(all, track->name),
                         catalog_get_process(all, track->process)->pid,
                         .budget = options->budget.value};
        set.summary = summarise_frames(asking, id, range, set.budget, (size_t)options->worst.value);
        set.list = list_frames(asking, id, range, options->lists_all ? NULL : &set.summary.worst);
        ARRAY_FREE(set.summary.worst);
        ARRAY_PUSH(sets, set);
    }
    print_sets(sets.items, sets.count, options);
    for (size_t i = 0; i < sets.count; i++) ARRAY_FREE(sets.items[i].list.rows);
    ARRAY_FREE(sets);
}

static int run_frames(const command *self, char **words, int count) {
    static const flag flags[] = {
        {"--budget", FLAG_DURATION, offsetof(frames_options, budget), "T",
         "count frames longer than this (default: 1/60 s)", NULL},
        {"--worst", FLAG_COUNT, offsetof(frames_options, worst), "N",
         "list the N longest frames (default: 5)", NULL},
        {"--all", FLAG_SWITCH, offsetof(frames_options, lists_all), NULL,
         "list every frame instead, in order; with --csv, those of one set", NULL},
        {0},
    };
    frames_options options = {.budget.value = 16666667, .worst.value = 5};
    range_options stretch = {0};
    flag_group groups[] = {
        {flags, &options}, {range_flags, &stretch}, {jd_format_flags, &options.format}, {0}};
    parse_command_line(self, groups, words, count, 1, 1);
    jd_error error;

    trace *file = open_trace(words[0], false);
    if (!file) return EXIT_UNUSABLE;

    query asking = query_start(file, NULL);
    time_range range;
    uint32_t main_set;
    bool chosen = choose_range(&asking, &stretch, &range, &main_set, &error);
    if (chosen) report_frames(&asking, range, main_set, stretch.frame_set, &options);
    query_end(&asking);
    close_trace(file);
    return chosen ? EXIT_OK : refuse(&error);
}

const command frames_command = {
    "frames",
    "Show frame times, the worst frames, and whether the CPU or the GPU held them up",
    "TRACE [OPTIONS]",
    "run.judder --budget 8.3ms",
    run_frames,
};
