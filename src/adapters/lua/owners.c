// Which thread samples which state.
#include <stdlib.h>

#include "os/system.h"
#include "vm.h"

// While nothing records, a tick only looks whether that has changed.
enum { RESTING_PERIOD_NS = 25000000 };

// A state's place in a list that signal handlers walk, so slots are reused and never freed.
typedef struct state_slot {
    _Atomic(vm *) state; // NULL while the slot is free
    _Atomic(ticker *) owner;
    atomic_int visitors; // ticks that may be looking at the state
    struct state_slot *next;
} state_slot;

static _Atomic(state_slot *) slots;

static void tick(ticker *own, int64_t elapsed_ns) {
    bool is_wanted = judder_script_is_recording();
    bool counts = is_wanted && jd_ticker_period(own) != RESTING_PERIOD_NS;
    int64_t now_ns = judder_now_ns(), period_ns = RESTING_PERIOD_NS;
    for (state_slot *at = is_wanted ? slots : NULL; at; at = at->next) {
        if (at->owner != own) continue;
        at->visitors++;
        if (at->owner == own) {
            vm *state = at->state;
            if (state->period_ns < period_ns) period_ns = state->period_ns;
            if (counts) state->on_tick(state, now_ns, elapsed_ns);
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
    for (state_slot *at = slots; at; at = at->next)
        atomic_compare_exchange_strong(&at->owner, &(ticker *){own}, NULL);
}

// The first ones lie in the module, and so go with it when it is unloaded.
static state_slot *make_slot(void) {
    enum { SLOTS_IN_MODULE = 256 };
    static state_slot own[SLOTS_IN_MODULE];
    static atomic_size_t taken;
    size_t place = taken++;
    return place < SLOTS_IN_MODULE ? &own[place] : calloc(1, sizeof(state_slot));
}

static state_slot *find_slot(vm *state) {
    for (state_slot *at = slots; at; at = at->next)
        if (!at->state && atomic_compare_exchange_strong(&at->state, &(vm *){NULL}, state))
            return at;
    state_slot *added = make_slot();
    if (!added) return NULL;
    added->state = state;
    added->next = slots;
    while (!atomic_compare_exchange_weak(&slots, &added->next, added)) continue;
    return added;
}

static void disown(state_slot *place) {
    place->owner = NULL;
    while (place->visitors) jd_lua_yield_processor();
}

bool jd_lua_is_own(const vm *state) {
    return state->state_slot && state->state_slot->owner == jd_ticker_own();
}

bool jd_lua_take_over(vm *state) {
    static const ticker_hooks hooks = {tick, disown_all};
    if (jd_lua_is_own(state)) return true;
    if (!state->state_slot && !(state->state_slot = find_slot(state))) return false;
    disown(state->state_slot);
    state->ticked_ns = 0; // those ticks were another thread's
    if (!jd_ticker_start(&hooks, state->period_ns, state->avoids_perf_events)) return false;
    ticker *own = jd_ticker_own();
    state->state_slot->owner = own;
    if (state->period_ns < jd_ticker_period(own) && judder_script_is_recording())
        jd_ticker_set_period(own, state->period_ns);
    return true;
}

void jd_lua_abandon(vm *state) {
    if (!state->state_slot) return;
    disown(state->state_slot);
    state->state_slot->state = NULL;
    state->state_slot = NULL;
}
