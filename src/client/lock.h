// A lock for short stretches, which a signal handler may take and a fork's child may reset.
#ifndef JUDDER_CLIENT_LOCK_H
#define JUDDER_CLIENT_LOCK_H

#include "client/os.h"

typedef atomic_bool spin_lock;

static inline void jd_lock(spin_lock *lock) {
    for (int tries = 0; atomic_exchange_explicit(lock, true, memory_order_acquire); tries++)
        if (tries > 100) jd_os_back_off(tries - 100);
}

static inline void jd_unlock(spin_lock *lock) {
    atomic_store_explicit(lock, false, memory_order_release);
}

// With signals blocked, so that a handler can neither wait for the lock nor jump out of it.
static inline void jd_lock_guarded(spin_lock *lock, signal_guard *guard) {
    jd_os_block_signals(guard);
    jd_lock(lock);
}

static inline void jd_unlock_guarded(spin_lock *lock, const signal_guard *guard) {
    jd_unlock(lock);
    jd_os_restore_signals(guard);
}

#endif
