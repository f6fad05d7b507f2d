// Links every adapter, and opens a zone from Lua. It is C and C++.
#define CL_TARGET_OPENCL_VERSION 120
#include <judder/judder_lua.h>
#include <judder/judder_opencl.h>
#include <judder/judder_opengl.h>
#include <judder/judder_vulkan.h>

int main(void) {
    judder_vk_destroy(NULL);
    judder_gl_destroy(NULL);
    judder_gl_abandon(NULL);
    judder_cl_destroy(NULL);

    lua_State *L = luaL_newstate();
    judder_lua_open(L, NULL);
    int has_failed = luaL_dostring(L, "judder.zone('from Lua', function() end)");
    lua_close(L);
    return has_failed;
}
