// Finds the vm of a Lua state, from any of its threads.
#include "vm.h"

static const char vm_key; // of the registry

void jd_lua_register_vm(lua_State *L) { lua_rawsetp(L, LUA_REGISTRYINDEX, &vm_key); }

vm *jd_lua_vm_of(lua_State *L) {
    if (!lua_checkstack(L, 1)) return NULL;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &vm_key);
    vm *state = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return state;
}
