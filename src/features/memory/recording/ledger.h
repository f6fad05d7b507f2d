// Pairs the allocations of one process with their frees, and writes them. It gets them in order of
// time. Its memory follows what is live.
#ifndef JUDDER_FEATURES_MEMORY_RECORDING_LEDGER_H
#define JUDDER_FEATURES_MEMORY_RECORDING_LEDGER_H

#include "features/memory/recording/live_table.h"
#include "features/memory/rows.h"
#include "store/writer.h"

typedef struct {
    uint32_t track;
    live_table young, old;
    ARRAY(uint64_t) ranges; // the addresses of those that may be freed in part, in order

    trace_sample level; // `integer` has the live bytes, and `time` their last change
    bool is_level_new;
    trace_sample highest, last; // of the levels that wait to be written
    int64_t levels_until;       // or 0 if none waits
} memory_pool;

enum { LIFE_CLASSES = 5, REMEMBERED_FREES = 1 << 12 };

// Set `writer` and zero the rest.
typedef struct {
    trace_writer *writer;
    ARRAY(memory_pool *) pools;
    ARRAY(allocation) lasting[LIFE_CLASSES]; // that wait for a block
    struct remembered_free *frees;
} memory_ledger;

// A block that has been taken out, and may yet be put back.
typedef struct {
    memory_pool *pool; // or NULL for none
    live_block block;
    int64_t end;
    bool is_old;
} freed_block;

// The same for the ranges that a free has touched. A zeroed one is empty.
typedef struct {
    ARRAY(freed_block) blocks;
    live_block rests[2]; // of the first and the last, which go on as new allocations
    bool is_aside[2];    // those, during an ageing
} freed_range;

memory_pool *ledger_add_pool(memory_ledger *ledger, uint32_t track);

// Has the memory fetched in which the address will soon be looked for.
static inline void ledger_expect(const memory_pool *pool, uint64_t address) {
    if (pool->young.count) PREFETCH(&pool->young.slots[home_slot(&pool->young, address)]);
    if (pool->old.count) PREFETCH(&pool->old.slots[home_slot(&pool->old, address)]);
}

// Returns false, and does nothing, if its address is live.
bool ledger_allocate(memory_ledger *ledger, memory_pool *pool, const live_block *entry);
// Returns false if the address is not live. Otherwise one of the next two follows.
bool ledger_take(memory_ledger *ledger, memory_pool *pool, uint64_t address, int64_t time,
                 freed_block *freed);
void ledger_write(memory_ledger *ledger, freed_block *freed);
void ledger_put_back(memory_ledger *ledger, freed_block *freed, int64_t time);
void ledger_free_all(memory_ledger *ledger, memory_pool *pool, int64_t time);

// It replaces what lies there.
void ledger_allocate_range(memory_ledger *ledger, memory_pool *pool, live_block entry);
// Returns whether anything lay there. `freed` has to be empty, and one of the next two empties it.
bool ledger_take_range(memory_ledger *ledger, memory_pool *pool, uint64_t address, uint64_t size,
                       int64_t time, freed_range *freed);
void ledger_write_range(memory_ledger *ledger, freed_range *freed);
void ledger_put_back_range(memory_ledger *ledger, freed_range *freed, int64_t time);

// Around ledger_age(), for a range that may yet be put back: its rests must not get into the file.
void ledger_set_rests_aside(freed_range *freed);
void ledger_return_rests(freed_range *freed);

// Whether the address is among the last thousands that were freed, and if so of which origin.
bool ledger_recalls_free(const memory_ledger *ledger, const memory_pool *pool, uint64_t address,
                         uint32_t *origin);
// Lets all that is live come of age, and writes all that waits.
void ledger_age(memory_ledger *ledger);
void ledger_free(memory_ledger *ledger);

#endif
