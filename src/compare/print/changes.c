#include <math.h>
#include <stdio.h>
#include <string.h>

#include "compare/print.h"

enum { ROWS_FOR_PEOPLE = 25, LISTED_FOR_PEOPLE = 10 };

typedef struct {
    const comparison *all;
    const void *rows;
    row_grouping by;
    name_array names;
    char text[UNIT_TEXT_SIZE + sizeof " to " + UNIT_TEXT_SIZE];
} change_cells;

// ---- The cells of a change

// clang-format off
#define CHANGE_COLUMNS                                                                             \
    {"base_ns", NULL}, {"head_ns", NULL},                                                          \
    {"change_ns", NULL}, {"low_ns", NULL}, {"high_ns", NULL},                                      \
    {"change_percent", NULL}, {"low_percent", NULL}, {"high_percent", NULL},                       \
    {NULL, "base"}, {NULL, "head"}, {NULL, "change"}, {NULL, "%"}, {NULL, "95% interval"}
// clang-format on

enum { BASE_SHOWN = 8, HEAD_SHOWN, SHIFT_SHOWN, PERCENT_SHOWN, INTERVAL_SHOWN, CHANGE_CELLS };

static const char *const presence_names[] = {"both", "new", "vanished"};

static const char *format_interval(change_cells *from, const change *one, presence found) {
    char low[UNIT_TEXT_SIZE], high[UNIT_TEXT_SIZE];
    if (isnan(one->shift.low)) return "-";
    if (found == IN_BOTH && isfinite(one->percent.high))
        snprintf(from->text, sizeof from->text, "%s to %s", format_percent(low, one->percent.low),
                 format_percent(high, one->percent.high));
    else
        snprintf(from->text, sizeof from->text, "%s to %s",
                 format_time(low, one->shift.low, SIGNED),
                 format_time(high, one->shift.high, SIGNED));
    return from->text;
}

static bool is_in_doubt(const change *one) {
    return one->shift.value != 0 && !isnan(one->shift.low) && !is_clear(one);
}

static table_cell change_cell(change_cells *from, const change *one, presence found,
                              size_t column) {
    const double numbers[BASE_SHOWN] = {one->sides[BASE], one->sides[HEAD], one->shift.value,
                                        one->shift.low,   one->shift.high,  one->percent.value,
                                        one->percent.low, one->percent.high};
    char percent[UNIT_TEXT_SIZE];
    switch (column) {
    case BASE_SHOWN:
    case HEAD_SHOWN:
        if (found == (column == BASE_SHOWN ? ONLY_IN_HEAD : ONLY_IN_BASE)) return figure_cell("-");
        return figure_cell(format_time(from->text, one->sides[column - BASE_SHOWN], UNSIGNED));
    case SHIFT_SHOWN: return figure_cell(format_time(from->text, one->shift.value, SIGNED));
    case PERCENT_SHOWN:
        if (found != IN_BOTH) return figure_cell(presence_names[found]);
        snprintf(from->text, sizeof from->text, "%s%s", is_in_doubt(one) ? "~ " : "",
                 format_percent(percent, one->percent.value));
        return figure_cell(from->text);
    case INTERVAL_SHOWN: return figure_cell(format_interval(from, one, found));
    default: return rounded_cell(numbers[column]);
    }
}

// ---- Tables

static table_cell overall_cell(void *context, size_t row, size_t column) {
    change_cells *from = context;
    const overall_change *one = (const overall_change *)from->rows + row;
    return column ? change_cell(from, &one->time, IN_BOTH, column - 1) : jd_text_cell(one->name);
}

static void print_overall(const document *to, const change_report *report) {
    const table_column columns[] = {{"name", report->all->has_frames ? "frame" : "run"},
                                    CHANGE_COLUMNS};
    change_cells from = {.rows = report->overall.items};
    print_table(to, "overall",
                &(table){columns, COUNT_OF(columns), report->overall.count, overall_cell, &from});
}

enum { NAME, PATH, SYSTEM, STATUS, ID, PARENT_ID, FIRST_OF_CHANGE };
enum {
    FIRST_OF_SELF = FIRST_OF_CHANGE + CHANGE_CELLS,
    SELF_SHOWN = FIRST_OF_SELF + 7,
    CALLS_SHOWN,
    PROCESS,
    FRAME_SET
};

static const char *format_calls(change_cells *from, const zone_change *one) {
    char base[UNIT_TEXT_SIZE], head[UNIT_TEXT_SIZE];
    format_number(base, one->calls[BASE], UNSIGNED);
    format_number(head, one->calls[HEAD], UNSIGNED);
    snprintf(from->text, sizeof from->text, strcmp(base, head) == 0 ? "%s" : "%s to %s", base,
             head);
    return from->text;
}

static table_cell zone_cell(void *context, size_t row, size_t column) {
    change_cells *from = context;
    const zone_change *one = (const zone_change *)from->rows + row;
    const path_node *path = &from->all->paths->nodes[one->path];
    const char *system = label_system(from->all, path->site);
    const change *self = &one->self;
    const double rest[] = {self->sides[BASE], self->sides[HEAD], self->shift.value, self->shift.low,
                           self->shift.high,  one->calls[BASE],  one->calls[HEAD]};
    switch (column) {
    case NAME:
        return jd_text_cell(from->by == ROW_PER_SYSTEM ? system
                                                       : label_name(from->all, path->site));
    case PATH:
        list_path(from->all, one->path, &from->names);
        return (table_cell){CELL_PATH, .names = from->names.items, .name_count = from->names.count};
    case SYSTEM: return jd_text_cell(system);
    case STATUS: return jd_text_cell(presence_names[one->found]);
    case ID: return jd_number_cell(CELL_INTEGER, one->path);
    case PARENT_ID: return jd_number_cell(CELL_INTEGER, path->parent);
    case PROCESS: return optional_text_cell(from->all->process);
    case FRAME_SET: return optional_text_cell(from->all->frame_set);
    case SELF_SHOWN: return figure_cell(format_time(from->text, self->shift.value, SIGNED));
    case CALLS_SHOWN: return figure_cell(format_calls(from, one));
    default:
        if (column >= FIRST_OF_SELF) return rounded_cell(rest[column - FIRST_OF_SELF]);
        return change_cell(from, &one->total, one->found, column - FIRST_OF_CHANGE);
    }
}

// People see the system only where it tells two zones apart.
static bool has_namesakes(const comparison *all) {
    jd_map labels = {0};
    bool found = false;
    for (uint32_t path = 1; !found && path < all->paths->count; path++) {
        uint32_t label = all->paths->nodes[path].site;
        uint32_t name = catalog_get_site(all->labels, label)->name;
        found = jd_map_get(&labels, name) && jd_map_get(&labels, name) != label;
        jd_map_put(&labels, name, label);
    }
    jd_map_free(&labels);
    return found;
}

static void print_zones(const document *to, const char *key, const comparison *all,
                        const zone_change *rows, size_t count, row_grouping by) {
    bool has_paths = by == ROW_PER_PATH, is_for_people = to->format != AS_JSON;
    bool is_csv = to->format == AS_CSV;
    const table_column columns[] = {
        {"name", has_paths            ? NULL
                 : by == ROW_PER_ZONE ? "zone"
                                      : "system"},
        {has_paths ? "path" : NULL, has_paths ? "zone" : NULL},
        {"system", is_for_people && by != ROW_PER_SYSTEM && has_namesakes(all) ? "system" : NULL},
        {"status", NULL},
        {has_paths ? "id" : NULL, NULL},
        {has_paths ? "parent_id" : NULL, NULL},
        CHANGE_COLUMNS,
        {"self_base_ns", NULL},
        {"self_head_ns", NULL},
        {"self_change_ns", NULL},
        {"self_low_ns", NULL},
        {"self_high_ns", NULL},
        {"base_calls", NULL},
        {"head_calls", NULL},
        {NULL, "self"},
        {NULL, "calls"},
        {is_csv ? "process" : NULL, NULL},
        {is_csv ? "frame_set" : NULL, NULL},
    };
    change_cells from = {.all = all, .rows = rows, .by = by};
    table data = {columns, COUNT_OF(columns), count, zone_cell, &from};
    print_table(to, key, &data);
    ARRAY_FREE(from.names);
}

void put_zone_changes(const document *to, const char *key, const comparison *all,
                      const zone_changes *rows) {
    print_zones(to, key, all, rows->items, rows->count, ROW_PER_PATH);
}

static void print_rows(const document *to, const change_report *report, size_t shown) {
    print_zones(to, "rows", report->all, report->rows.items, shown,
                (row_grouping)report->options.by);
}

// ---- JSON

static table_cell bin_cell(void *context, size_t row, size_t column) {
    const frame_bin *bin = (const frame_bin *)context + row;
    if (column < 2) return (table_cell){CELL_DURATION, .integer = column ? bin->to : bin->from};
    return (table_cell){CELL_PERCENT, .real = 100 * bin->shares[column - 2]};
}

static void print_json_fields(const document *to, const change_report *report, size_t shown) {
    static const char *const sources[] = {NULL, "runs", "slices"};
    static const table_column bin_columns[] = {
        {"from_ns", NULL}, {"to_ns", NULL}, {"base_percent", NULL}, {"head_percent", NULL}};
    jd_sink *out = to->sink;
    jd_put_value(out, "process", optional_text_cell(report->all->process));
    jd_put_value(out, "frame_set", optional_text_cell(report->all->frame_set));
    jd_put_value(out, "per", jd_text_cell(report->all->has_frames ? "frame" : "run"));
    jd_put_value(out, "intervals", optional_text_cell(sources[report->intervals]));
    jd_put_value(out, "row_count", jd_number_cell(CELL_COUNT, report->rows.count));
    put_runs(out, report->all);
    print_overall(to, report);
    print_rows(to, report, shown);
    print_memory_changes(to, report);
    jd_put_table(out, "distribution",
                 &(table){bin_columns, COUNT_OF(bin_columns), report->bins.count, bin_cell,
                          report->bins.items});
}

// ---- For people

static void print_introduction(jd_printer *out, const comparison *all) {
    char counts[SIDES][UNIT_TEXT_SIZE];
    for (side which = BASE; all->has_frames && which < SIDES; which++) {
        run_values frames =
            measure_each(all, &all->sides[which].runs, &(measure){.what = FRAME_COUNT});
        jd_format_count(counts[which], (uint64_t)level_of(frames));
    }
    print_run_counts(out, all->sides[BASE].runs.count, all->sides[HEAD].runs.count);
    if (all->has_frames)
        jd_print(out, ", of %s and %s frames. Zones are per frame.\n\n", counts[BASE],
                 counts[HEAD]);
    else jd_print(out, ", without frames. Zones are totals.\n\n");
}

// These would often be too small to make the table.
static void print_list(const document *to, const change_report *report, presence wanted,
                       size_t most) {
    change_cells from = {.all = report->all, .rows = report->rows.items};
    from.by = (row_grouping)report->options.by;
    size_t listed = 0;
    for (size_t i = 0; i < report->rows.count; i++) {
        if (report->rows.items[i].found != wanted || listed++ >= most) continue;
        if (listed == 1) jd_print(to->out, "\n%s:\n", wanted == ONLY_IN_HEAD ? "New" : "Vanished");
        jd_print(to->out, "- ");
        table_cell cell = zone_cell(&from, i, from.by == ROW_PER_PATH ? PATH : NAME);
        if (cell.type == CELL_PATH) print_foreign_path(to, cell.names, cell.name_count);
        else print_foreign(to, cell.text);
        jd_print(to->out, "\n");
    }
    if (listed > most) jd_print(to->out, "- and %zu more\n", listed - most);
    ARRAY_FREE(from.names);
}

static void print_footnotes(jd_printer *out, const change_report *report, size_t shown) {
    bool has_doubt = false;
    for (size_t i = 0; i < report->overall.count; i++)
        has_doubt |= is_in_doubt(&report->overall.items[i].time);
    for (const zone_change *row = report->rows.items; shown--; row++)
        has_doubt |= row->found == IN_BOTH && is_in_doubt(&row->total);

    if (has_doubt || report->intervals != INTERVALS_OF_RUNS) jd_print(out, "\n");
    if (report->intervals == INTERVALS_NONE) jd_print(out, "Intervals take 4 runs on each side.\n");
    if (report->intervals == INTERVALS_OF_SLICES)
        jd_print(out, "With under 4 runs on a side, the intervals show only the noise within runs, "
                      "and\nnot that between them.\n");
    if (has_doubt) jd_print(out, "A change with ~ may be noise: its interval includes 0.\n");
}

static void print_for_people(const document *to, const change_report *report, size_t shown) {
    print_introduction(to->out, report->all);
    print_overall(to, report);
    if (report->memory.count) {
        jd_print(to->out, "\n");
        print_memory_changes(to, report);
    }
    if (shown) jd_print(to->out, "\n");
    print_rows(to, report, shown);
    if (shown < report->rows.count)
        jd_print(to->out, "\nThese are the largest %zu of %zu; --limit shows more.\n", shown,
                 report->rows.count);
    print_list(to, report, ONLY_IN_HEAD, GREATER(shown, LISTED_FOR_PEOPLE));
    print_list(to, report, ONLY_IN_BASE, GREATER(shown, LISTED_FOR_PEOPLE));
    print_footnotes(to->out, report, shown);
}

// ---- All reports

static size_t count_shown(const document *to, const change_report *report) {
    bool is_for_people = to->format == AS_TEXT || to->format == AS_MARKDOWN;
    optional_number limit = report->options.limit;
    size_t most = limit.given ? (size_t)limit.value : is_for_people ? ROWS_FOR_PEOPLE : SIZE_MAX;
    return LESSER(report->rows.count, most);
}

static void print_json(const document *to, const change_list *changes, const build_tags *tags) {
    const change_report *reports = changes->reports.items;
    jd_begin_object(to->sink, NULL);
    print_json_fields(to, reports, count_shown(to, reports));
    put_problems(to->sink, changes->list);
    print_tags(to, tags);
    jd_begin_list(to->sink, "others");
    for (size_t i = 1; i < changes->reports.count; i++) {
        jd_begin_object(to->sink, NULL);
        print_json_fields(to, &reports[i], count_shown(to, &reports[i]));
        jd_end(to->sink);
    }
    jd_end(to->sink);
    jd_end(to->sink);
}

static void print_sections(const document *to, const change_list *changes, const build_tags *tags) {
    if (changes->list->problems.count) {
        jd_print(to->out, "These runs cannot be trusted to show the change:\n");
        print_problems(to, changes->list);
        jd_print(to->out, "\n");
    }
    print_tags(to, tags);
    for (size_t i = 0; i < changes->reports.count; i++) {
        const change_report *report = &changes->reports.items[i];
        if (i) jd_print(to->out, "\n");
        if (changes->list->has_choice) {
            jd_print(to->out, to->format == AS_MARKDOWN ? "### " : "== ");
            print_subject(to, report->all);
            jd_print(to->out, "\n\n");
        }
        print_for_people(to, report, count_shown(to, report));
    }
}

void print_changes(const document *to, const change_list *changes, const build_tags *tags) {
    if (to->format == AS_JSON) {
        print_json(to, changes, tags);
    } else if (to->format == AS_CSV) {
        for (size_t i = 0; i < changes->reports.count; i++) {
            const change_report *report = &changes->reports.items[i];
            print_rows(to, report, count_shown(to, report));
        }
    } else {
        print_sections(to, changes, tags);
    }
}
