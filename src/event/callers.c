#include "event/callers.h"

// Further apart, two stack pointers may be of two stacks, such as a thread's and a fiber's.
enum { SAME_STACK_BYTES = 16384 };

// A recursion that was inlined has one stack pointer for several levels, but not one call.
static bool shows_leaving(zone_caller earlier, zone_caller later) {
    if (later.stack == earlier.stack) return later.code == earlier.code;
    return later.stack > earlier.stack && later.stack - earlier.stack < SAME_STACK_BYTES;
}

void jd_place_begin(placed_zones *placed, uint32_t depth, int64_t start, bool is_scoped) {
    zone_caller caller = placed->next;
    placed->next = (zone_caller){0};
    while (placed->count && placed->zones[placed->count - 1].depth >= depth) placed->count--;
    for (uint32_t i = 0; i < placed->count; i++)
        if (shows_leaving(placed->zones[i].caller, caller)) placed->zones[i].was_left = true;
    if (is_scoped && placed->count < PLACED_ZONE_LIMIT)
        placed->zones[placed->count++] = (placed_zone){caller, start, depth, false};
}
