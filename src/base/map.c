#include "base/map.h"

#include "base/assert.h"
#include "base/hash.h"
#include "base/memory.h"

// The slot that holds the key, or the free one where it would go.
static jd_map_slot *probe(const jd_map *map, uint64_t key) {
    size_t mask = map->capacity - 1, at = jd_hash_word(key) & mask;
    while (map->slots[at].value && map->slots[at].key != key) at = (at + 1) & mask;
    return &map->slots[at];
}

uint64_t jd_map_get(const jd_map *map, uint64_t key) {
    return map->count ? probe(map, key)->value : 0;
}

static void enlarge(jd_map *map) {
    jd_map old = *map;
    map->capacity = GREATER(16, old.capacity * 2);
    map->slots = jd_alloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value) *probe(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void jd_map_put(jd_map *map, uint64_t key, uint64_t value) {
    JD_ASSERT(value != 0);
    if (map->count * 4 >= map->capacity * 3) enlarge(map);
    jd_map_slot *slot = probe(map, key);
    if (!slot->value) map->count++;
    *slot = (jd_map_slot){key, value};
}

uint64_t jd_map_take(jd_map *map, uint64_t key) {
    if (!map->count) return 0;
    jd_map_slot *slot = probe(map, key);
    uint64_t value = slot->value;
    if (!value) return 0;
    slot->value = 0;
    map->count--;
    // The hole would hide the rest of its cluster from a probe, so place those again.
    size_t mask = map->capacity - 1;
    for (size_t at = ((size_t)(slot - map->slots) + 1) & mask; map->slots[at].value;
         at = (at + 1) & mask) {
        jd_map_slot moved = map->slots[at];
        map->slots[at].value = 0;
        *probe(map, moved.key) = moved;
    }
    return value;
}

void jd_map_free(jd_map *map) {
    free(map->slots);
    *map = (jd_map){0};
}
