// Frames at the calls of a function. Each thread that calls it has a set, and the first has
// "default". A new thread goes on with the set of one that has ended.
#ifndef JUDDER_HOOKS_MARKS_LINUX_THREAD_FRAMES_H
#define JUDDER_HOOKS_MARKS_LINUX_THREAD_FRAMES_H

#include "event/word.h"

// Once the client has started.
void thread_frames_start(void);
// It takes no lock, so a signal handler may call it.
void mark_thread_frame(const char *function, frame_mark kind);

#endif
