// Copies the events of any kind into an excerpt, by the rules that their schema gives.
#include <string.h>

#include "base/hash.h"
#include "formats/cut/excerpt_private.h"
#include "store/events/cursor.h"
#include "store/events/derived.h"

typedef struct {
    const event_schema *schema;
    time_range range;
    catalog_copier *names;
    trace_writer *writer;
} event_copier;

static int64_t copied_value(const event_copier *self, column_type type, int64_t value) {
    time_range range = self->range;
    switch (type) {
    case COLUMN_TIME:
        return value < 0 ? value : GREATER(LESSER(value, range.to), range.from) - range.from;
    case COLUMN_STRING: return copy_string(self->names, (uint32_t)value);
    case COLUMN_SITE_NAME: return copy_site(self->names, (uint32_t)value);
    case COLUMN_STACK: return copy_stack(self->names, (uint32_t)value);
    default: return value;
    }
}

static void put_event(const void *copier, const event_value *row) {
    const event_copier *self = copier;
    const event_schema *schema = self->schema;
    bool is_end_clipped = row[schema->end].integer > self->range.to;
    event_row copy;
    for (size_t i = 0; i < schema->width; i++) {
        const typed_column *column = &schema->columns[i];
        copy.values[i] = row[i];
        if (column->type == COLUMN_TEXT || column->type == COLUMN_REAL) continue;
        copy.values[i].integer = copied_value(self, column->type, row[i].integer);
        if (column->in_cut == IN_CUT_MARKS_END && is_end_clipped)
            copy.values[i].integer = choice_of(column, UINT64_MAX);
    }
    writer_event(self->writer, &schema->kind, &copy);
}

void copy_event(const event_schema *schema, const event_value *row, time_range range,
                catalog_copier *names, trace_writer *writer) {
    put_event(&(event_copier){schema, range, names, writer}, row);
}

// ---- What holds from before the range

typedef struct {
    uint64_t rank;
    event_value *values; // with their own texts
} carried_event;

// Returns false if the row is not one to carry. `subject` is a hash of what it is about.
static bool judge_earlier(const event_copier *self, const event_value *row, uint64_t *subject,
                          uint64_t *rank) {
    const event_schema *schema = self->schema;
    int64_t identity[EVENT_COLUMN_LIMIT + 1];
    size_t parts = 0;
    identity[parts++] = catalog_get_track(self->names->from, event_actor(schema, row))->process;
    *rank = (uint64_t)row[schema->start].integer;
    for (size_t i = 0; i < schema->width; i++) {
        cut_role role = schema->columns[i].in_cut;
        if (role == IN_CUT_EXCLUDES && row[i].integer) return false;
        if (role == IN_CUT_IDENTIFIES) identity[parts++] = row[i].integer;
        if (role == IN_CUT_RANKS) *rank = (uint64_t)row[i].integer;
    }
    *subject = jd_hash_bytes(identity, parts * sizeof *identity);
    return true;
}

static void carry_events(const event_copier *self, query *asking) {
    ARRAY(carried_event) kept = {0};
    jd_map places = {0}; // from a subject to 1 + an index
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &self->schema->kind, (time_range){0, self->range.from},
                       WALK_FORWARD);
    for (const event_value *row; (row = event_cursor_next(&cursor));) {
        uint64_t subject, rank;
        if (!judge_earlier(self, row, &subject, &rank)) continue;
        size_t place = jd_map_get(&places, subject) - 1;
        if (place >= kept.count) {
            place = kept.count;
            ARRAY_PUSH(kept, (carried_event){0});
            jd_map_put(&places, subject, kept.count);
        }
        carried_event *last = &kept.items[place];
        if (rank < last->rank) continue;
        free(last->values);
        *last = (carried_event){rank, event_copy(&self->schema->kind, row)};
    }
    event_cursor_end(&cursor);
    for (size_t i = 0; i < kept.count; i++) {
        put_event(self, kept.items[i].values);
        free(kept.items[i].values);
    }
    ARRAY_FREE(kept);
    jd_map_free(&places);
}

// ---- The range

static bool is_kept(const event_copier *self, const event_value *row) {
    time_range span = event_span(self->schema, row);
    if (self->schema->kind.cut == CUT_CLIPS) return jd_overlaps(self->range, span.from, span.to);
    return span.from >= self->range.from && span.to < self->range.to;
}

void copy_events(query *asking, const event_schema *schema, time_range range, catalog_copier *names,
                 trace_writer *writer) {
    if (schema->kind.cut == CUT_DERIVES) return;
    event_copier self = {schema, range, names, writer};
    if (schema->kind.cut == CUT_CARRIES) carry_events(&self, asking);
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &schema->kind, range, WALK_FORWARD);
    for (const event_value *row; (row = event_cursor_next(&cursor));)
        if (is_kept(&self, row)) put_event(&self, row);
    event_cursor_end(&cursor);
    bool has_edges = range.from > 0 || range.to < TIME_LIMIT;
    for (size_t i = 0; has_edges && nth_derivation(i); i++)
        if (strcmp(nth_derivation(i)->from->name, schema->kind.name) == 0)
            nth_derivation(i)->find_outer_halves(asking, range, put_event, &self);
}
