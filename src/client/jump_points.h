// Jump points: when each setjmp of a thread was called. A longjmp to one leaves the zones that have
// begun since, so a zone itself needs to keep nothing for that.
#ifndef JUDDER_CLIENT_JUMP_POINTS_H
#define JUDDER_CLIENT_JUMP_POINTS_H

#include "client/os.h"

typedef struct {
    jump_target target;
    uintptr_t stack;
    uint64_t progress; // of the thread's events
    uint64_t ticks;    // later zones begin after this, and earlier ones did not
    bool is_in_event;  // it was set by a handler that had interrupted an event
    bool was_reached;  // by a jump
} jump_point;

// A zeroed list is empty. Nothing tells when the caller of a setjmp returns, so some are stale.
typedef struct {
    jump_point *items; // outermost first; mapped at the first setjmp
    volatile uint32_t count;
} jump_points;

static inline bool jd_is_same_target(jump_target a, jump_target b) {
    return a.buffer == b.buffer && a.place == b.place;
}

static inline jump_point *jd_newest_jump_point(jump_points *points) {
    uint32_t count = points->count;
    return count ? &points->items[count - 1] : NULL;
}

void jd_add_jump_point(jump_points *points, jump_point added);
// Returns the point that a longjmp goes back to. It is NULL if that is not known, and for a switch
// between fibers, which leaves nothing for good.
const jump_point *jd_reach_jump_point(jump_points *points, jump_target target, uintptr_t stack);
void jd_free_jump_points(jump_points *points);

#endif
