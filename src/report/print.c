// Lays a report out as a table.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/units.h"
#include "report/report.h"

enum {
    NAME,
    SYSTEM,
    THREAD,
    TID,
    PATH,
    TOTAL,
    TOTAL_PERCENT,
    SELF,
    SELF_PERCENT,
    SUSPENDED,
    CALLS,
    UNFINISHED,
    MEAN,
    MIN,
    MAX,
    DEVIATION,
    WORST_LAP,
    FIELDS
};

static const table_column all_columns[FIELDS] = {
    [NAME] = {"name", "zone"},
    [SYSTEM] = {"system", "system"},
    [THREAD] = {"thread", NULL},
    [TID] = {"tid", NULL},
    [PATH] = {"path", NULL},
    [TOTAL] = {"total_ns", "total"},
    [TOTAL_PERCENT] = {"total_percent", "total %"},
    [SELF] = {"self_ns", "self"},
    [SELF_PERCENT] = {"self_percent", "self %"},
    [SUSPENDED] = {"suspended_ns", "suspended"},
    [CALLS] = {"count", "calls"},
    [UNFINISHED] = {"unfinished", "unfinished"},
    [MEAN] = {"mean_ns", "mean"},
    [MIN] = {"min_ns", "min"},
    [MAX] = {"max_ns", "max"},
    [DEVIATION] = {"stddev_ns", "stddev"},
    [WORST_LAP] = {"worst_lap_ns", "worst lap"},
};

typedef struct {
    const report *result;
    const report_options *options;
    const size_t *shown; // the rows of the table in hand
    const char **path;   // room for the longest
    bool for_people;
    char thread[sizeof "Thread 4294967295"];
} layout;

static table_cell path_cell(const layout *page, const report_row *row) {
    size_t count = row->depth + 1;
    for (size_t i = count; i-- > 0; row = row->parent ? &page->result->rows[row->parent - 1] : row)
        page->path[i] = row->label.name;
    return (table_cell){CELL_PATH, .names = page->path, .name_count = count};
}

// The widest name sets the width of every line, so a chain of thousands would print megabytes.
enum { DEEPEST_INDENT = 100 };

static table_cell name_cell(const layout *page, const report_row *row) {
    if (page->for_people && jd_report_shape(page->options) == BY_PATH) return path_cell(page, row);
    table_cell cell = jd_text_cell(row->label.name);
    size_t step = (size_t)(page->options->indent.given ? page->options->indent.value : 2);
    cell.indent = LESSER(row->depth, DEEPEST_INDENT) * step;
    return cell;
}

static table_cell report_cell(void *context, size_t index, size_t column) {
    layout *page = context;
    const report_row *row = &page->result->rows[page->shown[index]];
    bool is_of_one_call = column == MEAN || column == MIN || column == MAX || column == DEVIATION;
    if (is_of_one_call && row->is_untimed) return (table_cell){.type = CELL_NULL};
    switch (column) {
    case NAME: return name_cell(page, row);
    case SYSTEM: return jd_text_cell(row->label.system);
    case THREAD:
        snprintf(page->thread, sizeof page->thread, "Thread %" PRIu32, row->tid);
        return jd_text_cell(*row->thread ? row->thread : page->thread);
    case TID: return jd_number_cell(CELL_INTEGER, row->tid);
    case PATH: return path_cell(page, row);
    case TOTAL: return jd_number_cell(CELL_DURATION, row->total);
    case TOTAL_PERCENT: return (table_cell){CELL_PERCENT, .real = row->total_percent};
    case SELF: return jd_number_cell(CELL_DURATION, row->self);
    case SELF_PERCENT: return (table_cell){CELL_PERCENT, .real = row->self_percent};
    case SUSPENDED: return jd_number_cell(CELL_DURATION, row->suspended);
    case CALLS: return jd_number_cell(CELL_COUNT, row->count);
    case UNFINISHED: return jd_number_cell(CELL_COUNT, row->unfinished);
    case MEAN: return (table_cell){CELL_MEAN_DURATION, .real = row->mean};
    case MIN: return jd_number_cell(CELL_DURATION, row->min);
    case MAX: return jd_number_cell(CELL_DURATION, row->max);
    case DEVIATION: return (table_cell){CELL_MEAN_DURATION, .real = row->deviation};
    default:
        return jd_number_cell(page->result->lap_name ? CELL_DURATION : CELL_NULL, row->worst_lap);
    }
}

static void choose_columns(table_column columns[FIELDS], const report *result,
                           const report_options *options) {
    memcpy(columns, all_columns, sizeof all_columns);
    report_view shape = jd_report_shape(options);
    if (shape == BY_ZONE || shape == BY_SYSTEM) columns[PATH].key = NULL;
    if (!options->per_thread) columns[THREAD].key = columns[TID].key = NULL;
    if (!result->has_suspended) columns[SUSPENDED] = (table_column){0};

    // Text leaves out the columns that would say nothing.
    bool has_systems = false, has_unfinished = false;
    for (size_t i = 0; i < result->shown_count; i++) {
        const report_row *row = &result->rows[result->shown[i]];
        has_systems |= strcmp(row->label.system, "default") != 0;
        has_unfinished |= row->unfinished > 0;
    }
    bool is_short = options->columns == COLUMNS_SHORT && !options->blocks;
    if (shape == BY_SYSTEM) columns[NAME].heading = "system";
    if (shape == BY_PATH) columns[NAME].heading = "path";
    if (shape == BY_SYSTEM || !has_systems || (is_short && shape != BY_ZONE))
        columns[SYSTEM].heading = NULL;
    if (!has_unfinished) columns[UNFINISHED].heading = NULL;
    if (!jd_shows_worst_lap(options)) columns[WORST_LAP].key = NULL;
    if (!jd_shows_worst_lap(options) || !result->lap_name) columns[WORST_LAP].heading = NULL;
    if (is_short && options->sort != SORT_MIN) columns[MIN].heading = NULL;
    if (is_short) columns[DEVIATION].heading = NULL;
    if (is_short)
        columns[shape == BY_TREE || shape == BY_HIERARCHY ? SELF_PERCENT : TOTAL_PERCENT].heading =
            NULL;
}

static void put_data(jd_sink *out, const table *data, const report *result,
                     const report_options *options) {
    jd_begin_object(out, NULL);
    jd_put_table(out, "rows", data);
    if (result->lap_name) {
        jd_begin_object(out, "worst_lap");
        jd_put_value(out, "kind", jd_text_cell(result->lap_name));
        jd_put_value(out, "number", jd_number_cell(CELL_INTEGER, result->worst_lap_number));
        jd_put_value(out, "dur_ns", jd_number_cell(CELL_DURATION, result->worst_lap_ns));
        jd_end(out);
    } else if (jd_shows_worst_lap(options)) {
        jd_put_value(out, "worst_lap", jd_number_cell(CELL_NULL, 0));
    }
    if (options->compensate) {
        jd_begin_object(out, "overhead");
        jd_put_value(out, "inner_ns",
                     (table_cell){CELL_MEAN_DURATION, .real = result->overhead.inner});
        jd_put_value(out, "outer_ns",
                     (table_cell){CELL_MEAN_DURATION, .real = result->overhead.outer});
        jd_put_value(out, "paused_ns", jd_number_cell(CELL_DURATION, result->paused));
        jd_end(out);
    }
    jd_put_value(out, "lost_zones", jd_number_cell(CELL_COUNT, result->lost_zones));
    jd_put_value(out, "estimated", jd_number_cell(CELL_BOOLEAN, result->is_estimated));
    jd_end(out);
}

// One table for each thread, or one for all.
static void print_sections(jd_printer *out, table *data, layout *page, table_layout fit) {
    const report *result = page->result;
    for (size_t start = 0, end = 0; start < result->shown_count; start = end) {
        const report_row *first = &result->rows[result->shown[start]];
        while (end < result->shown_count &&
               result->rows[result->shown[end]].section == first->section)
            end++;
        if (first->thread) {
            if (start) jd_print(out, "\n");
            jd_print_plain(out, *first->thread ? first->thread : "Thread");
            jd_print(out, *first->thread ? " (thread %" PRIu32 ")\n" : " %" PRIu32 "\n",
                     first->tid);
        }
        page->shown = result->shown + start;
        data->row_count = end - start;
        if (page->options->blocks) jd_table_blocks(out, data);
        else jd_table_text(out, data, fit);
    }
    bool wants_none = page->options->limit.given && !page->options->limit.value;
    if (!result->shown_count && !wants_none) jd_print(out, "No zones.\n");
}

static void print_footnotes(jd_printer *out, const report *result, const report_options *options,
                            bool shows_lap) {
    char first[UNIT_TEXT_SIZE], second[UNIT_TEXT_SIZE], third[UNIT_TEXT_SIZE];
    if (shows_lap || options->compensate || result->lost_zones || result->is_estimated)
        jd_print(out, "\n");
    if (result->is_estimated)
        jd_print(out,
                 "Times from samples are estimated, and a call is a run of consecutive samples.\n");
    if (result->lost_zones)
        jd_print(out, "%s zones are missing: they passed a limit, or a recorder stalled.\n",
                 jd_format_count(first, result->lost_zones));
    if (shows_lap)
        jd_print(out, "The worst lap is %s %" PRIu64 ", of %s.\n", result->lap_name,
                 result->worst_lap_number, jd_format_duration(first, (double)result->worst_lap_ns));
    if (options->compensate)
        jd_print(
            out,
            "Compensated for an overhead of %s ns a zone (%s ns inside it) and %s of pauses.\n",
            jd_format_decimal(first, result->overhead.outer, 1),
            jd_format_decimal(second, result->overhead.inner, 1),
            jd_format_duration(third, (double)result->paused));
}

void jd_report_put(jd_sink *sink, const report *result, const report_options *options) {
    jd_printer *out = sink->printer;
    uint32_t deepest = 0;
    for (size_t i = 0; i < result->row_count; i++)
        deepest = GREATER(deepest, result->rows[i].depth);
    layout page = {result,
                   options,
                   result->shown,
                   calloc(deepest + 1, sizeof(char *)),
                   sink->format == FORMAT_TEXT,
                   ""};
    out->incomplete |= !page.path;
    if (!page.path) return;

    table_column columns[FIELDS];
    choose_columns(columns, result, options);
    table data = {columns, FIELDS, result->shown_count, report_cell, &page};
    if (sink->format != FORMAT_TEXT) {
        put_data(sink, &data, result, options);
    } else {
        size_t width = options->width.given ? (size_t)options->width.value : sink->width;
        print_sections(out, &data, &page,
                       (table_layout){width, (size_t)options->label_width.value});
        print_footnotes(out, result, options, columns[WORST_LAP].heading != NULL);
    }
    free(page.path);
}
