// Runs a script that calls `tracy`, and then one under Tracy's hook. It prints what LuaRemove
// leaves.
#include <stdio.h>

#include <lua.hpp>

#include <tracy/TracyLua.hpp>

static const char marked[] = R"(
local function work()
    tracy.ZoneBegin()
    tracy.ZoneBeginN("named")
    tracy.ZoneText("text")
    tracy.ZoneEnd()
    tracy.ZoneBeginS(5)
    tracy.ZoneName("renamed")
    tracy.ZoneBeginNS("stacked", 5)
    tracy.ZoneEnd() tracy.ZoneEnd() tracy.ZoneEnd()
end
local section = tracy.SectionEnter("level")
work()
tracy.Message("done")
tracy.SectionLeave(section)
)";

static const char hooked[] = R"(
local function fails() error("no") end
local function last() tracy.ZoneBeginN("own") tracy.ZoneEnd() end
local function after() end
pcall(function() fails() end)
last()
after()
)";

int main() {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    tracy::LuaRegister(L);
    bool has_failed =
        luaL_loadbuffer(L, marked, sizeof marked - 1, "@marked.lua") || lua_pcall(L, 0, 0, 0);
    lua_sethook(L, tracy::LuaHook, LUA_MASKCALL | LUA_MASKRET, 0);
    has_failed |=
        luaL_loadbuffer(L, hooked, sizeof hooked - 1, "@hooked.lua") || lua_pcall(L, 0, 0, 0);
    lua_close(L);

    char script[] = "a() tracy.ZoneText(f(\")\")) id = tracy.SectionEnter('x')";
    tracy::LuaRemove(script);
    puts(script);
    return has_failed;
}
