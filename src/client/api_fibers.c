// The public functions for fibers.
#include "client/api.h"

judder_fiber judder_fiber_at(const void *address, const char *name) {
    const runtime *host = address ? started() : NULL;
    return host ? (judder_fiber){(uintptr_t)address, host->name(name)} : JUDDER_NO_FIBER;
}

judder_fiber judder_fiber_switch(judder_fiber next) {
    return jd_host()->switch_fiber(next, recording(NULL) != NULL);
}

void judder_fiber_abandon(judder_fiber fiber) {
    const runtime *host = fiber.id_ ? recording(NULL) : NULL;
    if (!host) return;
    judder_fiber own = host->switch_fiber(fiber, true);
    WRITE_RECORD(host, RECORD_NAMED, NULL, host->string(FIBER_ABANDONED_RECORD), 0, 0, 0, 0);
    host->switch_fiber(own, true);
}
