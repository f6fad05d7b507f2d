#include "cli/series.h"

#include <math.h>

#include "analysis/frames.h"
#include "cli/cells.h"
#include "cli/command.h"
#include "event/word.h"

#define SPAN_COLUMNS                                                                               \
    {"frame", "frame"}, {"frames", "frames"}, { "start_ns", "start" }
enum { SPAN = 3 };

static table_cell span_cell(const frame_span *frames, size_t column) {
    if (column == 2) return (table_cell){CELL_DURATION, .integer = frames->time.from};
    return column ? jd_number_cell(CELL_COUNT, frames->count)
                  : jd_number_cell(CELL_INTEGER, frames->first);
}

static const table_column time_columns[] = {
    SPAN_COLUMNS,
    {"spent_ns", "time"},
    {"self_ns", "self"},
    {"calls", "calls"},
    {"max_ns", "longest call"},
    {"total_spent_ns", "total time"},
    {"total_calls", "total calls"},
};

static table_cell time_cell(void *context, size_t row, size_t column) {
    const time_point *point = (const time_point *)context + row;
    if (column < SPAN) return span_cell(&point->frames, column);
    const table_cell cells[COUNT_OF(time_columns) - SPAN] = {
        {CELL_MEAN_DURATION, .real = point->time},
        {CELL_MEAN_DURATION, .real = point->self},
        {CELL_REAL, .real = round(point->calls * 100) / 100},
        jd_number_cell(CELL_DURATION, point->longest),
        {CELL_DURATION, .integer = llround(point->total_time)},
        {CELL_COUNT, .integer = llround(point->total_calls)},
    };
    return cells[column - SPAN];
}

typedef struct {
    uint32_t tid, line, index;
    const char *label;
    value_point point;
} labelled_point;

static const table_column value_columns[] = {
    SPAN_COLUMNS,       {"tid", "tid"},     {"line", "line"},     {"index", NULL},
    {"label", "label"}, {"value", "value"}, {"change", "change"},
};

static table_cell value_cell(void *context, size_t row, size_t column) {
    const labelled_point *at = (const labelled_point *)context + row;
    if (column < SPAN) return span_cell(&at->point.frames, column);
    const table_cell cells[COUNT_OF(value_columns) - SPAN] = {
        jd_number_cell(CELL_INTEGER, at->tid),
        cell_if(at->line, CELL_INTEGER, at->line),
        jd_number_cell(CELL_INTEGER, at->index + 1),
        *at->label ? jd_text_cell(at->label) : (table_cell){0},
        {CELL_INTEGER, .integer = at->point.state},
        {CELL_INTEGER, .integer = at->point.change},
    };
    return cells[column - SPAN];
}

static void print_points(const table *points, bool is_exact, output_format format) {
    jd_printer *out = standard_output();
    if (format == FORMAT_CSV) {
        jd_table_csv(out, points);
    } else if (format == FORMAT_JSON) {
        jd_print(out, "{\"exact\": %s, \"points\": ", is_exact ? "true" : "false");
        jd_table_json(out, points);
        jd_print(out, "}\n");
    } else {
        jd_table_text(out, points, (table_layout){0});
        if (!is_exact)
            jd_print(out, "\nThese are estimates, from means over about a million zones each. A "
                          "shorter range is exact.\n");
    }
}

static void print_values(query *asking, const track_list *registers, series_request request,
                         output_format format) {
    const catalog *all = trace_catalog(asking->file);
    ARRAY(labelled_point) points = {0};
    for (size_t r = 0; r < registers->count; r++) {
        const catalog_track *first = catalog_get_track(all, registers->items[r]);
        series_request own = request;
        own.frame_set = own_frame_set(asking->file, request.frame_set, registers->items[r]);
        for (uint32_t i = 0; i < LESSER(first->width, VALUE_LIMIT); i++) {
            uint32_t track = registers->items[r] + i;
            value_series series = series_of_value(asking, track, own);
            for (size_t k = 0; k < series.count; k++)
                if (series.items[k].is_used)
                    ARRAY_PUSH(
                        points,
                        (labelled_point){first->tid, catalog_get_site(all, first->site)->line, i,
                                         catalog_string(all, catalog_get_track(all, track)->label),
                                         series.items[k]});
            ARRAY_FREE(series);
        }
    }
    print_points(
        &(table){value_columns, COUNT_OF(value_columns), points.count, value_cell, points.items},
        true, format);
    ARRAY_FREE(points);
}

void print_series(query *asking, const register_choice *chosen, series_request request,
                  output_format format) {
    if (chosen->values.count) {
        print_values(asking, &chosen->values, request, format);
        return;
    }
    time_series series = series_of_time(asking, &chosen->threads, &chosen->sites, request);
    print_points(&(table){time_columns, COUNT_OF(time_columns), series.points.count, time_cell,
                          series.points.items},
                 series.is_exact, format);
    ARRAY_FREE(series.points);
}
