#include "event/callers.h"

#include <stddef.h>

#include "base/macros.h"

// Further apart, two stack pointers may be of two stacks, such as a thread's and a fiber's.
enum { SAME_STACK_BYTES = 16384 };

static bool is_same_call(zone_caller a, zone_caller b) {
    return a.stack == b.stack && a.code == b.code;
}

// A recursion that was inlined has one stack pointer for several levels, but not one call.
static bool shows_leaving(zone_caller earlier, zone_caller later) {
    if (is_same_call(earlier, later)) return true;
    return later.stack > earlier.stack && later.stack - earlier.stack < SAME_STACK_BYTES;
}

static bool is_still_open(const placed_call *zone, const zone_stack *open) {
    return zone->depth < open->depth && open->zones[zone->depth].start == zone->time;
}

// A zone has been left if a later one begins further out on the stack, or by the very same call.
uint32_t jd_place_begin(known_callers *known, const zone_stack *open, zone_caller caller) {
    uint32_t depth = open->depth - 1;
    while (known->zone_count && known->zones[known->zone_count - 1].depth >= depth)
        known->zone_count--;
    const nested_zone *begun = &open->zones[depth];
    uint32_t twin = 0;
    for (uint32_t i = 0; i < known->zone_count; i++) {
        const placed_call *zone = &known->zones[i];
        if (!is_still_open(zone, open)) continue;
        nested_zone *outer = &open->zones[zone->depth];
        bool is_twin = outer->site == begun->site && zone->caller.code == caller.code &&
                       zone->caller.stack <= caller.stack;
        if (is_twin) twin = 1 + zone->depth;
        if (is_twin || shows_leaving(zone->caller, caller)) outer->was_left = true;
    }
    if (known->zone_count < PLACED_ZONE_LIMIT && jd_is_scoped(open, begun->site))
        known->zones[known->zone_count++] = (placed_call){caller, begun->start, depth};
    return twin;
}

// ---- Frame marks

static bool is_known_to_enclose(const known_callers *known, const zone_stack *open, uint32_t depth,
                                zone_caller mark) {
    for (uint32_t i = 0; i < known->zone_count; i++) {
        const placed_call *zone = &known->zones[i];
        if (zone->depth == depth && is_still_open(zone, open))
            return !shows_leaving(zone->caller, mark);
    }
    return false;
}

// One zone that is not scoped may well last for many frames. Three of a site are a pile.
static bool tops_a_pile(const zone_stack *open, uint32_t floor, uint32_t depth) {
    enum { LEAST_PILE = 3, FARTHEST = 64 };
    if (open->site_flags(open->context, open->zones[depth].site) & SITE_OF_SCRIPT) return false;
    uint32_t repeats = 1;
    for (uint32_t below = depth; below > floor && depth - below < FARTHEST; below--)
        if (open->zones[below - 1].site == open->zones[depth].site) repeats++;
    return repeats >= LEAST_PILE;
}

// A loop marks its frames by one call at one height of the stack, so the same zones are around each
// mark. A recursion would have moved down the stack. More zones than before have thus been left,
// once they have stayed open from one such mark to the next.
static void judge_added_zones(const known_callers *known, const zone_stack *open,
                              const placed_call *mark) {
    enum { NEWEST = 64 }; // the others were judged at earlier marks
    uint32_t first = open->depth - LESSER(open->depth - mark->depth, NEWEST);
    for (uint32_t depth = first; depth < open->depth; depth++) {
        nested_zone *zone = &open->zones[depth];
        if (zone->was_left || zone->start >= mark->time) continue;
        if (jd_is_scoped(open, zone->site))
            zone->was_left = !is_known_to_enclose(known, open, depth, mark->caller);
        else zone->was_left = tops_a_pile(open, mark->depth, depth);
    }
}

void jd_place_mark(known_callers *known, const zone_stack *open, zone_caller caller, int64_t time) {
    for (size_t i = 0; i < PLACED_MARK_LIMIT; i++) {
        placed_call *mark = &known->marks[i];
        if (!is_same_call(mark->caller, caller)) continue;
        mark->depth = LESSER(mark->depth, open->depth);
        judge_added_zones(known, open, mark);
        mark->time = time;
        return;
    }
    known->marks[known->marks_added++ % PLACED_MARK_LIMIT] =
        (placed_call){caller, time, open->depth};
}
