#include "analysis/fences.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/input.h"

typedef struct {
    optional_number worst;
} fences_options;

static fences_options given = {.worst.value = 20};

typedef struct {
    const fence_event *wait, *signal;
    int64_t length;
    signal_cause cause; // only of those that are listed
} stall;

typedef ARRAY(stall) stall_list;

typedef struct {
    const catalog *all;
    stall_list stalls, unreleased;
    // Before the lists were cut to the limit.
    uint64_t wait_count, stall_count, unreleased_count;
    char label[THREAD_LABEL_SIZE];
    char digits[sizeof "18446744073709551615"];
} fence_report;

// ---- Gathering

static int longest_first(const void *left, const void *right) {
    const stall *a = left, *b = right;
    return a->length != b->length ? ORDER(b->length, a->length) : ORDER(a->wait, b->wait);
}

static void keep_longest(stall_list *stalls, size_t count) {
    ARRAY_SORT(*stalls, longest_first);
    stalls->count = LESSER(stalls->count, count);
}

static void gather(query *asking, time_range range, size_t limit, fence_report *report) {
    const fence_index *fences = trace_fences(asking->file);
    int64_t to_beat = 0;
    for (size_t i = 0; i < fences->waits.count; i++) {
        const fence_event *wait = &fences->waits.items[i];
        stall found = {wait, releasing_signal(fences, wait), .length = stall_of(fences, wait)};
        if (!jd_overlaps(range, wait->time, wait->time + found.length)) continue;
        report->wait_count++;
        report->stall_count += found.length > 0;
        if (!found.signal && report->unreleased_count++ < limit)
            ARRAY_PUSH(report->unreleased, found);
        if (!limit || found.length <= to_beat) continue;
        ARRAY_PUSH(report->stalls, found);
        if (report->stalls.count / 2 < limit) continue;
        keep_longest(&report->stalls, limit);
        to_beat = ARRAY_LAST(report->stalls).length;
    }
    keep_longest(&report->stalls, limit);
    for (size_t i = 0; i < report->stalls.count; i++)
        report->stalls.items[i].cause = find_signal_cause(asking, report->stalls.items[i].signal);
}

// ---- Printing

// A wait that was never released has those before the stall.
enum { WAIT_COLUMNS = 5 };

static const table_column columns[] = {
    {"fence", "fence"},
    {"value", "value"},
    {"waiter", "waiter"},
    {"waiter_track_id", NULL},
    {"wait_ns", "at"},
    {"stall_ns", "stall"},
    {"signaler", "signaller"},
    {"signaler_track_id", NULL},
    {"signal_value", NULL},
    {"signal_ns", NULL},
    {"work", "work before the signal"},
    {"work_start_ns", NULL},
    {"work_dur_ns", "took"},
};

// A cell's integer has a sign, and so no room for the upper half of a fence's values.
static table_cell value_cell(fence_report *report, uint64_t value) {
    snprintf(report->digits, sizeof report->digits, "%" PRIu64, value);
    return (table_cell){CELL_FIGURE, .text = report->digits};
}

static table_cell cell_of(fence_report *report, const stall *row, size_t column) {
    static const fence_event none;
    const fence_event *wait = row->wait, *signal = row->signal ? row->signal : &none;
    const trace_zone *zone = &row->cause.zone,
                     *work = row->cause.work.track ? &row->cause.work : zone;
    const char *actor = catalog_thread_label(
        report->all, column < WAIT_COLUMNS ? wait->track : signal->track, report->label);
    table_cell value = value_cell(report, column < WAIT_COLUMNS ? wait->value : signal->value);
    const table_cell cells[COUNT_OF(columns)] = {
        jd_text_cell(catalog_string(report->all, wait->name)),
        value,
        jd_text_cell(actor),
        jd_number_cell(CELL_INTEGER, wait->track),
        {CELL_DURATION, .integer = wait->time},
        {CELL_DURATION, .integer = row->length},
        jd_text_cell(actor),
        jd_number_cell(CELL_INTEGER, signal->track),
        value,
        {CELL_DURATION, .integer = signal->time},
        {zone->track ? CELL_TEXT : CELL_NULL, .text = catalog_site_name(report->all, zone->site)},
        {work->track ? CELL_DURATION : CELL_NULL, .integer = work->start},
        {work->track ? CELL_DURATION : CELL_NULL, .integer = work->end - work->start},
    };
    return column < WAIT_COLUMNS || row->signal ? cells[column] : (table_cell){0};
}

// The waits that were never released follow the stalls.
static table_cell any_cell(void *context, size_t row, size_t column) {
    fence_report *report = context;
    size_t stalls = report->stalls.count;
    return cell_of(
        report, row < stalls ? &report->stalls.items[row] : &report->unreleased.items[row - stalls],
        column);
}

static table_cell unreleased_cell(void *context, size_t row, size_t column) {
    return any_cell(context, ((fence_report *)context)->stalls.count + row, column);
}

static void print_text(const fence_report *report, const table *stalls, const table *unreleased) {
    jd_printer *out = standard_output();
    jd_print(out, "%" PRIu64 " of %" PRIu64 " waits stalled", report->stall_count,
             report->wait_count);
    if (stalls->row_count && stalls->row_count < report->stall_count)
        jd_print(out, "; the %zu longest", stalls->row_count);
    jd_print(out, stalls->row_count ? ":\n" : ".\n");
    if (stalls->row_count) print_fitted(stalls);
    if (!unreleased->row_count) return;
    jd_print(out, "\n%" PRIu64 " had no signal in the trace", report->unreleased_count);
    if (unreleased->row_count < report->unreleased_count)
        jd_print(out, "; the first %zu", unreleased->row_count);
    jd_print(out, ":\n");
    print_fitted(unreleased);
}

static void print_report(fence_report *report, output_format format) {
    jd_printer *out = standard_output();
    table stalls = {columns, COUNT_OF(columns), report->stalls.count, any_cell, report},
          unreleased = {columns, WAIT_COLUMNS, report->unreleased.count, unreleased_cell, report};
    if (format == FORMAT_CSV) {
        stalls.row_count += unreleased.row_count;
        jd_table_csv(out, &stalls);
    } else if (format == FORMAT_JSON) {
        jd_print(out,
                 "{\"wait_count\": %" PRIu64 ", \"stall_count\": %" PRIu64
                 ", \"unreleased_count\": %" PRIu64 ",\n\"stalls\": ",
                 report->wait_count, report->stall_count, report->unreleased_count);
        jd_table_json(out, &stalls);
        jd_print(out, ",\n\"unreleased\": ");
        jd_table_json(out, &unreleased);
        jd_print(out, "}\n");
    } else if (report->wait_count) {
        print_text(report, &stalls, &unreleased);
    } else {
        jd_print(out,
                 "No waits on fences. A program reports them with judder_gpu_wait(), or through "
                 "an adapter.\n");
    }
}

static bool answer(const question *asked, jd_error *error) {
    (void)error;
    fence_report report = {.all = trace_catalog(asked->asking->file)};
    gather(asked->asking, asked->range, (size_t)given.worst.value, &report);
    print_report(&report, asked->format);
    ARRAY_FREE(report.stalls);
    ARRAY_FREE(report.unreleased);
    return true;
}

static const flag flags[] = {
    {"--worst", FLAG_COUNT, offsetof(fences_options, worst), "N",
     "list the N longest stalls (default: 20)", NULL},
    {0},
};

static int run_fences(const command *self, char **words, int count) {
    (void)self, (void)count;
    return answer_question(words[0], false, answer);
}

const command fences_command = {
    .name = "fences",
    .purpose = "List the longest stalls on GPU fences, and who ended each",
    .usage = "TRACE [OPTIONS]",
    .details = "A stall lasts from a wait to the first signal that reaches the awaited value. Each "
               "comes with its waiter, its signaller and the work before the signal. Waits that "
               "were never released are listed apart.",
    .examples = {{"The longest stalls", "run.judder"},
                 {"Those of one frame", "run.judder --frame 12"}},
    .groups = {{flags, &given}, RANGE_FLAGS, INPUT_FLAGS, FORMAT_FLAGS},
    .least_words = 1,
    .most_words = 1,
    .run = run_fences,
};
