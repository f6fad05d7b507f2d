// Samples Lua 5.4 scripts, and lets them open zones. Compile judder_lua.c with your program,
// against your own Lua, or link judder::lua in CMake.
//
//     lua_State *L = luaL_newstate();
//     luaL_openlibs(L);
//     judder_lua_open(L, NULL);
//
// Under JUDDER_DISABLE nothing is sampled, and scripts get a `judder` table that records nothing.
#ifndef JUDDER_JUDDER_LUA_H
#define JUDDER_JUDDER_LUA_H

#include "judder.h"

#ifdef __cplusplus
extern "C" {
#endif

#include <lauxlib.h>
#include <lua.h>

#if LUA_VERSION_NUM != 504 && !defined(JUDDER_DISABLE)
#error "The adapter is for Lua 5.4, and the include path leads to the lua.h of another version."
#endif

// Zero means the default. Later versions may add fields at the end.
typedef struct judder_lua_options {
    const char *name; // of the flame chart's track: "Lua"
    int hertz;        // samples for each second on the processor: 1,000, or from 50 to 20,000
    // Nonzero keeps it from calling perf_event_open, as for a sandbox that would end the process.
    // Samples then come no faster than the kernel's tick.
    int avoids_perf_events;
} judder_lua_options;

#ifndef JUDDER_DISABLE

JUDDER_API_ int judder_lua_open_(lua_State *L, const judder_lua_options *options, size_t size);

// Samples the state on the calling thread until lua_close(), and gives it the module `judder`. Call
// it once the coroutine library is open, and before any script has run. `options` may be NULL.
// Returns 1, or 0 if the system has no timer to give, in which case scripts can still open zones.
// Like most of Lua's API, it raises an error if memory runs out.
JUDDER_WRAPPER_ int judder_lua_open(lua_State *L, const judder_lua_options *options) {
    return judder_lua_open_(L, options, sizeof *options);
}

// Call this on a thread that takes a state over from another, before it runs the state.
JUDDER_API_ void judder_lua_adopt(lua_State *L);

// Use this in place of lua_resume(), so that samples and zones follow into the coroutine.
JUDDER_API_ int judder_lua_resume(lua_State *coroutine, lua_State *from, int arguments,
                                  int *results);

#else

JUDDER_UNUSED_ static inline int judder_lua_open(lua_State *L, const judder_lua_options *options) {
    (void)options;
    if (luaL_loadstring(L, "local function nothing() end "
                           "judder = {frame = nothing, log = nothing, bookmark = nothing} "
                           "function judder.zone(_, f, ...) if f then return f(...) end end "
                           "if package then package.loaded.judder = judder end") != LUA_OK)
        return lua_error(L);
    lua_call(L, 0, 0);
    return 0;
}

#define judder_lua_adopt(L) JUDDER_SKIP_(L)
#define judder_lua_resume lua_resume

#endif

#ifdef __cplusplus
}
#endif

#endif
