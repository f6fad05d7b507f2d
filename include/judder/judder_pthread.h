// A pthread mutex whose waits and holds are recorded.
//
// Each function does and returns what its namesake in <pthread.h> does, also under JUDDER_DISABLE.
#ifndef JUDDER_JUDDER_PTHREAD_H
#define JUDDER_JUDDER_PTHREAD_H

#include <errno.h>
#include <pthread.h>

#include "judder.h"

typedef struct judder_mutex {
    pthread_mutex_t mutex; // for calls that have no form here, and that neither lock nor unlock
    judder_lock lock_;
} judder_mutex;

// `name` is a string literal.
#define JUDDER_MUTEX_INITIALIZER(name)                                                             \
    { PTHREAD_MUTEX_INITIALIZER, JUDDER_LOCK_INITIALIZER(name) }

// Gives it a name too, which may be any string. `attributes` may be NULL.
JUDDER_UNUSED_ static inline int judder_mutex_init(judder_mutex *mutex, const char *name,
                                                   const pthread_mutexattr_t *attributes) {
    mutex->lock_ = judder_lock_create(name);
    return pthread_mutex_init(&mutex->mutex, attributes);
}

// Records nothing.
JUDDER_UNUSED_ static inline int judder_mutex_destroy(judder_mutex *mutex) {
    return pthread_mutex_destroy(&mutex->mutex);
}

// A robust mutex whose owner has died is acquired all the same.
JUDDER_UNUSED_ static inline int judder_mutex_is_had_(int result) {
    return result == 0 || result == EOWNERDEAD;
}

// Begins a hold, if it succeeds.
JUDDER_UNUSED_ static inline int judder_mutex_trylock(judder_mutex *mutex) {
    int result = pthread_mutex_trylock(&mutex->mutex);
    if (judder_mutex_is_had_(result)) judder_lock_acquired(&mutex->lock_);
    return result;
}

JUDDER_UNUSED_ static inline int judder_mutex_end_wait_(judder_mutex *mutex, int result) {
    if (judder_mutex_is_had_(result)) judder_lock_acquired(&mutex->lock_);
    else judder_lock_gave_up(&mutex->lock_);
    return result;
}

// Records a wait if the mutex is taken, and begins a hold.
JUDDER_UNUSED_ static inline int judder_mutex_lock(judder_mutex *mutex) {
#ifndef JUDDER_DISABLE
    int result = judder_mutex_trylock(mutex);
    if (result != EBUSY) return result;
#endif
    judder_lock_waiting(&mutex->lock_);
    return judder_mutex_end_wait_(mutex, pthread_mutex_lock(&mutex->mutex));
}

#if defined(_WIN32) || (defined(_POSIX_C_SOURCE) && _POSIX_C_SOURCE >= 200112L)
// The same, until a deadline. As its namesake, it is declared only under POSIX.1-2001.
JUDDER_UNUSED_ static inline int judder_mutex_timedlock(judder_mutex *mutex,
                                                        const struct timespec *deadline) {
    int result = judder_mutex_trylock(mutex);
    if (result != EBUSY) return result;
    judder_lock_waiting(&mutex->lock_);
    return judder_mutex_end_wait_(mutex, pthread_mutex_timedlock(&mutex->mutex, deadline));
}
#endif

// Ends the hold.
JUDDER_UNUSED_ static inline int judder_mutex_unlock(judder_mutex *mutex) {
    judder_lock_releasing(&mutex->lock_);
    return pthread_mutex_unlock(&mutex->mutex);
}

JUDDER_UNUSED_ static inline int judder_cond_woke_(judder_mutex *mutex, int result) {
    if (judder_mutex_is_had_(result) || result == ETIMEDOUT || result == EINVAL)
        judder_lock_acquired(&mutex->lock_);
    return result;
}

// A thread that waits for a condition neither holds the mutex nor counts as waiting for it.
JUDDER_UNUSED_ static inline int judder_cond_wait(pthread_cond_t *condition, judder_mutex *mutex) {
    judder_lock_releasing(&mutex->lock_);
    return judder_cond_woke_(mutex, pthread_cond_wait(condition, &mutex->mutex));
}

// The same, until a deadline.
JUDDER_UNUSED_ static inline int judder_cond_timedwait(pthread_cond_t *condition,
                                                       judder_mutex *mutex,
                                                       const struct timespec *deadline) {
    judder_lock_releasing(&mutex->lock_);
    return judder_cond_woke_(mutex, pthread_cond_timedwait(condition, &mutex->mutex, deadline));
}

#endif
