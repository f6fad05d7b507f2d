// Sleeping on a word that several processes share.
#ifndef JUDDER_BASE_FUTEX_H
#define JUDDER_BASE_FUTEX_H

#include <stdint.h>

// Sleeps while `*word` is `seen`, for less than a second. It may return early.
void jd_futex_wait(_Atomic uint32_t *word, uint32_t seen, long timeout_ns);
void jd_futex_wake(_Atomic uint32_t *word, int sleepers);

#endif
