#include "analysis/frames.h"

#include <string.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/frame_list.h"
#include "cli/input.h"

typedef struct {
    optional_number budget, worst;
    bool lists_all;
} frames_options;

static frames_options given = {.budget.value = 16666667, .worst.value = 5};

typedef struct {
    const char *name;
    uint32_t pid;
    int64_t budget;
    frame_summary summary;
    frame_list list;
} frame_set;

enum { PID_COLUMN = 1, UNFINISHED_COLUMN = 10 };

static const table_column set_columns[] = {
    {"frame_set", "set"},
    [PID_COLUMN] = {"pid", NULL},
    {"count", "frames"},
    {"mean_ns", "mean"},
    {"p50_ns", "p50"},
    {"p95_ns", "p95"},
    {"p99_ns", "p99"},
    {"max_ns", "max"},
    {"budget_ns", "budget"},
    {"over_budget", "over budget"},
    [UNFINISHED_COLUMN] = {"unfinished_ns", NULL},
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
        {frames->max ? CELL_DURATION : time, .integer = frames->max},
        {CELL_DURATION, .integer = set->budget},
        jd_number_cell(CELL_COUNT, frames->over_budget),
        {frames->unfinished ? CELL_DURATION : CELL_NULL, .integer = frames->unfinished},
    };
    return cells[column];
}

static void print_json(frame_set *sets, const table *all) {
    jd_printer *out = standard_output();
    jd_print(out, "{\"sets\": [");
    for (size_t i = 0; i < all->row_count; i++) {
        jd_print(out, i ? ",\n{" : "\n{");
        jd_table_json_fields(out, all, i);
        frame_list *list = &sets[i].list;
        jd_print(out, ", \"verdicts\": ");
        if (list->has_verdicts) print_verdict_counts(out, list, FORMAT_JSON);
        else jd_print(out, "null");
        table frames = frame_list_table(list, FORMAT_JSON);
        jd_print(out, given.lists_all ? ", \"frames\": " : ", \"worst\": ");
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

static void print_text(frame_set *sets, const table *all) {
    jd_printer *out = standard_output();
    print_fitted(all);
    for (frame_set *set = sets; set < sets + all->row_count; set++) {
        if (set->list.has_verdicts && set->summary.count) {
            print_heading("Verdicts", set);
            print_verdict_counts(out, &set->list, FORMAT_TEXT);
        }
        table frames = frame_list_table(&set->list, FORMAT_TEXT);
        if (!frames.row_count) continue;
        print_heading(given.lists_all ? "Frames" : "Worst", set);
        print_fitted(&frames);
    }
}

static void print_sets(frame_set *sets, size_t count, output_format format) {
    table_column columns[COUNT_OF(set_columns)];
    memcpy(columns, set_columns, sizeof columns);
    for (size_t i = 1; i < count; i++)
        if (sets[i].pid != sets->pid) columns[PID_COLUMN].heading = "pid";
    for (size_t i = 0; i < count; i++)
        if (sets[i].summary.unfinished) columns[UNFINISHED_COLUMN].heading = "unfinished";
    table all = {columns, COUNT_OF(columns), count, set_cell, sets};
    if (format == FORMAT_CSV) {
        frame_list none = {0};
        if (given.lists_all) all = frame_list_table(count ? &sets->list : &none, format);
        jd_table_csv(standard_output(), &all);
    } else if (format == FORMAT_JSON) {
        print_json(sets, &all);
    } else if (count) {
        print_text(sets, &all);
    } else {
        jd_print(standard_output(), "No frames. A program marks them with JUDDER_FRAME().\n");
    }
}

static bool answer(const question *asked, jd_error *error) {
    (void)error;
    query *asking = asked->asking;
    time_range range = asked->range;
    uint32_t main_set = asked->frame_set;
    const catalog *all = trace_catalog(asking->file);
    ARRAY(frame_set) sets = {0};
    // The main set comes first, in the place of track 0.
    for (uint32_t place = 0; main_set && place < catalog_end(all, TABLE_TRACKS); place++) {
        uint32_t id = place ? place : main_set;
        const catalog_track *track = catalog_get_track(all, id);
        if (track->kind != TRACK_FRAMES || place == main_set ||
            (range_choices.frame_set && track->name != catalog_get_track(all, main_set)->name))
            continue;
        frame_set set = {catalog_string(all, track->name),
                         catalog_get_process(all, track->process)->pid,
                         .budget = given.budget.value};
        set.summary = summarise_frames(asking, id, range, set.budget, (size_t)given.worst.value);
        set.list = list_frames(asking, id, range, given.lists_all ? NULL : &set.summary.worst);
        ARRAY_FREE(set.summary.worst);
        ARRAY_PUSH(sets, set);
    }
    print_sets(sets.items, sets.count, asked->format);
    for (size_t i = 0; i < sets.count; i++) ARRAY_FREE(sets.items[i].list.rows);
    ARRAY_FREE(sets);
    return true;
}

static const flag flags[] = {
    {"--budget", FLAG_DURATION, offsetof(frames_options, budget), "T",
     "count frames longer than this (default: 1/60 s)", NULL},
    {"--worst", FLAG_COUNT, offsetof(frames_options, worst), "N",
     "list the N longest frames (default: 5)", NULL},
    {"--all", FLAG_SWITCH, offsetof(frames_options, lists_all), NULL,
     "list every frame instead, in order; with --csv, those of one set", NULL},
    {0},
};

static int run_frames(const command *self, char **words, int count) {
    (void)self, (void)count;
    return answer_question(words[0], false, answer);
}

const command frames_command = {
    .name = "frames",
    .purpose = "Show frame times, and whether the CPU or the GPU held frames up",
    .usage = "TRACE [OPTIONS]",
    .details =
        "For each set of frames it gives the count, the mean, exact percentiles, the frames over "
        "the budget and the worst frames. In a trace with GPU queues each frame has a verdict.",
    .examples = {{"Against a budget of 120 Hz", "run.judder --budget 8.3ms --worst 10"},
                 {"Every frame, for a spreadsheet", "run.judder --all --csv"}},
    .groups = {{flags, &given}, RANGE_FLAGS, INPUT_FLAGS, FORMAT_FLAGS},
    .least_words = 1,
    .most_words = 1,
    .run = run_frames,
};
