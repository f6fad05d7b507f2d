// How memory has changed between two builds.
#include <math.h>
#include <stdio.h>

#include "compare/print.h"

typedef struct {
    const change_report *report;
    name_array names;
    char text[UNIT_TEXT_SIZE + sizeof " to " + UNIT_TEXT_SIZE];
} memory_cells;

static const table_column columns[] = {
    {"pool", NULL},   {"path", NULL}, {"measure", NULL}, {"base", NULL},         {"head", NULL},
    {"change", NULL}, {"low", NULL},  {"high", NULL},    {NULL, "memory"},       {NULL, "of"},
    {NULL, "base"},   {NULL, "head"}, {NULL, "change"},  {NULL, "95% interval"},
};

enum { POOL, PATH, MEASURE, FIRST_NUMBER };
enum { MEASURE_SHOWN = FIRST_NUMBER + 5, SUBJECT_SHOWN, BASE_SHOWN, HEAD_SHOWN, CHANGE_SHOWN };

static const char *format_amount(char out[UNIT_TEXT_SIZE], const memory_change *one, double value,
                                 sign_style sign) {
    return is_bytes(one->what) ? format_size(out, value, sign) : format_number(out, value, sign);
}

static table_cell path_cell(memory_cells *from, const memory_change *one) {
    if (one->pool) return (table_cell){0};
    list_path(from->report->all, one->path, &from->names);
    return (table_cell){CELL_PATH, .names = from->names.items, .name_count = from->names.count};
}

static table_cell memory_cell(void *context, size_t row, size_t column) {
    memory_cells *from = context;
    const memory_change *one = &from->report->memory.items[row];
    const change *amount = &one->amount;
    const char *name = one->what == POOL_PEAK     ? "peak"
                       : one->what == POOL_GROWTH ? "growth"
                                                  : "allocations";
    const double numbers[] = {amount->sides[BASE], amount->sides[HEAD], amount->shift.value,
                              amount->shift.low, amount->shift.high};
    char low[UNIT_TEXT_SIZE], high[UNIT_TEXT_SIZE];
    switch (column) {
    case POOL: return optional_text_cell(one->pool);
    case PATH: return path_cell(from, one);
    case MEASURE: return jd_text_cell(name);
    case MEASURE_SHOWN:
        snprintf(from->text, sizeof from->text, "%s%s", name,
                 one->what != POOL_PEAK && from->report->all->has_frames ? " per frame" : "");
        return jd_text_cell(from->text);
    case SUBJECT_SHOWN: return one->pool ? jd_text_cell(one->pool) : path_cell(from, one);
    case BASE_SHOWN:
    case HEAD_SHOWN:
        return figure_cell(format_amount(from->text, one, numbers[column - BASE_SHOWN], UNSIGNED));
    case CHANGE_SHOWN:
        return figure_cell(format_amount(from->text, one, amount->shift.value, SIGNED));
    default: break;
    }
    if (column < MEASURE_SHOWN) return rounded_cell(numbers[column - FIRST_NUMBER]);
    if (isnan(amount->shift.low)) return figure_cell("-");
    snprintf(from->text, sizeof from->text, "%s to %s",
             format_amount(low, one, amount->shift.low, SIGNED),
             format_amount(high, one, amount->shift.high, SIGNED));
    return figure_cell(from->text);
}

void print_memory_changes(const document *to, const change_report *report) {
    memory_cells from = {.report = report};
    print_table(to, "memory",
                &(table){columns, COUNT_OF(columns), report->memory.count, memory_cell, &from});
    ARRAY_FREE(from.names);
}
