// Tracy's functions for locks. Its two types of context both point at a judder_lock, which is NULL,
// and ignored, if memory has run out.
#include <stdlib.h>

#include <judder/compat/judder_tracy_functions.h>

#include "texts.h"

static judder_lock *lock_in(void *context) { return context; }

static void *announce(const judder_tracy_place_ *place) {
    judder_lock *lock = calloc(1, sizeof *lock);
    if (lock && place) *lock = judder_lock_create(place->name ? place->name : place->function);
    return lock;
}

// Returns that the call for after the wait is wanted.
static int32_t begin_wait(void *context) {
    judder_lock_waiting(lock_in(context));
    return 1;
}

void judder_tracy_name_lock_(judder_lock *lock, const char *name, size_t size) {
    made_text made;
    judder_lock_rename(lock, jd_tracy_terminate(&made, name, size));
    jd_tracy_free_text(&made);
}

// ---- Locks

TracyCLockCtx ___tracy_announce_lockable_ctx(const judder_tracy_place_ *place) {
    return announce(place);
}

void ___tracy_terminate_lockable_ctx(TracyCLockCtx lock) { free(lock); }

int32_t ___tracy_before_lock_lockable_ctx(TracyCLockCtx lock) { return begin_wait(lock); }

void ___tracy_after_lock_lockable_ctx(TracyCLockCtx lock) { judder_lock_acquired(lock_in(lock)); }

void ___tracy_after_try_lock_lockable_ctx(TracyCLockCtx lock, int32_t acquired) {
    if (acquired) judder_lock_acquired(lock_in(lock));
}

void ___tracy_after_unlock_lockable_ctx(TracyCLockCtx lock) {
    judder_lock_releasing(lock_in(lock));
}

void ___tracy_custom_name_lockable_ctx(TracyCLockCtx lock, const char *name, size_t size) {
    judder_tracy_name_lock_(lock_in(lock), name, size);
}

void ___tracy_mark_lockable_ctx(TracyCLockCtx lock, const judder_tracy_place_ *place) {
    (void)lock;
    (void)place;
}

// ---- Shared locks

TracyCSharedLockCtx ___tracy_announce_shared_lockable_ctx(const judder_tracy_place_ *place) {
    return announce(place);
}

void ___tracy_terminate_shared_lockable_ctx(TracyCSharedLockCtx lock) { free(lock); }

int32_t ___tracy_before_lock_shared_lockable_ctx(TracyCSharedLockCtx lock) {
    return begin_wait(lock);
}

void ___tracy_after_lock_shared_lockable_ctx(TracyCSharedLockCtx lock) {
    judder_lock_acquired(lock_in(lock));
}

void ___tracy_after_try_lock_shared_lockable_ctx(TracyCSharedLockCtx lock, int32_t acquired) {
    if (acquired) judder_lock_acquired(lock_in(lock));
}

void ___tracy_after_unlock_shared_lockable_ctx(TracyCSharedLockCtx lock) {
    judder_lock_releasing(lock_in(lock));
}

int32_t ___tracy_before_lock_shared_shared_lockable_ctx(TracyCSharedLockCtx lock) {
    return begin_wait(lock);
}

void ___tracy_after_lock_shared_shared_lockable_ctx(TracyCSharedLockCtx lock) {
    judder_lock_acquired_shared(lock_in(lock));
}

void ___tracy_after_try_lock_shared_shared_lockable_ctx(TracyCSharedLockCtx lock,
                                                        int32_t acquired) {
    if (acquired) judder_lock_acquired_shared(lock_in(lock));
}

void ___tracy_after_unlock_shared_shared_lockable_ctx(TracyCSharedLockCtx lock) {
    judder_lock_releasing(lock_in(lock));
}

void ___tracy_custom_name_shared_lockable_ctx(TracyCSharedLockCtx lock, const char *name,
                                              size_t size) {
    judder_tracy_name_lock_(lock_in(lock), name, size);
}

void ___tracy_mark_shared_lockable_ctx(TracyCSharedLockCtx lock, const judder_tracy_place_ *place) {
    (void)lock;
    (void)place;
}
