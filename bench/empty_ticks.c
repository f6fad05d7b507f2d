// Linked into a program, this interrupts it as the Lua adapter would, and does nothing more.
#include <stdlib.h>

#include "adapters/lua/ticker.h"

static void tick(ticker *own, int64_t elapsed_ns) { (void)own, (void)elapsed_ns; }
static void thread_exit(ticker *own) { (void)own; }

__attribute__((constructor)) static void start_ticking(void) {
    enum { PERIOD_NS = 1000000 };
    static const ticker_hooks hooks = {tick, thread_exit};
    if (!jd_ticker_start(&hooks, PERIOD_NS, false)) abort();
}
