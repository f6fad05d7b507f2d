// What the files of the Lua adapter share.
//
// Lua's own hooks slow a script down by half or more for as long as they are set. So a ticker
// interrupts the thread, and sets a hook on the coroutine that is running. That fires at once,
// reads the stack, and puts back whatever hook the host had. Lua allows lua_sethook() in a signal
// handler, but not from another thread, which is why a state belongs to one thread at a time.
#ifndef JUDDER_ADAPTERS_LUA_VM_H
#define JUDDER_ADAPTERS_LUA_VM_H

#include <stdatomic.h>

#include <judder/judder_lua.h>

#include "os/ticker.h"

// A coroutine that has been resumed and has not come back, or the main thread below them all.
typedef struct activation {
    lua_State *thread;
    const struct activation *resumer;
} activation;

typedef struct {
    lua_Hook function;
    int mask, count;
} hook_setting;

// From a hash of what tells a function from others to its site. A zeroed cache is empty.
typedef struct {
    struct known_site {
        uint64_t key;
        judder_script_site site;
    } * slots;
    size_t count, capacity;
} site_cache;

// One Lua state. It lies in a userdata of that state.
typedef struct vm {
    char track[64];
    int64_t period_ns;
    bool avoids_perf_events;
    struct state_slot *state_slot; // how tickers find it; NULL once the state is closing
    // What its ticker calls, in a signal handler.
    void (*on_tick)(struct vm *state, int64_t now_ns, int64_t elapsed_ns);
    lua_CFunction wrapped_coroutine; // what coroutine.wrap() makes closures of
    site_cache sites;
    bool has_zones; // some script has opened one

    activation main;
    _Atomic(const activation *) running;

    // A tick changes the rest, unless `is_sampling` is set.
    atomic_bool is_sampling;
    _Atomic(lua_State *) armed;      // the thread that has the sampler's hook
    hook_setting host, own;          // what that thread had, and what it was given
    int64_t ticked_at, ticked_ns;    // the last tick since then, and what they all stand for
    int64_t spared_until, spared_ns; // ticks are passed over on a very deep stack, and summed
} vm;

// ---- owners.c

// Makes the calling thread's ticker the one that samples it. Returns false if that cannot be done.
bool jd_lua_take_over(vm *state);
bool jd_lua_is_own(const vm *state);
// No tick touches it afterwards.
void jd_lua_abandon(vm *state);

// ---- sampler.c

void jd_lua_prepare_sampler(lua_State *L, vm *state);
// Submits the sample that is due, with the stack of `top`.
void jd_lua_sample_now(vm *state, const activation *top);
// A new thread has its maker's hook, which must be the host's and not the sampler's.
void jd_lua_mend_inherited_hook(vm *state, lua_State *thread);

// ---- names.c

// For a record that lua_getstack() filled. `is_script` is set if it is no C function.
judder_script_site jd_lua_site_of(vm *state, lua_State *L, lua_Debug *frame, bool *is_script);
// For a record that has been given "S".
const char *jd_lua_file_of(const lua_Debug *frame);

// ---- coroutines.c

// Replaces the functions of the coroutine library that make and resume threads.
void jd_lua_follow_coroutines(lua_State *L, vm *state);

// ---- zones.c

// Pushes `judder.zone`.
void jd_lua_push_zone_function(lua_State *L, vm *state);
// A coroutine's zones are open only while it runs.
void jd_lua_resume_zones(lua_State *coroutine);
void jd_lua_suspend_zones(lua_State *coroutine);

// ---- registry.c

// Pops the vm's userdata.
void jd_lua_register_vm(lua_State *L);
// NULL if the state was never opened.
vm *jd_lua_vm_of(lua_State *L);

#endif
