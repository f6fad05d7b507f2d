#include "features/sampling/stack_times.h"

#include "store/events/cursor.h"

typedef struct {
    const catalog *all;
    ARRAY(bool) is_chosen; // by track
    jd_map places;         // from a stack, a kind and a subject to 1 + an index
    stack_times *sums;
} summing;

static summing start_summing(query *asking, const track_list *threads, stack_times *into) {
    summing self = {trace_catalog(asking->file), .sums = into};
    for (size_t i = 0; i < threads->count; i++) {
        ARRAY_COVER(self.is_chosen, threads->items[i]);
        self.is_chosen.items[threads->items[i]] = true;
    }
    return self;
}

static void end_summing(summing *self) {
    ARRAY_FREE(self->is_chosen);
    jd_map_free(&self->places);
}

static bool is_chosen(const summing *self, uint32_t thread) {
    return thread < self->is_chosen.count && self->is_chosen.items[thread];
}

static int64_t bounded(int64_t time) { return LESSER(GREATER(time, 0), TIME_LIMIT); }

static void add_time(summing *self, stack_time more) {
    _Static_assert((uint64_t)STRING_LIMIT * WAIT_KINDS <= UINT32_MAX, "the key holds both");
    if (!all_spent(more.spent)) return;
    if (more.stack >= catalog_end(self->all, TABLE_STACKS)) more.stack = 0;
    if (more.subject >= STRING_LIMIT) more.subject = 0;
    uint64_t key = jd_pair(more.subject * WAIT_KINDS + more.kind, more.stack);
    uint64_t place = jd_map_get(&self->places, key);
    if (place) {
        add_spent(&self->sums->items[place - 1].spent, more.spent);
        return;
    }
    ARRAY_PUSH(*self->sums, more);
    jd_map_put(&self->places, key, self->sums->count);
}

void sum_work(query *asking, const track_list *threads, time_range range, stack_times *into) {
    summing self = start_summing(asking, threads, into);
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &stack_sample_events, range, WALK_FORWARD);
    for (const stack_sample *sample; (sample = event_cursor_next(&cursor));)
        if (is_chosen(&self, sample->thread))
            add_time(&self,
                     (stack_time){{.work = bounded(sample->weight)}, .stack = sample->stack});
    event_cursor_end(&cursor);
    end_summing(&self);
}

static stack_time time_of_wait(const thread_wait *wait, time_range range) {
    int64_t time = bounded(LESSER(wait->end, range.to) - GREATER(wait->start, range.from));
    if (wait->start >= range.from) time = bounded(time + bounded(wait->omitted));
    uint32_t kind = wait->kind < WAIT_KINDS ? wait->kind : WAIT_UNKNOWN;
    bool is_vague = !wait->object && (kind == WAIT_CALL || kind == WAIT_UNKNOWN);
    return (stack_time){{.wait = time}, wait->stack, kind, is_vague ? wait->call : wait->object};
}

void sum_waits(query *asking, const track_list *threads, time_range range, stack_times *into) {
    summing self = start_summing(asking, threads, into);
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &wait_events, range, WALK_FORWARD);
    for (const thread_wait *wait; (wait = event_cursor_next(&cursor));)
        if (is_chosen(&self, wait->thread) && wait->kind != WAIT_PROCESSOR)
            add_time(&self, time_of_wait(wait, range));
    event_cursor_end(&cursor);
    end_summing(&self);
}
