#include "features/memory/mistakes.h"

#include "analysis/tracks.h"
#include "base/hash.h"
#include "features/memory/groups.h"

enum { MOST_ROWS = 100, ROWS_IN_TEXT = 10 };

typedef struct {
    bad_free first;
    memory_group allocated;
    uint64_t count;
} bad_free_row;

static table_cell allocated_at(cell_reader *reader, const void *field) {
    memory_group group = *(const memory_group *)field;
    if (!group.stack && !group.zones) return NULL_CELL;
    group.stack = telling_frame(reader->all, group.stack);
    reader->asking->text.count = 0;
    put_group_name(&reader->asking->text, reader->all, &group, BY_LINE);
    return jd_text_cell((const char *)reader->asking->text.items);
}

static const typed_column columns[] = {
    {"kind", COLUMN_CHOICE, FIELD(bad_free_row, first.kind), "'double' or 'unknown'", "free",
     .choices = bad_free_names},
    {"count", COLUMN_COUNT, FIELD(bad_free_row, count), "how many", .heading = "count"},
    {"pool", COLUMN_STRING, OF_TRACK(bad_free_row, first.pool, name), "the pool",
     .heading = "pool"},
    {"pid", COLUMN_ID, OF_PROCESS(bad_free_row, first.pool, pid), "its process", .heading = "pid"},
    {"time_ns", COLUMN_TIME, FIELD(bad_free_row, first.time), "of the first", .heading = "first"},
    {"thread", COLUMN_THREAD_NAME, FIELD(bad_free_row, first.thread), "that made it",
     .heading = "thread"},
    {"zones", COLUMN_STACK, FIELD(bad_free_row, first.zones), "that were open", "in zones",
     .is_optional = true},
    {"allocated_at", COLUMN_TEXT, FIELD(bad_free_row, allocated), "of what was freed twice",
     "allocated at", .is_optional = true, .compute = allocated_at},
    {0},
};

static int gravest_first(const void *left, const void *right) {
    const bad_free_row *a = left, *b = right;
    if (a->first.kind != b->first.kind) return ORDER(b->first.kind, a->first.kind);
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->first.time, b->first.time);
}

void put_bad_frees(const question *asked, const memory_filter *filter, time_range range) {
    static const table_view view = {
        columns, .most_in_text = ROWS_IN_TEXT,
        .title = "Frees of what was freed already, or was not allocated while recording:"};
    ARRAY(bad_free_row) rows = {0};
    jd_map places = {0};
    event_cursor cursor;
    event_cursor_start(&cursor, asked->asking, &bad_frees, range, WALK_FORWARD);
    for (const bad_free *each; (each = event_cursor_next(&cursor));) {
        if (!lists_track(filter->pools, each->pool) ||
            (filter->threads && !lists_track(filter->threads, each->thread)))
            continue;
        uint32_t parts[] = {each->pool, each->kind, each->origin, each->zones};
        size_t place = jd_map_index(&places, jd_hash_bytes(parts, sizeof parts), rows.count);
        if (place == rows.count) {
            origin_stacks stacks = stacks_of_origin(filter->origins, each->pool, each->origin);
            ARRAY_PUSH(rows,
                       (bad_free_row){*each, {.stack = stacks.stack, .zones = stacks.zones}, 0});
        }
        rows.items[place].count++;
    }
    event_cursor_end(&cursor);
    ARRAY_SORT(rows, gravest_first);
    rows.count = LESSER(rows.count, MOST_ROWS);
    PUT_ARRAY(asked, "bad_frees", &view, rows);
    jd_map_free(&places);
    ARRAY_FREE(rows);
}
