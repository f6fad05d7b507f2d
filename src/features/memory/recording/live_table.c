#include "features/memory/recording/live_table.h"

#include <string.h>

#include "base/memory.h"

enum { LEAST_BITS = 4 };

void live_fit(live_table *table, size_t count) {
    if (count <= live_room(table->capacity) &&
        (count >= table->capacity / 32 || table->capacity <= 1 << LEAST_BITS))
        return;
    unsigned bits = LEAST_BITS;
    while (live_room((size_t)1 << bits) < count) bits++;
    live_table old = *table;
    table->capacity = (size_t)1 << bits;
    table->shift = 64 - bits;
    table->slots = jd_alloc(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].address) *live_slot(table, old.slots[i].address) = old.slots[i];
    free(old.slots);
}

// A hole would hide the rest of its cluster, so each that may lie there moves up.
void live_remove(live_table *table, live_block *slot) {
    size_t mask = table->capacity - 1, hole = (size_t)(slot - table->slots);
    for (size_t at = (hole + 1) & mask; table->slots[at].address; at = (at + 1) & mask) {
        size_t home = home_slot(table, table->slots[at].address);
        if (((at - home) & mask) < ((at - hole) & mask)) continue;
        table->slots[hole] = table->slots[at];
        hole = at;
    }
    table->slots[hole].address = 0;
    table->count--;
}

void live_clear(live_table *table) {
    if (table->count < table->capacity / 32) live_free(table);
    else if (table->count) memset(table->slots, 0, table->capacity * sizeof *table->slots);
    table->count = 0;
}

void live_free(live_table *table) {
    free(table->slots);
    *table = (live_table){0};
}
