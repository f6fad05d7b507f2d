// A state's opening and closing, and the module that its scripts see.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vm.h"

enum { DEFAULT_HERTZ = 1000, LEAST_HERTZ = 50, MOST_HERTZ = 20000, SECOND_NS = 1000000000 };

// ---- The module

static int mark_frame(lua_State *L) {
    (void)L;
    JUDDER_FRAME();
    return 0;
}

static int log_text(lua_State *L) {
    static const char *const levels[] = {"debug", "info", "warning", "error", NULL};
    judder_log_text((judder_level)luaL_checkoption(L, 2, "info", levels), luaL_checkstring(L, 1));
    return 0;
}

static int add_bookmark(lua_State *L) {
    judder_bookmark(luaL_checkstring(L, 1));
    return 0;
}

static void add_module(lua_State *L, vm *state) {
    static const luaL_Reg functions[] = {
        {"frame", mark_frame}, {"log", log_text}, {"bookmark", add_bookmark}, {0}};
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    luaL_newlib(L, functions);
    jd_lua_push_zone_function(L, state);
    lua_setfield(L, -2, "zone");
    lua_pushvalue(L, -1);
    lua_setglobal(L, "judder");
    lua_setfield(L, -2, "judder");
    lua_pop(L, 1);
}

// ---- The state

// The memory lasts until the last finalizer has run, and those may still resume coroutines.
static int close_vm(lua_State *L) {
    vm *state = lua_touserdata(L, 1);
    jd_lua_abandon(state);
    state->ticked_ns = 0;
    jd_lua_sample_now(state, NULL);
    free(state->sites.slots);
    state->sites = (site_cache){0};
    return 0;
}

static vm *add_vm(lua_State *L) {
    vm *state = lua_newuserdatauv(L, sizeof *state, 0);
    memset(state, 0, sizeof *state);
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    state->main.thread = lua_tothread(L, -1);
    state->running = &state->main;
    lua_pop(L, 1);

    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, close_vm);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    jd_lua_register_vm(L);
    jd_lua_prepare_sampler(L, state);
    jd_lua_follow_coroutines(L, state);
    add_module(L, state);
    return state;
}

int judder_lua_open_(lua_State *L, const judder_lua_options *options, size_t size) {
    judder_lua_options chosen = {0};
    if (options) memcpy(&chosen, options, size < sizeof chosen ? size : sizeof chosen);
    int hertz = chosen.hertz > 0 ? chosen.hertz : DEFAULT_HERTZ;
    hertz = hertz < LEAST_HERTZ ? LEAST_HERTZ : hertz > MOST_HERTZ ? MOST_HERTZ : hertz;

    luaL_checkstack(L, LUA_MINSTACK, NULL);
    vm *state = jd_lua_vm_of(L);
    if (state) jd_lua_abandon(state);
    else state = add_vm(L);
    snprintf(state->track, sizeof state->track, "%s", chosen.name ? chosen.name : "Lua");
    state->period_ns = SECOND_NS / hertz;
    state->avoids_perf_events = chosen.avoids_perf_events;
    return jd_lua_take_over(state);
}

void judder_lua_adopt(lua_State *L) {
    vm *state = jd_lua_vm_of(L);
    if (state && state->state_slot) jd_lua_take_over(state);
}
