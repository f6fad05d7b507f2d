// What posix.c asks of each system, to tell whether a signal handler is running.
#ifndef JUDDER_CLIENT_OS_SIGNAL_FRAMES_H
#define JUDDER_CLIENT_OS_SIGNAL_FRAMES_H

#include <stdbool.h>
#include <stdint.h>

// Whether the caller's stack may hold the frame of a signal that came while one of `signals` was
// not blocked. Bit 0 is signal 1.
bool jd_os_may_have_signal_frame(uint64_t signals);

#endif
