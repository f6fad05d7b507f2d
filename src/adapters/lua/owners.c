// Which thread samples which state.
#include <sched.h>
#include <stdlib.h>

#include "vm.h"

// While nothing records, a tick only looks whether that has changed.
enum { RESTING_PERIOD_NS = 25000000 };

// A state's place in a list that signal handlers walk, so berths are reused and never freed.
typedef struct berth {
    _Atomic(vm *) state; // NULL while the berth is free
    _Atomic(ticker *) owner;
    atomic_int visitors; // ticks that may be looking at the state
    struct berth *next;
} berth;

static _Atomic(berth *) berths;

static void tick(ticker *own, int64_t elapsed_ns) {
    bool is_wanted = judder_script_is_recording();
    bool counts = is_wanted && jd_ticker_period(own) != RESTING_PERIOD_NS;
    int64_t now_ns = judder_now_ns(), period_ns = RESTING_PERIOD_NS;
    for (berth *at = is_wanted ? berths : NULL; at; at = at->next) {
        if (at->owner != own) continue;
        at->visitors++;
        if (at->owner == own) {
            vm *state = at->state;
            if (state->period_ns < period_ns) period_ns = state->period_ns;
            if (counts) jd_lua_tick(state, now_ns, elapsed_ns);
        }
        at->visitors--;
    }
    // Setting the period starts it afresh, so a thread that takes states over for short jobs would
    // never be sampled if it rested between them.
    static _Thread_local unsigned ticks_without_state;
    ticks_without_state = period_ns == RESTING_PERIOD_NS ? ticks_without_state + 1 : 0;
    if (!is_wanted || !ticks_without_state || ticks_without_state > 100)
        jd_ticker_set_period(own, period_ns);
}

static void disown_all(ticker *own) {
    for (berth *at = berths; at; at = at->next)
        atomic_compare_exchange_strong(&at->owner, &(ticker *){own}, NULL);
}

static berth *find_berth(vm *state) {
    for (berth *at = berths; at; at = at->next)
        if (!at->state && atomic_compare_exchange_strong(&at->state, &(vm *){NULL}, state))
            return at;
    berth *added = calloc(1, sizeof *added);
    if (!added) return NULL;
    added->state = state;
    added->next = berths;
    while (!atomic_compare_exchange_weak(&berths, &added->next, added)) continue;
    return added;
}

static void disown(berth *place) {
    place->owner = NULL;
    while (place->visitors) sched_yield();
}

bool jd_lua_is_own(const vm *state) {
    return state->berth && state->berth->owner == jd_ticker_own();
}

bool jd_lua_take_over(vm *state) {
    static const ticker_hooks hooks = {tick, disown_all};
    if (jd_lua_is_own(state)) return true;
    if (!state->berth && !(state->berth = find_berth(state))) return false;
    disown(state->berth);
    state->ticked_ns = 0; // those ticks were another thread's
    if (!jd_ticker_start(&hooks, state->period_ns, state->avoids_perf_events)) return false;
    ticker *own = jd_ticker_own();
    state->berth->owner = own;
    if (state->period_ns < jd_ticker_period(own) && judder_script_is_recording())
        jd_ticker_set_period(own, state->period_ns);
    return true;
}

void jd_lua_abandon(vm *state) {
    if (!state->berth) return;
    disown(state->berth);
    state->berth->state = NULL;
    state->berth = NULL;
}
