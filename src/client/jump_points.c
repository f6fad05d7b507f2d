#include "client/jump_points.h"

#include <stdatomic.h>

enum { JUMP_POINT_LIMIT = 400 };

void jd_add_jump_point(jump_points *points, jump_point added) {
    if (!points->items) {
        os_errors errors = jd_os_save_errors();
        points->items = jd_os_map(JUMP_POINT_LIMIT * sizeof *points->items);
        jd_os_watch_thread();
        jd_os_restore_errors(errors);
    }
    jump_point *items = points->items;
    if (!items) return;
    uint32_t count = points->count;
    // The callers of those further in have returned.
    while (count && items[count - 1].stack < added.stack) count--;
    for (uint32_t i = count; i > 0 && items[i - 1].stack == added.stack; i--) {
        if (!jd_is_same_target(items[i - 1].target, added.target)) continue;
        count--;
        items[i - 1] = items[count];
        break;
    }
    if (count == JUMP_POINT_LIMIT) count--;
    // A handler that interrupts this must not find half of a point.
    points->count = count;
    atomic_signal_fence(memory_order_seq_cst);
    items[count] = added;
    atomic_signal_fence(memory_order_seq_cst);
    points->count = count + 1;
}

// A fiber sets a point to come back to, and straight away jumps to another stack.
static bool is_fiber_switch(const jump_point *newest, const jump_point *target, uintptr_t stack) {
    enum { NEAR_BYTES = 512, SMALLEST_STACK = 4096 };
    if (newest == target || newest->was_reached) return false;
    return newest->stack - stack < NEAR_BYTES && target->stack - stack > SMALLEST_STACK;
}

const jump_point *jd_reach_jump_point(jump_points *points, jump_target target, uintptr_t stack) {
    uint32_t count = points->count;
    uint32_t place = count;
    while (place && !jd_is_same_target(points->items[place - 1].target, target)) place--;
    if (!place) return NULL;
    jump_point *found = &points->items[place - 1];
    if (is_fiber_switch(&points->items[count - 1], found, stack)) return NULL;
    found->was_reached = true;
    while (count > place && points->items[count - 1].stack < found->stack) count--;
    points->count = count;
    return found;
}

void jd_free_jump_points(jump_points *points) {
    jump_point *items = points->items;
    points->count = 0;
    atomic_signal_fence(memory_order_seq_cst);
    points->items = NULL;
    if (items) jd_os_unmap(items, JUMP_POINT_LIMIT * sizeof *items);
}
