// The names that a JIT compiler gives its code in /tmp/perf-PID.map. A line has a start and a size
// in hexadecimal, and then a name. The file grows, and a later line overrides an earlier one.
//
// Anyone can put anything at that path. So it has to be a plain file with one name, which belongs
// to the process's user or to root, and which was written since the process began.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_PERF_MAP_H
#define JUDDER_RECORD_SYMBOLS_LINUX_PERF_MAP_H

#include <stdbool.h>
#include <stdint.h>

// What it takes to find the file, also after its process has gone.
typedef struct {
    int folder;   // the process's /tmp, or -1 if that is ours. It is the owner's to close.
    uint32_t pid; // as the process knows itself
    uint32_t user;
    int64_t began; // by the calendar
} perf_map_place;

// `seen_at` is when the process had generated code, on the monotonic clock.
perf_map_place find_perf_map(uint32_t pid, int64_t seen_at);

typedef struct perf_map perf_map;

typedef struct {
    uint64_t number;  // that no other line of the map has had; 0 if there is no such line
    const char *name; // valid until the next update
} perf_map_entry;

perf_map *perf_map_create(perf_map_place place);
// Reads some of what has been written since the last call. Returns false if there is more.
bool perf_map_update(perf_map *map);
perf_map_entry perf_map_find(const perf_map *map, uint64_t address);
// Why the file is not read, such as "belongs to another user"; or NULL.
const char *perf_map_refusal(const perf_map *map);
void perf_map_free(perf_map *map);

#endif
