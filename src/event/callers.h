// Finds zones that were left without an end, from where on the stack some begins were called.
//
// A zone has been left if a later one begins further out on the stack, or by the very same call.
// Fibers can look like that too, so it only counts against a zone whose end never comes.
#ifndef JUDDER_EVENT_CALLERS_H
#define JUDDER_EVENT_CALLERS_H

#include <stdbool.h>
#include <stdint.h>

enum { PLACED_ZONE_LIMIT = 32 }; // open at once; deeper ones are not judged

// Addresses in the program, from a RECORD_CALLER.
typedef struct {
    uint64_t stack, code;
} zone_caller;

typedef struct {
    zone_caller caller;
    int64_t start;
    uint32_t depth;
    bool was_left;
} placed_zone;

// A zeroed one is empty. Ends are not reported to it, so an entry holds only while the zone that is
// open at its depth has its start.
typedef struct {
    zone_caller next; // of the begin that follows, or zeroed
    uint32_t count;
    placed_zone zones[PLACED_ZONE_LIMIT]; // in order of depth
} placed_zones;

// Takes the begin that follows a RECORD_CALLER. A zone that is not scoped may outlast its caller.
void jd_place_begin(placed_zones *placed, uint32_t depth, int64_t start, bool is_scoped);

#endif
