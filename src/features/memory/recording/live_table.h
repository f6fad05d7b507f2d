// The live allocations of a pool, by address.
#ifndef JUDDER_FEATURES_MEMORY_RECORDING_LIVE_TABLE_H
#define JUDDER_FEATURES_MEMORY_RECORDING_LIVE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

typedef struct {
    uint64_t address; // 0 in a free slot
    uint64_t size;
    int64_t start;
    uint32_t thread, origin;
} live_block;

// A zeroed one is empty.
typedef struct {
    live_block *slots;
    size_t count, capacity;
    unsigned shift;
} live_table;

static inline size_t home_slot(const live_table *table, uint64_t address) {
    return (size_t)(address * UINT64_C(0x9E3779B97F4A7C15) >> table->shift);
}

// The slot that has the address, or the free one where it would go. The table must have slots.
static inline live_block *live_slot(const live_table *table, uint64_t address) {
    size_t at = home_slot(table, address);
    while (table->slots[at].address && table->slots[at].address != address)
        at = (at + 1) & (table->capacity - 1);
    return &table->slots[at];
}

static inline live_block *live_find(const live_table *table, uint64_t address) {
    live_block *slot = table->count ? live_slot(table, address) : NULL;
    return slot && slot->address ? slot : NULL;
}

// Gives it the capacity that suits so many, which are at least as many as it has.
void live_fit(live_table *table, size_t count);

// A small table stays sparse, since there speed counts and not memory.
static inline size_t live_room(size_t capacity) {
    enum { SMALL_CAPACITY = 1 << 14 };
    return capacity <= SMALL_CAPACITY ? capacity / 3 : capacity / 4 * 3;
}

// Returns false, and does nothing, if the address is there.
static inline bool live_add(live_table *table, const live_block *entry) {
    if (UNLIKELY(table->count >= live_room(table->capacity))) live_fit(table, table->count + 1);
    live_block *slot = live_slot(table, entry->address);
    if (UNLIKELY(slot->address)) return false;
    slot->address = entry->address;
    slot->size = entry->size;
    slot->start = entry->start;
    slot->thread = entry->thread;
    slot->origin = entry->origin;
    table->count++;
    return true;
}

void live_remove(live_table *table, live_block *slot);
// It keeps room for about as many as it had.
void live_clear(live_table *table);
void live_free(live_table *table);

#endif
