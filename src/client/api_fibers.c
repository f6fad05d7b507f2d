// The public functions for fibers.
#include "client/api.h"

judder_fiber judder_fiber_at(const void *address, const char *name) {
    const runtime *host = address ? started() : NULL;
    return host ? (judder_fiber){(uintptr_t)address, host->name(name)} : JUDDER_NO_FIBER;
}

judder_fiber judder_fiber_switch(judder_fiber next) { return next; }
