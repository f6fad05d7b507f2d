#include "features/memory/recording/ledger.h"

#include <string.h>

enum { LASTING_BATCH = 8192 };

struct remembered_free {
    uint64_t address;
    uint32_t pool, origin;
};

memory_pool *ledger_add_pool(memory_ledger *ledger, uint32_t track) {
    if (!ledger->frees) ledger->frees = jd_alloc(REMEMBERED_FREES, sizeof *ledger->frees);
    ARRAY_PUSH(ledger->pools, jd_alloc(1, sizeof(memory_pool)));
    ARRAY_LAST(ledger->pools)->track = track;
    return ARRAY_LAST(ledger->pools);
}

// ---- The counter of live bytes

static void write_level(memory_ledger *ledger, const memory_pool *pool, trace_sample level) {
    writer_sample(ledger->writer, pool->track,
                  (trace_sample){level.time, .value = (double)level.integer});
}

static void write_levels(memory_ledger *ledger, memory_pool *pool) {
    if (!pool->levels_until) return;
    write_level(ledger, pool, pool->highest);
    if (pool->last.time != pool->highest.time) write_level(ledger, pool, pool->last);
    pool->levels_until = 0;
}

// Only what holds once all events of a nanosecond have happened is a level.
static inline void keep_level(memory_ledger *ledger, memory_pool *pool) {
    if (!pool->is_level_new) return;
    pool->is_level_new = false;
    if (UNLIKELY(pool->level.time >= pool->levels_until)) {
        write_levels(ledger, pool);
        pool->levels_until = pool->level.time + LEVEL_INTERVAL;
        pool->highest = pool->level;
    }
    if (pool->level.integer > pool->highest.integer) pool->highest = pool->level;
    pool->last = pool->level;
}

static inline void change_level(memory_ledger *ledger, memory_pool *pool, int64_t time,
                                uint64_t bytes) {
    if (time != pool->level.time) keep_level(ledger, pool);
    pool->level = (trace_sample){time, .integer = (int64_t)((uint64_t)pool->level.integer + bytes)};
    pool->is_level_new = true;
}

// ---- Rows

static allocation row_of(const memory_pool *pool, const live_block *entry, int64_t end) {
    return (allocation){entry->start,  end,         entry->address, entry->size,
                        entry->thread, pool->track, entry->origin,  false};
}

static void write_lasting(memory_ledger *ledger, size_t life_class) {
    size_t count = ledger->lasting[life_class].count;
    for (size_t i = 0; i < count; i++)
        writer_event(ledger->writer, &lasting_allocations, &ledger->lasting[life_class].items[i]);
    if (count) writer_end_block(ledger->writer, &lasting_allocations);
    ledger->lasting[life_class].count = 0;
}

static void add_lasting(memory_ledger *ledger, allocation row) {
    size_t life_class = 0;
    for (int64_t limit = 400 * MILLISECONDS; row.end - row.start >= limit; limit *= 8)
        if (++life_class == LIFE_CLASSES - 1) break;
    ARRAY_PUSH(ledger->lasting[life_class], row);
    if (ledger->lasting[life_class].count == LASTING_BATCH) write_lasting(ledger, life_class);
}

static struct remembered_free *place_of_free(const memory_ledger *ledger, uint64_t address) {
    return &ledger->frees[(address * UINT64_C(0x9E3779B97F4A7C15) >> 40) % REMEMBERED_FREES];
}

void ledger_write(memory_ledger *ledger, freed_block *freed) {
    if (!freed->pool) return;
    allocation row = row_of(freed->pool, &freed->block, freed->end);
    *place_of_free(ledger, row.address) =
        (struct remembered_free){row.address, row.pool, row.origin};
    if (freed->is_old) add_lasting(ledger, row);
    else writer_event(ledger->writer, &brief_allocations, &row);
    freed->pool = NULL;
}

bool ledger_recalls_free(const memory_ledger *ledger, const memory_pool *pool, uint64_t address,
                         uint32_t *origin) {
    const struct remembered_free *known = place_of_free(ledger, address);
    if (known->address != address || known->pool != pool->track) return false;
    *origin = known->origin;
    return true;
}

// ---- Blocks

static bool is_live(const memory_pool *pool, uint64_t address) {
    return live_find(&pool->young, address) || live_find(&pool->old, address);
}

bool ledger_allocate(memory_ledger *ledger, memory_pool *pool, const live_block *entry) {
    if (live_find(&pool->old, entry->address) || !live_add(&pool->young, entry)) return false;
    change_level(ledger, pool, entry->start, entry->size);
    return true;
}

bool ledger_take(memory_ledger *ledger, memory_pool *pool, uint64_t address, int64_t time,
                 freed_block *freed) {
    live_table *table = &pool->young;
    live_block *slot = live_find(table, address);
    if (!slot) slot = live_find(table = &pool->old, address);
    if (!slot) return false;
    *freed = (freed_block){pool, *slot, time, table == &pool->old};
    live_remove(table, slot);
    change_level(ledger, pool, time, 0 - freed->block.size);
    return true;
}

void ledger_put_back(memory_ledger *ledger, freed_block *freed, int64_t time) {
    memory_pool *pool = freed->pool;
    if (!pool || is_live(pool, freed->block.address)) return;
    live_add(freed->is_old ? &pool->old : &pool->young, &freed->block);
    change_level(ledger, pool, time, freed->block.size);
    freed->pool = NULL;
}

static void free_table(memory_ledger *ledger, memory_pool *pool, live_table *table, int64_t time) {
    for (size_t i = 0; table->count && i < table->capacity; i++)
        if (table->slots[i].address)
            ledger_write(ledger, &(freed_block){pool, table->slots[i], time, table == &pool->old});
    live_clear(table);
}

void ledger_free_all(memory_ledger *ledger, memory_pool *pool, int64_t time) {
    free_table(ledger, pool, &pool->young, time);
    free_table(ledger, pool, &pool->old, time);
    pool->ranges.count = 0;
    change_level(ledger, pool, time, 0 - (uint64_t)pool->level.integer);
}

// ---- Ranges

static size_t first_range_from(const memory_pool *pool, uint64_t address) {
    size_t at;
    BISECT(at, pool->ranges.count, pool->ranges.items[at] < address);
    return at;
}

static void list_range(memory_pool *pool, uint64_t address) {
    size_t at = first_range_from(pool, address);
    ARRAY_PUSH(pool->ranges, 0);
    uint64_t *place = pool->ranges.items + at;
    memmove(place + 1, place, (pool->ranges.count - 1 - at) * sizeof *place);
    *place = address;
}

static void unlist_ranges(memory_pool *pool, size_t first, size_t after) {
    uint64_t *starts = pool->ranges.items;
    memmove(starts + first, starts + after, (pool->ranges.count - after) * sizeof *starts);
    pool->ranges.count -= after - first;
}

static void add_range(memory_ledger *ledger, memory_pool *pool, live_block entry) {
    if (entry.size && entry.address && ledger_allocate(ledger, pool, &entry))
        list_range(pool, entry.address);
}

static const live_block *block_at(const memory_pool *pool, uint64_t address) {
    static const live_block none;
    const live_block *entry = live_find(&pool->young, address);
    if (!entry) entry = live_find(&pool->old, address);
    return entry ? entry : &none;
}

bool ledger_take_range(memory_ledger *ledger, memory_pool *pool, uint64_t address, uint64_t size,
                       int64_t time, freed_range *freed) {
    uint64_t *starts = pool->ranges.items, end = address + size;
    size_t first = first_range_from(pool, address);
    size_t after = GREATER(first, first_range_from(pool, end));
    if (first && address - starts[first - 1] < block_at(pool, starts[first - 1])->size) first--;
    if (first == after || !size) return false;
    for (size_t i = first; i < after; i++) {
        freed_block taken;
        if (!ledger_take(ledger, pool, starts[i], time, &taken)) continue;
        ARRAY_PUSH(freed->blocks, taken);
        live_block whole = taken.block;
        if (whole.address < address)
            freed->rests[0] = (live_block){whole.address, address - whole.address, time,
                                           whole.thread, whole.origin};
        if (whole.address + whole.size > end)
            freed->rests[1] = (live_block){end, whole.address + whole.size - end, time,
                                           whole.thread, whole.origin};
    }
    unlist_ranges(pool, first, after);
    for (size_t i = 0; i < COUNT_OF(freed->rests); i++) add_range(ledger, pool, freed->rests[i]);
    return true;
}

void ledger_write_range(memory_ledger *ledger, freed_range *freed) {
    for (size_t i = 0; i < freed->blocks.count; i++) ledger_write(ledger, &freed->blocks.items[i]);
    ARRAY_FREE(freed->blocks);
    *freed = (freed_range){0};
}

// Returns false if another thread has meanwhile changed it.
static bool is_untouched(const memory_pool *pool, const live_block *rest) {
    return !rest->size || block_at(pool, rest->address)->start == rest->start;
}

void ledger_put_back_range(memory_ledger *ledger, freed_range *freed, int64_t time) {
    memory_pool *pool = freed->blocks.count ? freed->blocks.items[0].pool : NULL;
    if (pool && is_untouched(pool, &freed->rests[0]) && is_untouched(pool, &freed->rests[1])) {
        for (const live_block *rest = freed->rests; rest < freed->rests + 2; rest++) {
            if (!rest->size || !ledger_take(ledger, pool, rest->address, time, &(freed_block){0}))
                continue;
            size_t at = first_range_from(pool, rest->address);
            if (at < pool->ranges.count) unlist_ranges(pool, at, at + 1);
        }
        for (size_t i = 0; i < freed->blocks.count; i++) {
            freed_block *taken = &freed->blocks.items[i];
            ledger_put_back(ledger, taken, time);
            if (!taken->pool) list_range(pool, taken->block.address);
        }
    }
    ledger_write_range(ledger, freed);
}

void ledger_allocate_range(memory_ledger *ledger, memory_pool *pool, live_block entry) {
    freed_range replaced = {0};
    ledger_take_range(ledger, pool, entry.address, entry.size, entry.start, &replaced);
    ledger_write_range(ledger, &replaced);
    add_range(ledger, pool, entry);
}

// ---- Ageing

void ledger_set_rests_aside(freed_range *freed) {
    for (size_t i = 0; freed->blocks.count && i < COUNT_OF(freed->rests); i++) {
        live_table *young = &freed->blocks.items[0].pool->young;
        live_block *slot = freed->rests[i].size ? live_find(young, freed->rests[i].address) : NULL;
        freed->is_aside[i] = slot && slot->start == freed->rests[i].start;
        if (!freed->is_aside[i]) continue;
        freed->rests[i] = *slot;
        live_remove(young, slot);
    }
}

void ledger_return_rests(freed_range *freed) {
    for (size_t i = 0; i < COUNT_OF(freed->rests); i++)
        if (freed->is_aside[i]) live_add(&freed->blocks.items[0].pool->young, &freed->rests[i]);
}

static int by_start(const void *left, const void *right) {
    return ORDER(((const live_block *)left)->start, ((const live_block *)right)->start);
}

static void age_pool(memory_ledger *ledger, memory_pool *pool) {
    keep_level(ledger, pool);
    write_levels(ledger, pool);
    live_table *young = &pool->young;
    live_fit(&pool->old, pool->old.count + young->count);
    size_t count = 0;
    for (size_t i = 0; count < young->count; i++) {
        if (!young->slots[i].address) continue;
        live_add(&pool->old, &young->slots[i]);
        young->slots[count++] = young->slots[i];
    }
    jd_sort(young->slots, count, sizeof *young->slots, by_start);
    for (size_t i = 0; i < count; i++) {
        allocation row = row_of(pool, &young->slots[i], young->slots[i].start);
        writer_event(ledger->writer, &begun_allocations, &row);
    }
    live_clear(young);
}

void ledger_age(memory_ledger *ledger) {
    for (size_t i = 0; i < ledger->pools.count; i++) age_pool(ledger, ledger->pools.items[i]);
    for (size_t i = 0; i < LIFE_CLASSES; i++) write_lasting(ledger, i);
}

void ledger_free(memory_ledger *ledger) {
    for (size_t i = 0; i < ledger->pools.count; i++) {
        memory_pool *pool = ledger->pools.items[i];
        live_free(&pool->young);
        live_free(&pool->old);
        ARRAY_FREE(pool->ranges);
        free(pool);
    }
    ARRAY_FREE(ledger->pools);
    for (size_t i = 0; i < LIFE_CLASSES; i++) ARRAY_FREE(ledger->lasting[i]);
    free(ledger->frees);
}
