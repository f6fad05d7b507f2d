// Notes that a thread is about to do what may end another's wait.
#ifndef JUDDER_HOOKS_LINUX_WAKES_H
#define JUDDER_HOOKS_LINUX_WAKES_H

#include <stdint.h>

// `second` is the other futex of the operations that have two.
void note_futex_call(uintptr_t futex, int operation, uintptr_t second);

#endif
