#include "features/memory/groups.h"

#include "answers/columns.h"
#include "base/units.h"
#include "features/sampling/words.h"

enum { CALLERS_IN_NAME = 6 };

static void put_zones(jd_buffer *text, const catalog *all, uint32_t zones) {
    uint32_t sites[DEPTH_LIMIT];
    size_t count = 0;
    for (; zones && count < DEPTH_LIMIT; zones = catalog_get_stack(all, zones)->caller)
        sites[count++] = catalog_stack_location(all, zones)->site;
    while (count--)
        jd_put_format(text, "%s%s", catalog_site_name(all, sites[count]), count ? " > " : "");
}

// A line is short, so it starts where the program's own code does. JSON has all of the stack.
static void put_callers(jd_buffer *text, const catalog *all, uint32_t stack) {
    stack = telling_frame(all, stack);
    for (int i = 0; stack && i < CALLERS_IN_NAME; i++) {
        jd_put_format(text, "%s", i ? " < " : "");
        put_code(text, all, code_of_stack(all, stack));
        stack = catalog_get_stack(all, stack)->caller;
    }
    if (stack) jd_put_format(text, " < ...");
}

void put_group_name(jd_buffer *text, const catalog *all, const memory_group *group,
                    memory_grouping by) {
    char room[UNIT_TEXT_SIZE];
    code_place code = code_of_stack(all, group->stack);
    if (by == BY_FUNCTION) code.line = 0;
    if (by == BY_POOL) jd_put_format(text, "%s", catalog_track_name(all, group->pool));
    else if (by == BY_THREAD)
        jd_put_format(text, "%s", catalog_thread_label(all, group->thread, room));
    else if (by == BY_SIZE)
        jd_put_format(text, "up to %s", jd_format_bytes(room, group->most_size));
    else if (group->stack && by == BY_STACK) put_callers(text, all, group->stack);
    else if (group->stack) put_code(text, all, code);
    else if (group->zones) put_zones(text, all, group->zones);
    else jd_put_format(text, by == BY_ZONE ? "[no zone]" : "[no stack]");
}

static table_cell group_name(cell_reader *reader, const void *field) {
    const group_row *row = field;
    jd_buffer *text = &reader->asking->text;
    text->count = 0;
    put_group_name(text, reader->all, &row->sums, row->by);
    return jd_text_cell((const char *)text->items);
}

static const catalog_location *place_of_row(const catalog *all, const group_row *row) {
    return catalog_stack_location(all, telling_frame(all, row->sums.stack));
}

static table_cell group_function(cell_reader *reader, const void *row) {
    return jd_text_cell(catalog_site_name(reader->all, place_of_row(reader->all, row)->site));
}

static table_cell group_file(cell_reader *reader, const void *row) {
    return lasting_text_cell(catalog_string(reader->all, place_of_row(reader->all, row)->file));
}

static table_cell group_line(cell_reader *reader, const void *field) {
    const group_row *row = field;
    uint32_t line = row->by == BY_FUNCTION ? 0 : place_of_row(reader->all, row)->line;
    return line ? integer_cell(line) : NULL_CELL;
}

static table_cell group_stack(cell_reader *reader, const void *field) {
    const group_row *row = field;
    if (row->by != BY_STACK) return NULL_CELL;
    return jd_text_cell(catalog_stack_text(reader->all, row->sums.stack, &reader->asking->text));
}

static table_cell rate_cell(cell_reader *reader, const void *field) {
    double rate = *(const double *)field;
    if (!reader->for_people) return real_cell(rate);
    if (rate >= 100) return count_cell((uint64_t)(rate + 0.5));
    return (table_cell){CELL_FIGURE,
                        .text = jd_format_decimal(reader->text, rate, rate < 1 ? 2 : 1)};
}

static table_cell growth_cell(cell_reader *reader, const void *field) {
    double bytes = *(const double *)field;
    if (!reader->for_people) return real_cell(bytes);
    return (table_cell){CELL_BYTES, .integer = (int64_t)(bytes + (bytes < 0 ? -0.5 : 0.5))};
}

#define WITH_STACK ONLY_WITH(group_row, sums.stack)
#define WITH_FRAMES ONLY_WITH(group_row, has_frames)

const typed_column group_columns[] = {
    {"pool", COLUMN_STRING, OF_TRACK(group_row, sums.pool, name), "the pool", .heading = "pool"},
    {"process", COLUMN_STRING, OF_PROCESS(group_row, sums.pool, name), "its process",
     .heading = "process"},
    {"pid", COLUMN_ID, OF_PROCESS(group_row, sums.pool, pid), "the id of that", .heading = "pid"},
    {"name", COLUMN_TEXT, WHOLE_ROW, "what they have in common", "where", .compute = group_name},
    {"function", COLUMN_TEXT, WHOLE_ROW, "the innermost of the program's own", WITH_STACK,
     .compute = group_function},
    {"file", COLUMN_TEXT, WHOLE_ROW, "its source", WITH_STACK, .compute = group_file},
    {"line", COLUMN_ID, WHOLE_ROW, "the line there", WITH_STACK, .compute = group_line},
    {"stack", COLUMN_TEXT, WHOLE_ROW, "all functions", WITH_STACK, .compute = group_stack},
    {"zones", COLUMN_STACK, FIELD(group_row, sums.zones), .help = "the open zones"},
    {"tid", COLUMN_ID, OF_TRACK(group_row, sums.thread, tid), .help = "the id of the thread"},
    {"min_size_bytes", COLUMN_BYTES, FIELD(group_row, sums.least_size), "the least size",
     ONLY_WITH(group_row, sums.most_size)},
    {"max_size_bytes", COLUMN_BYTES, FIELD(group_row, sums.most_size), "the greatest",
     ONLY_WITH(group_row, sums.most_size)},
    {"time_ns", COLUMN_TIME, FIELD(group_row, time), "when they were live", .heading = "at"},
    {"bytes", COLUMN_BYTES, FIELD(group_row, sums.bytes), "their size", .heading = "bytes"},
    {"count", COLUMN_COUNT, FIELD(group_row, sums.count), "how many", .heading = "allocations"},
    {"per_frame", COLUMN_REAL, FIELD(group_row, per_frame), "how many a frame makes", "per frame",
     WITH_FRAMES, .is_optional = true, .compute = rate_cell},
    {"transient", COLUMN_COUNT, FIELD(group_row, sums.transient), "how many die in their frame",
     "die in frame", WITH_FRAMES, .is_optional = true},
    {"added_bytes", COLUMN_BYTES, FIELD(group_row, sums.added_bytes),
     "live at the end, less the start", .heading = "added"},
    {"added_count", COLUMN_INTEGER, FIELD(group_row, sums.added_count), .help = "likewise"},
    {"growth_bytes", COLUMN_REAL, FIELD(group_row, growth), "what a frame adds", "a frame adds",
     WITH_FRAMES, .is_optional = true, .compute = growth_cell},
    {"peak_bytes", COLUMN_BYTES, FIELD(group_row, peak.bytes), "the most", .heading = "peak"},
    {"peak_ns", COLUMN_TIME, FIELD(group_row, peak.time), "when", .heading = "at"},
    {0},
};
