#include "client/jumps.h"

static atomic_bool has_seen_jump;

MAY_READ_ANY_FRAME static bool is_intact(const call_mark *mark) {
    return mark->own_address == (uintptr_t)mark;
}

// The library can be entered again without a signal, by zones in an allocator or in a wrapper of
// the C library. Its first call then lies a little further out on the stack.
static bool is_called_from(const call_mark *own, const call_mark *user) {
    enum { NEAR_BYTES = 16384 };
    uintptr_t here = (uintptr_t)own, there = (uintptr_t)user;
    return user && there > here && there - here < NEAR_BYTES && is_intact(user);
}

bool jd_event_was_left(const call_mark *own, const call_mark *user, const signal_guard *guard) {
    if (is_called_from(own, user) || jd_os_may_be_in_handler(guard)) return false;
    jd_note_left_event();
    return true;
}

void jd_note_left_event(void) { has_seen_jump = true; }

void jd_hold_jumps(jump_guard *guard) {
    guard->is_held = atomic_load_explicit(&has_seen_jump, memory_order_relaxed);
    if (guard->is_held) jd_os_block_signals(&guard->signals);
}

void jd_allow_jumps(const jump_guard *guard) {
    if (guard->is_held) jd_os_restore_signals(&guard->signals);
}
