// What `explain` says of a storm of allocations.
#include "analysis/explain/inquiry.h"
#include "features/memory/groups.h"
#include "features/sampling/words.h"

// What an allocation and the first touch of its bytes may be taken to cost at most. Fewer than
// would account for a part of the excess at that rate are bystanders.
enum { ALLOCATION_NS = 1000, BYTES_PER_NS = 1, FEWEST_IN_STORM = 200, LEAST_LARGE_BYTES = 1 << 20 };

static const clue_kind storm_clue = {"allocations", .parts_groups = true};

typedef struct {
    int64_t count, bytes;
} amount;

static bool is_within(const stretch_array *stretches, int64_t time) {
    size_t at;
    BISECT(at, stretches->count, stretches->items[at].time.to <= time);
    return at < stretches->count && stretches->items[at].time.from <= time;
}

// A group for each origin.
static memory_groups tally_stretches(inquiry *self, uint32_t thread,
                                     const stretch_array *stretches) {
    memory_groups groups = {0};
    if (!stretches->count) return groups;
    jd_map places = {0};
    allocation_cursor cursor;
    allocation_cursor_start(&cursor, self->asking, hull_of(stretches));
    for (const allocation *row; (row = allocation_cursor_next(&cursor));) {
        if (row->thread != thread || !is_within(stretches, row->start)) continue;
        size_t place = jd_map_index(&places, jd_pair(row->pool, row->origin), groups.count);
        if (place == groups.count)
            ARRAY_PUSH(groups, (memory_group){.pool = row->pool, .stack = row->origin});
        groups.items[place].count++;
        groups.items[place].bytes += row->size;
    }
    allocation_cursor_end(&cursor);
    jd_map_free(&places);
    return groups;
}

static amount amount_in_pool(const memory_groups *groups, uint32_t pool) {
    uint64_t count = 0, bytes = 0;
    for (size_t i = 0; i < groups->count; i++) {
        if (groups->items[i].pool != pool) continue;
        count += groups->items[i].count;
        bytes += groups->items[i].bytes;
    }
    return (amount){(int64_t)count, (int64_t)LESSER(bytes, (uint64_t)TIME_LIMIT)};
}

typedef struct {
    uint32_t pool;
    amount here, usual;
    int64_t weight; // 0 if it is no storm
    bool is_of_count;
} storm;

static storm judge_pool(uint32_t pool, amount here, amount usual, int64_t excess) {
    storm judged = {pool, here, usual, 0, false};
    int64_t more = here.count - usual.count, more_bytes = here.bytes - usual.bytes;
    judged.is_of_count =
        more >= FEWEST_IN_STORM && more >= usual.count && matters(more * ALLOCATION_NS, excess);
    // Any storm goes before bytes, which may only have been reserved.
    if (judged.is_of_count) judged.weight = TIME_LIMIT + more;
    else if (more_bytes >= GREATER(LEAST_LARGE_BYTES, usual.bytes) &&
             matters(more_bytes / BYTES_PER_NS, excess))
        judged.weight = more_bytes;
    return judged;
}

static storm find_storm(const inquiry *self, const memory_groups *here, const memory_groups *usual,
                        int64_t excess) {
    storm worst = {0};
    memory_groups pools = regroup(self->catalog, here, BY_POOL);
    for (size_t i = 0; i < pools.count; i++) {
        uint32_t pool = pools.items[i].pool;
        storm judged =
            judge_pool(pool, amount_in_pool(here, pool), amount_in_pool(usual, pool), excess);
        if (judged.weight > worst.weight) worst = judged;
    }
    memory_groups_free(&pools);
    return worst;
}

// The line with the most of it. Its groups have origins in place of stacks so far.
static memory_group find_source(inquiry *self, memory_groups *here, const storm *found) {
    origin_map origins = read_origins(self->asking);
    for (memory_group *each = here->items; each < here->items + here->count; each++)
        each->stack = stacks_of_origin(&origins, each->pool, each->stack).stack;
    jd_map_free(&origins);
    memory_groups lines = regroup(self->catalog, here, BY_LINE);
    memory_group most = {0};
    for (const memory_group *each = lines.items; each < lines.items + lines.count; each++)
        if (each->pool == found->pool &&
            (found->is_of_count ? each->count > most.count : each->bytes > most.bytes))
            most = *each;
    memory_groups_free(&lines);
    return most;
}

#define BYTES(count) jd_format_bytes((char[UNIT_TEXT_SIZE]){0}, (uint64_t)(count))

static void tell_of_storm(inquiry *self, cause *found, const storm *seen, memory_group source) {
    const catalog *all = self->catalog;
    const char *pool = catalog_track_name(all, seen->pool);
    clue *told = add_clue(&found->clues, &storm_clue, found->excess);
    told->track = seen->pool;
    if (seen->is_of_count)
        jd_put_format(&told->text, "It was a storm of allocations: %s from %s (%s) instead of %s",
                      COUNT(seen->here.count), pool, BYTES(seen->here.bytes),
                      COUNT(seen->usual.count));
    else
        jd_put_format(&told->text, "It allocated %s from %s instead of %s", BYTES(seen->here.bytes),
                      pool, BYTES(seen->usual.bytes));
    if (source.stack) {
        told->code = code_of_stack(all, source.stack);
        told->name = told->code.function;
        bool is_all = seen->is_of_count ? source.count == (uint64_t)seen->here.count
                                        : source.bytes == (uint64_t)seen->here.bytes;
        jd_put_format(&told->text, ", %s in ",
                      is_all              ? "all"
                      : seen->is_of_count ? COUNT(source.count)
                                          : BYTES(source.bytes));
        put_code(&told->text, all, told->code);
        if (!found->code.function) found->code = told->code;
    }
    jd_put_format(&told->text, ".");
}

// A thread that waited for most of the excess did not spend it on allocating.
static int64_t excess_of_work(inquiry *self, const cause *found, const path_times *times) {
    int64_t states[THREAD_STATES];
    weigh_states(self, found->thread, times, states);
    const clue *sleep = find_clue(&found->clues, &sleeping_clue);
    return sleep && states[STATE_SLEEPING] > found->excess - found->excess / 4 ? 0 : found->excess;
}

static void find_allocations(inquiry *self, cause *found, const path_times *times,
                             bool is_explained) {
    (void)is_explained;
    if (!count_allocations(self->asking->file) || !excess_of_work(self, found, times)) return;
    memory_groups here = tally_stretches(self, found->thread, &times->here);
    memory_groups usual = tally_stretches(self, found->thread, &times->usual);
    storm seen = find_storm(self, &here, &usual, found->excess);
    if (seen.weight) tell_of_storm(self, found, &seen, find_source(self, &here, &seen));
    memory_groups_free(&here);
    memory_groups_free(&usual);
}

const clue_finder memory_clues = {.find_code = find_allocations};
