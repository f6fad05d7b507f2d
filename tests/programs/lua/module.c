// A plugin with a Lua state of its own, for plugins/host.c.
#include <judder/judder_lua.h>
#include <lualib.h>

#include "../scenario.h"

__attribute__((visibility("default"))) void plugin_run(void (*callback)(void));

void plugin_run(void (*callback)(void)) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    REQUIRE(judder_lua_open(L, NULL));
    REQUIRE(luaL_dostring(L, "judder.zone('script', function() for i = 1, 1e6 do end end)") == 0);
    lua_close(L);
    callback();
}
