// Keeps track of which coroutine is running. Lua does not say, and each has a hook of its own.
//
// The replacements do what the functions of Lua's library do, down to the wording of their errors.
// They cannot call those, since an error would jump past the end of the bookkeeping.
#include "vm.h"

// Every replacement has the vm as its first upvalue.
static vm *own_vm(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

// A hook that has not fired yet would wait for its thread to run again.
static inline void switch_to(vm *state, const activation *from, const activation *to) {
    atomic_store_explicit(&state->running, to, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&state->armed, memory_order_relaxed)) jd_lua_sample_now(state, from);
}

static inline int resume(vm *state, lua_State *coroutine, lua_State *from, int arguments,
                         int *results) {
    const activation *resumer = atomic_load_explicit(&state->running, memory_order_relaxed);
    activation resumed = {coroutine, resumer};
    bool is_suspended = state->has_zones && lua_status(coroutine) == LUA_YIELD;
    lua_Debug frame;
    // One that is running already is refused, and its zones have to stay as they are.
    bool will_run = !state->has_zones || is_suspended || !lua_getstack(coroutine, 0, &frame);
    if (is_suspended) jd_lua_resume_zones(coroutine);
    switch_to(state, resumer, &resumed);
    int status = lua_resume(coroutine, from, arguments, results);
    switch_to(state, &resumed, resumer);
    if (state->has_zones && will_run) jd_lua_suspend_zones(coroutine);
    return status;
}

int judder_lua_resume(lua_State *coroutine, lua_State *from, int arguments, int *results) {
    vm *state = jd_lua_vm_of(coroutine);
    return state ? resume(state, coroutine, from, arguments, results)
                 : lua_resume(coroutine, from, arguments, results);
}

// Resumes with the top `arguments` of the stack, and leaves what comes back in their place, with
// room for one more. Every C function starts with room for LUA_MINSTACK. Returns how many values
// that is, or -1 for an error object.
static inline int pass_control(lua_State *L, lua_State *coroutine, int arguments) {
    if (arguments && !lua_checkstack(coroutine, arguments)) {
        lua_pop(L, arguments);
        lua_pushliteral(L, "too many arguments to resume");
        return -1;
    }
    if (arguments) lua_xmove(L, coroutine, arguments);
    int results = 0, status = resume(own_vm(L), coroutine, L, arguments, &results);
    bool has_failed = status != LUA_OK && status != LUA_YIELD;
    if (!has_failed && results >= LUA_MINSTACK && !lua_checkstack(L, results + 1)) {
        lua_pop(coroutine, results);
        lua_pushliteral(L, "too many results to resume");
        return -1;
    }
    lua_xmove(coroutine, L, has_failed ? 1 : results);
    return has_failed ? -1 : results;
}

static int coroutine_resume(lua_State *L) {
    lua_State *coroutine = lua_tothread(L, 1);
    luaL_argexpected(L, coroutine, 1, "thread");
    int results = pass_control(L, coroutine, lua_gettop(L) - 1);
    lua_pushboolean(L, results >= 0);
    lua_replace(L, 1);
    return results >= 0 ? 1 + results : 2;
}

static int close_thread(lua_State *coroutine, lua_State *from) {
#if LUA_VERSION_RELEASE_NUM >= 50406
    return lua_closethread(coroutine, from);
#elif LUA_VERSION_RELEASE_NUM == 50405
    return lua_resetthread(coroutine, from);
#else
    (void)from;
    return lua_resetthread(coroutine);
#endif
}

static int call_wrapped(lua_State *L) {
    lua_State *coroutine = lua_tothread(L, lua_upvalueindex(2));
    int results = pass_control(L, coroutine, lua_gettop(L));
    if (results >= 0) return results;

    // An error inside closes the coroutine's variables, which may replace the error.
    int status = lua_status(coroutine);
    if (status != LUA_OK && status != LUA_YIELD) {
        status = close_thread(coroutine, L);
        lua_xmove(coroutine, L, 1);
    }
    if (status == LUA_ERRMEM || lua_type(L, -1) != LUA_TSTRING) return lua_error(L);
    luaL_where(L, 1);
    lua_rotate(L, -2, 1);
    lua_concat(L, 2);
    return lua_error(L);
}

static int coroutine_create(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_State *coroutine = lua_newthread(L);
    jd_lua_mend_inherited_hook(own_vm(L), coroutine);
    lua_pushvalue(L, 1);
    lua_xmove(L, coroutine, 1);
    return 1;
}

static int coroutine_wrap(lua_State *L) {
    coroutine_create(L);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_rotate(L, -2, 1);
    lua_pushcclosure(L, call_wrapped, 2);
    return 1;
}

void jd_lua_follow_coroutines(lua_State *L, vm *state) {
    static const luaL_Reg replacements[] = {
        {"create", coroutine_create}, {"resume", coroutine_resume}, {"wrap", coroutine_wrap}, {0}};
    state->wrapped_coroutine = call_wrapped;
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(L, -1, "coroutine") == LUA_TTABLE) {
        lua_pushlightuserdata(L, state);
        luaL_setfuncs(L, replacements, 1);
    }
    lua_pop(L, 2);
}
