// Derives the allocations that have begun and were never freed.
#include "base/hash.h"
#include "features/memory/allocations.h"
#include "store/events/derived.h"
#include "store/process_end.h"

// Both kinds are read side by side in the order of their writing, so this holds about what is live.
typedef struct {
    ARRAY(allocation) open;
    jd_map places; // from a key to 1 + an index
    jd_map early;  // has the keys of lasting rows that came before their begun ones
} open_allocations;

static uint64_t key_of(const allocation *row) {
    return jd_hash_word(jd_hash_word(row->address) + (uint64_t)row->start) + row->pool;
}

static void take_begun(open_allocations *self, const allocation *row) {
    if (jd_map_take(&self->early, key_of(row)) || jd_map_get(&self->places, key_of(row))) return;
    ARRAY_PUSH(self->open, *row);
    jd_map_put(&self->places, key_of(row), self->open.count);
}

static void take_lasting(open_allocations *self, const allocation *row) {
    uint64_t place = jd_map_take(&self->places, key_of(row));
    if (!place) {
        jd_map_put(&self->early, key_of(row), 1);
        return;
    }
    allocation *hole = &self->open.items[place - 1];
    *hole = self->open.items[--self->open.count];
    if (place <= self->open.count) jd_map_put(&self->places, key_of(hole), place);
}

static void find_open(query *asking, open_allocations *self) {
    event_cursor begun, lasting;
    event_cursor_start(&begun, asking, &begun_allocations, ALL_TIME, WALK_FORWARD);
    event_cursor_start(&lasting, asking, &lasting_allocations, ALL_TIME, WALK_FORWARD);
    const allocation *made = event_cursor_next(&begun), *ended = event_cursor_next(&lasting);
    while (made || ended) {
        if (made && (!ended || made->start <= ended->end)) {
            take_begun(self, made);
            made = event_cursor_next(&begun);
        } else {
            take_lasting(self, ended);
            ended = event_cursor_next(&lasting);
        }
    }
    event_cursor_end(&begun);
    event_cursor_end(&lasting);
    jd_map_free(&self->places);
    jd_map_free(&self->early);
}

// A process may be seen dying a moment before its last event.
static int64_t end_of_pool(trace *file, uint32_t pool) {
    const catalog *all = trace_catalog(file);
    process_end end =
        catalog_process_end(catalog_get_process(all, catalog_get_track(all, pool)->process));
    const extent *levels = trace_extent(file, pool);
    if (end.time < 0) return trace_get_facts(file).duration;
    return GREATER(end.time, levels ? levels->last : 0);
}

static int by_pool_and_start(const void *left, const void *right) {
    const allocation *a = left, *b = right;
    return a->pool != b->pool ? ORDER(a->pool, b->pool) : ORDER(a->start, b->start);
}

static void write_unfreed(query *asking, trace_writer *writer) {
    trace *file = asking->file;
    if (trace_event_count(file, &begun_allocations) ==
        trace_event_count(file, &lasting_allocations))
        return;
    open_allocations found = {0};
    find_open(asking, &found);
    ARRAY_SORT(found.open, by_pool_and_start);
    int64_t end = 0;
    for (size_t i = 0; i < found.open.count; i++) {
        allocation *row = &found.open.items[i];
        if (!i || row->pool != row[-1].pool) end = end_of_pool(file, row->pool);
        row->end = GREATER(end, row->start);
        row->is_unfreed = true;
        writer_event(writer, &unfreed_allocations, row);
    }
    ARRAY_FREE(found.open);
}

// Each lasting row of a cut keeps its begun one, so that their counts still tell of unfreed ones.
static void find_earlier_begins(query *asking, time_range range, row_keeper *keep,
                                const void *context) {
    event_binding as_begun;
    bind_events(&as_begun, &begun_allocations,
                catalog_find_schema(trace_catalog(asking->file), begun_allocations.name));
    const event_kind *kinds[] = {&lasting_allocations, &unfreed_allocations};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        event_cursor cursor;
        event_cursor_start(&cursor, asking, kinds[i], (time_range){range.from, range.from + 1},
                           WALK_FORWARD);
        for (const allocation *row; (row = event_cursor_next(&cursor));) {
            if (row->start >= range.from || row->end <= range.from) continue;
            event_row values;
            struct_to_values(&as_begun, row, values.values);
            keep(context, values.values);
        }
        event_cursor_end(&cursor);
    }
}

const derivation unfreed_derivation = {&begun_allocations, write_unfreed, find_earlier_begins};
