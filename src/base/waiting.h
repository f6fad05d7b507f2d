// Waiting by the monotonic clock. For the executable only.
#ifndef JUDDER_BASE_WAITING_H
#define JUDDER_BASE_WAITING_H

#include <pthread.h>

#include "base/clock.h"

// A signal may cut it short.
void sleep_for(int64_t ns);

// Makes a condition that wait_until() can wait on.
void init_timed_condition(pthread_cond_t *condition);
// `deadline` is as from jd_monotonic_ns(). Returns false once it has passed.
bool wait_until(pthread_cond_t *condition, pthread_mutex_t *held, int64_t deadline);

#endif
