// Locks: who waits for them, who holds them, and for how long. <judder/judder.h> includes this.
//
// These calls mark any kind of lock, and do no locking themselves. <judder/judder_pthread.h> and
// <judder/judder_lockable.h> have wrappers that do both. All belong to the system "locks".
#ifndef JUDDER_JUDDER_LOCKS_H
#define JUDDER_JUDDER_LOCKS_H

#include <stdint.h>

#include "judder_base.h"

// Keep one beside each lock. Its address tells the lock from others of the same name, so it must
// not move while the lock is held or waited for. It owns nothing, and needs no cleaning up.
typedef struct judder_lock {
    const char *literal_;
    uint32_t name_;
} judder_lock;

// A constant initialiser. `name` is a string literal.
#define JUDDER_LOCK_INITIALIZER(name)                                                              \
    { "" name "", 0 }

#ifdef __cplusplus
extern "C" {
#endif

// The same for a name that is made at run time.
JUDDER_API_ judder_lock judder_lock_create(const char *name);
// Gives a lock another name from now on.
JUDDER_API_ void judder_lock_rename(judder_lock *lock, const char *name);

// The calling thread is about to wait for the lock. Try the lock first, and call this if that
// fails.
JUDDER_API_ void judder_lock_waiting(judder_lock *lock);
// It has stopped waiting without getting the lock, as after a timeout.
JUDDER_API_ void judder_lock_gave_up(judder_lock *lock);
// It has got the lock, with or without a wait. A recursive lock is held until its last release.
JUDDER_API_ void judder_lock_acquired(judder_lock *lock);
// The same for one of several readers.
JUDDER_API_ void judder_lock_acquired_shared(judder_lock *lock);
// It is about to release the lock. Call this while it still has it.
JUDDER_API_ void judder_lock_releasing(judder_lock *lock);

#ifdef __cplusplus
}
#endif

#ifdef JUDDER_DISABLE
JUDDER_UNUSED_ static inline judder_lock judder_no_lock_(void) {
    judder_lock none = {JUDDER_NULL_, 0};
    return none;
}

#define judder_lock_create(...) (JUDDER_SKIP_(judder_lock_create(__VA_ARGS__)), judder_no_lock_())
#define judder_lock_rename(...) JUDDER_SKIP_(judder_lock_rename(__VA_ARGS__))
#define judder_lock_waiting(...) JUDDER_SKIP_(judder_lock_waiting(__VA_ARGS__))
#define judder_lock_gave_up(...) JUDDER_SKIP_(judder_lock_gave_up(__VA_ARGS__))
#define judder_lock_acquired(...) JUDDER_SKIP_(judder_lock_acquired(__VA_ARGS__))
#define judder_lock_acquired_shared(...) JUDDER_SKIP_(judder_lock_acquired_shared(__VA_ARGS__))
#define judder_lock_releasing(...) JUDDER_SKIP_(judder_lock_releasing(__VA_ARGS__))
#endif

#endif
