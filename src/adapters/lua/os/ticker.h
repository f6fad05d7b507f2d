// A ticker interrupts one thread, each time it has spent a period on a processor.
//
// A timer on the wall clock would also interrupt its sleeps, and cut them short.
#ifndef JUDDER_ADAPTERS_LUA_OS_TICKER_H
#define JUDDER_ADAPTERS_LUA_OS_TICKER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ticker ticker;

// The same for all threads.
typedef struct {
    // Runs in a signal handler. `elapsed_ns` is the time on a processor that the tick stands for.
    void (*tick)(ticker *own, int64_t elapsed_ns);
    void (*thread_exit)(ticker *own);
} ticker_hooks;

// The calling thread's, whether it has been started or not.
ticker *jd_ticker_own(void);
// Starts the calling thread's, unless it is running. It runs until the thread exits.
// Returns false if there is no timer to be had.
bool jd_ticker_start(const ticker_hooks *hooks, int64_t period_ns, bool avoids_perf_events);
// These are for the ticker's own thread, also in a tick.
int64_t jd_ticker_period(const ticker *own);
void jd_ticker_set_period(ticker *own, int64_t period_ns);

#endif
