#include "analysis/frames.h"

#include <unistd.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/input.h"

typedef struct {
    optional_number budget, worst;
    format_options format;
} frames_options;

typedef struct {
    const char *name;
    uint32_t pid;
    int64_t budget;
    frame_summary summary;
} frame_set;

static const table_column set_columns[] = {
    {"frame_set", "set"},    {"pid", NULL},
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

static const table_column frame_columns[] = {
    {"number", "frame"}, {"start_ns", "start"}, {"dur_ns", "duration"}};

static table_cell frame_cell(void *context, size_t row, size_t column) {
    const trace_zone *frame = (const trace_zone *)context + row;
    if (column == 0) return jd_number_cell(CELL_INTEGER, frame->number);
    return (table_cell){CELL_DURATION,
                        .integer = column == 1 ? frame->start : frame->end - frame->start};
}

static table worst_table(const frame_set *set) {
    return (table){frame_columns, COUNT_OF(frame_columns), set->summary.worst.count, frame_cell,
                   set->summary.worst.items};
}

static void print_sets(frame_set *sets, size_t count, output_format format) {
    jd_printer *out = standard_output();
    table all = {set_columns, COUNT_OF(set_columns), count, set_cell, sets};
    if (format == FORMAT_CSV) {
        jd_table_csv(out, &all);
    } else if (format == FORMAT_JSON) {
        jd_print(out, "{\"sets\": [");
        for (size_t i = 0; i < count; i++) {
            table worst = worst_table(&sets[i]);
            jd_print(out, i ? ",\n{" : "\n{");
            jd_table_json_fields(out, &all, i);
            jd_print(out, ", \"worst\": ");
            jd_table_json(out, &worst);
            jd_print(out, "}");
        }
        jd_print(out, "]}\n");
    } else if (!count) {
        jd_print(out, "No frames. A program marks them with JUDDER_FRAME().\n");
    } else {
        jd_table_text(out, &all, (table_layout){jd_terminal_width(STDOUT_FILENO), 0});
        for (size_t i = 0; i < count; i++) {
            table worst = worst_table(&sets[i]);
            if (!worst.row_count) continue;
            jd_print(out, "\nWorst of ");
            jd_print_plain(out, sets[i].name);
            jd_print(out, " (process %u):\n", sets[i].pid);
            jd_table_text(out, &worst, (table_layout){0});
        }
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
        ARRAY_PUSH(sets,
                   (frame_set){catalog_string(all, track->name),
                               catalog_get_process(all, track->process)->pid, options->budget.value,
                               summarise_frames(asking, id, range, options->budget.value,
                                                (size_t)options->worst.value)});
    }
    print_sets(sets.items, sets.count, jd_chosen_format(options->format));
    for (size_t i = 0; i < sets.count; i++) ARRAY_FREE(sets.items[i].summary.worst);
    ARRAY_FREE(sets);
}

static int run_frames(const command *self, char **words, int count) {
    static const flag flags[] = {
        {"--budget", FLAG_DURATION, offsetof(frames_options, budget), "T",
         "count frames longer than this (default: 1/60 s)", NULL},
        {"--worst", FLAG_COUNT, offsetof(frames_options, worst), "N",
         "list the N longest frames (default: 5)", NULL},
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
    "frames",          "Show frame times and the worst frames, for each set of frames",
    "TRACE [OPTIONS]", "run.judder --budget 8.3ms",
    run_frames,
};
