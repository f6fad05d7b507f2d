// Shows script sampling, which takes one call. village.lua has the script.
#include "village.h"

#include <judder/judder_lua.h>
#include <lualib.h>

#include "common.h"

static const unsigned char script[] = {
#include "village.lua.inc"
};

struct village {
    lua_State *lua;
    const terrain *land;
};

static int height_at(lua_State *lua) {
    const village *people = lua_touserdata(lua, lua_upvalueindex(1));
    unsigned x = (unsigned)luaL_checknumber(lua, 1), y = (unsigned)luaL_checknumber(lua, 2);
    lua_pushnumber(lua, people->land->height[y % TERRAIN_SIDE * TERRAIN_SIDE + x % TERRAIN_SIDE]);
    return 1;
}

static void check(lua_State *lua, int status) {
    if (lua && status == LUA_OK) return;
    fprintf(stderr, "game: %s\n", lua ? lua_tostring(lua, -1) : "out of memory");
    abort();
}

village *village_create(void) {
    village *people = allocate(1, sizeof *people);
    lua_State *lua = people->lua = luaL_newstate();
    check(lua, LUA_OK);
    luaL_openlibs(lua);
    judder_lua_open(lua, NULL);

    lua_pushlightuserdata(lua, people);
    lua_pushcclosure(lua, height_at, 1);
    lua_setglobal(lua, "height_at");
    check(lua,
          luaL_loadbuffer(lua, (const char *)script, sizeof script, "@examples/game/village.lua"));
    check(lua, lua_pcall(lua, 0, 0, 0));
    return people;
}

void village_destroy(village *people) {
    lua_close(people->lua);
    free(people);
}

void village_update(village *people, const terrain *land, long frame) {
    JUDDER_ZONE_IN("village", "village");
    people->land = land;
    lua_getglobal(people->lua, "update_village");
    lua_pushinteger(people->lua, frame);
    check(people->lua, lua_pcall(people->lua, 1, 0, 0));
}
