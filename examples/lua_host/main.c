// Runs a Lua script with sampling on:
//
//     judder record -o script.judder -- lua_host SCRIPT [ARGUMENTS]
//     judder report script.judder --kind script --by tree
//
// All that Judder needs is the one call of judder_lua_open().
#include <judder/judder_lua.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

static int add_traceback(lua_State *L) {
    luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
    return 1;
}

// As the standalone interpreter does, it gives the arguments both in `arg` and as `...`.
static int run_script(lua_State *L, char **words, int count) {
    lua_createtable(L, count, 1);
    for (int i = 0; i < count; i++) {
        lua_pushstring(L, words[i]);
        lua_rawseti(L, -2, i);
    }
    lua_setglobal(L, "arg");

    lua_pushcfunction(L, add_traceback);
    int handler = lua_gettop(L);
    int status = luaL_loadfile(L, strcmp(words[0], "-") == 0 ? NULL : words[0]);
    if (status != LUA_OK) return status;
    luaL_checkstack(L, count, "too many arguments");
    for (int i = 1; i < count; i++) lua_pushstring(L, words[i]);

    JUDDER_ZONE_WITH(zone, "default", "run script", 0);
    judder_zone_text(zone, "script", words[0]);
    return lua_pcall(L, count - 1, 0, handler);
}

int main(int argc, char **argv) {
    if (argc < 2 || strncmp(argv[1], "--", 2) == 0) {
        fputs("usage: lua_host SCRIPT [ARGUMENTS]\n", stderr);
        return 2;
    }
    judder_thread_name("Main", NULL);
    lua_State *L = luaL_newstate();
    if (!L) {
        fputs("lua_host: out of memory\n", stderr);
        return 1;
    }
    luaL_openlibs(L);
    judder_lua_open(L, NULL);

    int status = run_script(L, argv + 1, argc - 1);
    if (status != LUA_OK) fprintf(stderr, "lua_host: %s\n", lua_tostring(L, -1));
    lua_close(L);
    return status == LUA_OK ? 0 : status == LUA_ERRFILE ? 2 : 1;
}
