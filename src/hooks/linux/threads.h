// Gives each thread its timer, and a stack for our signal handler: the thread's own may have
// overflowed, or be a fiber's. The program sees only an alternate stack that it has set itself.
#ifndef JUDDER_HOOKS_LINUX_THREADS_H
#define JUDDER_HOOKS_LINUX_THREADS_H

#include <stdint.h>

// At one time. Further threads get neither, so that the program's own mappings do not run out.
enum { THREAD_LIMIT = 4096 };

// `top` lies above the first frame of the calling thread.
void threads_start(uintptr_t top);
void threads_follow_fork(void);

#endif
