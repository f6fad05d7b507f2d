#include "cli/register_list.h"

#include <inttypes.h>

#include "analysis/registers.h"
#include "base/units.h"
#include "cli/cells.h"
#include "cli/command.h"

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
    char text[THREAD_LABEL_SIZE];
} register_listing;

// ---- Tables

static table_cell thread_cell(register_listing *list, uint32_t track) {
    uint32_t thread = catalog_lane_owner(list->all, track);
    return jd_text_cell(catalog_thread_label(list->all, thread, list->text));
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
        cell_if(site->line, CELL_INTEGER, site->line),
        jd_number_cell(CELL_INTEGER, frame),
    };
    return cells[column];
}

#define TIME_COLUMNS                                                                               \
    {"spent_ns", "time"}, {"children_ns", "children"}, {"calls", "calls"},                         \
        {"children_calls", "child calls"}, {"total_spent_ns", "total time"},                       \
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
            print_fitted(both[i]);
        }
    }
}

// ---- Gathering

static int by_time_in_frame(const void *left, const void *right) {
    const time_register_row *a = left, *b = right;
    if (a->sums.step.time != b->sums.step.time) return ORDER(b->sums.step.time, a->sums.step.time);
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(a->sums.site, b->sums.site);
}

void print_registers(query *asking, const register_choice *chosen, const trace_zone *frame,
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
