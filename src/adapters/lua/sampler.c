// From a tick to a sample: borrowing a thread's hook, and reading the stack.
#include <string.h>

#include "vm.h"

// Finding a frame takes Lua as many steps as the frame is deep, so a whole stack takes the square.
enum { FRAME_LIMIT = 128 };

static void on_hook(lua_State *L, lua_Debug *event);

// ---- The host's count
//
// lua_sethook() starts the count of a count hook afresh, so a watchdog that fires less often than
// the ticker would never fire. The API has no way to keep the count. But it lies in the lua_State,
// right behind the count to start from, and setting a known one shows where.

static _Atomic size_t countdown_offset; // 0 if it was not found

static void find_countdown(lua_State *L) {
    enum { MARK = 0x4a756464, STATE_BYTES = 256 };
    if (countdown_offset) return;
    lua_State *probe = lua_newthread(L);
    lua_sethook(probe, on_hook, LUA_MASKCOUNT, MARK);
    for (size_t at = 0; at < STATE_BYTES && !countdown_offset; at += sizeof(int))
        if (memcmp((char *)probe + at, (int[]){MARK, MARK}, 2 * sizeof(int)) == 0)
            countdown_offset = at + sizeof(int);
    lua_pop(L, 1);
}

static void set_hook(lua_State *thread, hook_setting hook, bool keeps_count) {
    int countdown = 0;
    char *place = (char *)thread + countdown_offset;
    if (keeps_count) memcpy(&countdown, place, sizeof countdown);
    lua_sethook(thread, hook.function, hook.mask, hook.count);
    if (keeps_count) memcpy(place, &countdown, sizeof countdown);
}

// ---- Borrowing the hook

static hook_setting hook_of(lua_State *thread) {
    return (hook_setting){lua_gethook(thread), lua_gethookmask(thread), lua_gethookcount(thread)};
}

static bool counts(hook_setting hook) { return hook.mask & LUA_MASKCOUNT; }

// The hook fires at the next instruction or, if the host has the count, at the next line. A C
// function is caught as it returns or calls.
static void arm(vm *state, lua_State *thread) {
    hook_setting found = hook_of(thread);
    hook_setting host = found.function == on_hook ? state->host : found;
    if (counts(host) && !countdown_offset) return;
    int trigger = counts(host) ? LUA_MASKLINE : LUA_MASKCOUNT;
    state->host = host;
    state->own = (hook_setting){on_hook, host.mask | LUA_MASKCALL | LUA_MASKRET | trigger,
                                counts(host) ? host.count : 1};
    set_hook(thread, state->own, counts(host));
    state->armed = thread;
}

// A tick can come in the middle of the host's own lua_sethook(), which then stores the rest of its
// setting over the sampler's.
static void catch_up_with_host(vm *state, hook_setting found) {
    if (found.mask != state->own.mask) state->host.mask = state->own.mask = found.mask;
    if (found.count != state->own.count) state->host.count = state->own.count = found.count;
}

static void disarm(vm *state) {
    lua_State *thread = state->armed;
    state->armed = NULL;
    if (!thread || lua_gethook(thread) != on_hook) return;
    catch_up_with_host(state, hook_of(thread));
    set_hook(thread, state->host, counts(state->host) && countdown_offset);
}

// lua_sethook() visits every frame. In a runaway recursion that takes longer than a period, so the
// thread would never get out of the signal handler. Deep stacks are thus sampled more rarely.
enum { DEEP_STACK = 1000, SPARED_PER_SPENT = 20 };

static void on_tick(vm *state, int64_t now_ns, int64_t elapsed_ns) {
    if (state->is_sampling) return;
    const activation *top = state->running;
    lua_Debug frame;
    bool is_deep = lua_getstack(top->thread, DEEP_STACK, &frame);
    state->spared_ns = (is_deep ? state->spared_ns : 0) + elapsed_ns;
    if (is_deep && now_ns < state->spared_until) return;
    elapsed_ns = state->spared_ns;
    state->spared_ns = 0;

    if (!top->resumer && !lua_getstack(top->thread, 0, &frame)) return; // the state is idle
    disarm(state);
    arm(state, top->thread);
    state->ticked_ns = state->armed ? state->ticked_ns + elapsed_ns : 0;
    state->ticked_at = now_ns;
    if (is_deep) state->spared_until = now_ns + SPARED_PER_SPENT * (judder_now_ns() - now_ns);
}

void jd_lua_prepare_sampler(lua_State *L, vm *state) {
    find_countdown(L);
    state->on_tick = on_tick;
}

void jd_lua_mend_inherited_hook(vm *state, lua_State *thread) {
    if (lua_gethook(thread) != on_hook) return;
    state->is_sampling = true;
    set_hook(thread, state->host, false);
    state->is_sampling = false;
}

// ---- Sampling

// A stack with no script on it is the host's: some keep their main loop in a protected C function.
static void submit(vm *state, const activation *top, int first_level) {
    judder_script_site stack[FRAME_LIMIT + 1];
    uint32_t depth = 0;
    bool has_script = false;
    lua_Debug frame;
    for (int level = first_level; top && depth <= FRAME_LIMIT;) {
        if (!lua_getstack(top->thread, level++, &frame)) {
            top = top->resumer;
            level = 0;
        } else if (depth == FRAME_LIMIT) {
            stack[depth++] = judder_script_site_create("(outer frames)", NULL, 0);
        } else {
            stack[depth++] = jd_lua_site_of(state, top->thread, &frame, &has_script);
        }
    }
    if (has_script)
        judder_script_sample(state->track, stack, depth, state->ticked_at, state->ticked_ns);
}

static void sample(vm *state, const activation *top, int first_level) {
    disarm(state);
    if (state->ticked_ns) submit(state, top, first_level);
    state->ticked_ns = 0;
}

void jd_lua_sample_now(vm *state, const activation *top) {
    state->is_sampling = true;
    sample(state, top, 0);
    state->is_sampling = false;
}

static int mask_of(int event) { return event == LUA_HOOKTAILCALL ? LUA_MASKCALL : 1 << event; }

static void on_hook(lua_State *L, lua_Debug *event) {
    vm *state = jd_lua_vm_of(L);
    if (!state) return;
    // The host has moved the state without saying so.
    if (state->state_slot) jd_lua_take_over(state);
    state->is_sampling = true;
    bool is_armed = state->armed == L;
    if (is_armed && lua_gethook(L) == on_hook) catch_up_with_host(state, hook_of(L));
    hook_setting host = state->host;
    if (!is_armed) {
        // A thread that was made while its maker was armed.
        if (lua_gethook(L) == on_hook) set_hook(L, host, false);
    } else if (event->event != LUA_HOOKCOUNT || !counts(host)) {
        // Not on the host's count: Lua has already decided on the line event that follows, and
        // would give it to the host. And a function that is only being called has had none of the
        // time.
        sample(state, state->running, event->event == LUA_HOOKCALL);
    }
    state->is_sampling = false;
    if (host.function && (host.mask & mask_of(event->event))) host.function(L, event);
}
