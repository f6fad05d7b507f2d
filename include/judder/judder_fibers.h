// Fibers and coroutines: work that is suspended, and may go on on another thread.
// <judder/judder.h> includes this. For C++20 there is <judder/judder_coroutine.h>.
//
// With a call at each switch, zones and locks belong to the fiber in which they are, and not to its
// thread.
#ifndef JUDDER_JUDDER_FIBERS_H
#define JUDDER_JUDDER_FIBERS_H

#include <stddef.h>
#include <stdint.h>

#include "judder_base.h"

// A plain value that owns nothing. A zeroed one stands for the calling thread itself.
typedef struct judder_fiber {
    uint64_t id_;
    uint32_t name_;
} judder_fiber;

#define JUDDER_NO_FIBER judder_no_fiber_()

JUDDER_UNUSED_ static inline judder_fiber judder_no_fiber_(void) {
    judder_fiber none = {0, 0};
    return none;
}

#ifdef __cplusplus
extern "C" {
#endif

// The fiber that has this address, such as that of its stack or its job. The address is never read,
// and may serve another fiber once this one has no zone open. Fibers of one name share tracks.
JUDDER_API_ judder_fiber judder_fiber_at(const void *address, const char *name);

// The calling thread is about to run that fiber. Call this just before the switch. Returns the one
// that it has run so far, which is now suspended and free to go on on any thread.
JUDDER_API_ judder_fiber judder_fiber_switch(judder_fiber next);

// A suspended fiber will never go on. Its open zones stay unfinished.
JUDDER_API_ void judder_fiber_abandon(judder_fiber fiber);

#ifdef __cplusplus
}
#endif

#ifdef JUDDER_DISABLE
#define judder_fiber_at(...) (JUDDER_SKIP_(judder_fiber_at(__VA_ARGS__)), judder_no_fiber_())
#define judder_fiber_switch(...)                                                                   \
    (JUDDER_SKIP_(judder_fiber_switch(__VA_ARGS__)), judder_no_fiber_())
#define judder_fiber_abandon(...) JUDDER_SKIP_(judder_fiber_abandon(__VA_ARGS__))
#endif

#endif
