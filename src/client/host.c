#include "client/host.h"

#include "client/os.h"
#include "client/os/constructor.h"

const runtime *jd_host(void) {
    static _Atomic(const runtime *) chosen;
    const runtime *found = atomic_load_explicit(&chosen, memory_order_acquire);
    if (found) return found;
    const runtime *resident = jd_os_resident_runtime();
    atomic_compare_exchange_strong(&chosen, &found, resident ? resident : &jd_own_runtime);
    return chosen;
}

// Any call starts the runtime. Doing it here as well keeps that work out of the program's first
// zone, which might be in a signal handler or behind a sandbox.
RUN_AT_LOAD(start_at_load);
static void start_at_load(void) { jd_host()->start(); }
