// Threads, locks, and waiting by the monotonic clock.
#ifndef JUDDER_OS_THREADS_H
#define JUDDER_OS_THREADS_H

#include <pthread.h>

#include "base/clock.h"

typedef pthread_t os_thread;
typedef pthread_mutex_t os_mutex;
typedef pthread_cond_t os_condition;

#define MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER // of a static one

// Returns 0 or an errno. The thread takes no signals. It has to be joined or detached.
int thread_start(os_thread *started, void *(*run)(void *context), void *context);
void thread_join(os_thread started);
void thread_detach(os_thread started);
// For a library that starts threads of its own: those that it starts in `run` take no signals.
void run_without_signals(void (*run)(void *context), void *context);
size_t processor_count(void);
// A signal may cut it short.
void sleep_for(int64_t ns);
// For how long the calling thread has run.
int64_t thread_cpu_ns(void);

// A mutex is not recursive.
void mutex_init(os_mutex *lock);
void mutex_lock(os_mutex *lock);
void mutex_unlock(os_mutex *lock);
void mutex_destroy(os_mutex *lock);

// A wait may end for no reason.
void condition_init(os_condition *condition);
void condition_wait(os_condition *condition, os_mutex *held);
// `deadline` is as from jd_monotonic_ns(). Returns false once it has passed.
bool condition_wait_until(os_condition *condition, os_mutex *held, int64_t deadline);
void condition_wake_one(os_condition *condition);
void condition_wake_all(os_condition *condition);
void condition_destroy(os_condition *condition);

#endif
