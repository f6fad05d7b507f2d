// A hash table from 64-bit keys to nonzero 64-bit values. A zeroed map is empty.
#ifndef JUDDER_BASE_MAP_H
#define JUDDER_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key, value; // a value of 0 marks a free slot
} jd_map_slot;

typedef struct {
    jd_map_slot *slots;
    size_t count, capacity;
} jd_map;

// Returns 0 if the key is absent.
uint64_t jd_map_get(const jd_map *map, uint64_t key);
void jd_map_put(jd_map *map, uint64_t key, uint64_t value);

// For a map beside an array of `count` items: the index of a key's item. A new key gets `count`,
// and the caller then adds its item.
static inline size_t jd_map_index(jd_map *map, uint64_t key, size_t count) {
    uint64_t place = jd_map_get(map, key);
    if (place && place <= count) return (size_t)place - 1;
    jd_map_put(map, key, count + 1);
    return count;
}
// Removes the key and returns its value, or 0.
uint64_t jd_map_take(jd_map *map, uint64_t key);
void jd_map_free(jd_map *map);

static inline uint64_t jd_pair(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

#endif
