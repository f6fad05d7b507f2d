#include "features/sampling/stack_times.h"

#include "store/events/cursor.h"

typedef ARRAY(bool) track_set;

static track_set set_of(const track_list *threads) {
    track_set chosen = {0};
    for (size_t i = 0; i < threads->count; i++) {
        ARRAY_COVER(chosen, threads->items[i]);
        chosen.items[threads->items[i]] = true;
    }
    return chosen;
}

static bool is_chosen(const track_set *chosen, uint32_t thread) {
    return thread < chosen->count && chosen->items[thread];
}

static int64_t bounded(int64_t time) { return LESSER(GREATER(time, 0), TIME_LIMIT); }

// There may be millions of samples, so each costs one step into an array and no search.
void sum_work(query *asking, const track_list *threads, time_range range, stack_times *into) {
    uint32_t end = catalog_end(trace_catalog(asking->file), TABLE_STACKS);
    struct {
        int64_t user, kernel;
    } *times = jd_alloc(end, sizeof *times);
    track_set chosen = set_of(threads);
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &stack_sample_events, range, WALK_FORWARD);
    for (const stack_sample *sample; (sample = event_cursor_next(&cursor));) {
        uint32_t stack = sample->stack < end ? sample->stack : 0;
        int64_t *time = sample->mode == MODE_KERNEL ? &times[stack].kernel : &times[stack].user;
        if (is_chosen(&chosen, sample->thread)) *time = bounded(*time + bounded(sample->weight));
    }
    event_cursor_end(&cursor);
    for (uint32_t stack = 0; stack < end; stack++) {
        if (times[stack].user)
            ARRAY_PUSH(*into, (stack_time){{.work = times[stack].user}, .stack = stack});
        if (times[stack].kernel)
            ARRAY_PUSH(*into,
                       (stack_time){{.work = times[stack].kernel}, stack, .is_in_kernel = true});
    }
    ARRAY_FREE(chosen);
    free(times);
}

static stack_time time_of_wait(const catalog *all, const thread_wait *wait, time_range range) {
    int64_t time = bounded(LESSER(wait->end, range.to) - GREATER(wait->start, range.from));
    if (wait->start >= range.from) time = bounded(time + bounded(wait->omitted));
    stack_time sum = {{.wait = time}, .subject = wait->object};
    sum.stack = wait->stack < catalog_end(all, TABLE_STACKS) ? wait->stack : 0;
    sum.kind = wait->kind < WAIT_KINDS ? wait->kind : WAIT_UNKNOWN;
    if (!sum.subject && (sum.kind == WAIT_CALL || sum.kind == WAIT_UNKNOWN))
        sum.subject = wait->call;
    if (sum.subject >= STRING_LIMIT) sum.subject = 0;
    return sum;
}

// `places` leads from a subject, a kind and a stack to 1 + an index.
static void add_wait(stack_times *sums, jd_map *places, stack_time more) {
    _Static_assert((uint64_t)STRING_LIMIT * WAIT_KINDS <= UINT32_MAX, "the key holds both");
    uint64_t key = jd_pair(more.subject * WAIT_KINDS + more.kind, more.stack);
    uint64_t place = jd_map_get(places, key);
    if (place) {
        add_spent(&sums->items[place - 1].spent, more.spent);
    } else if (more.spent.wait) {
        ARRAY_PUSH(*sums, more);
        jd_map_put(places, key, sums->count);
    }
}

void sum_waits(query *asking, const track_list *threads, time_range range, stack_times *into) {
    const catalog *all = trace_catalog(asking->file);
    track_set chosen = set_of(threads);
    jd_map places = {0};
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &wait_events, range, WALK_FORWARD);
    for (const thread_wait *wait; (wait = event_cursor_next(&cursor));)
        if (is_chosen(&chosen, wait->thread) && wait->kind != WAIT_PROCESSOR)
            add_wait(into, &places, time_of_wait(all, wait, range));
    event_cursor_end(&cursor);
    jd_map_free(&places);
    ARRAY_FREE(chosen);
}
