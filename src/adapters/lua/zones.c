// Zones that scripts open.
//
// Each is ended by a to-be-closed value, so Lua sees to it on every way out, errors included. That
// leaves coroutines, which yield or die with such values still open. Their zones are ended when
// they come back to their resumer, and begun again when they are resumed.
#include <string.h>

#include "vm.h"

typedef struct {
    judder_script_site site;
    judder_zone zone; // zeroed while the coroutine is not running
} script_zone;

// One thread's open zones, outermost first: a userdata, in a table that is weak in the thread.
typedef struct {
    size_t count, capacity;
    script_zone zones[];
} zone_stack;

// Zones past it are only counted. A script that forgets <close> must not use up the memory.
enum { DEPTH_LIMIT = 4096 };

static const char stacks_key; // of the registry

// NULL if the thread has none. This allocates nothing.
static zone_stack *stack_of(lua_State *L) {
    if (!lua_checkstack(L, 2)) return NULL;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &stacks_key);
    lua_pushthread(L);
    lua_rawget(L, -2);
    zone_stack *stack = lua_touserdata(L, -1);
    lua_pop(L, 2);
    return stack;
}

static size_t count_kept(const zone_stack *stack) {
    return !stack ? 0 : stack->count < stack->capacity ? stack->count : stack->capacity;
}

static zone_stack *stack_with_room(lua_State *L) {
    zone_stack *stack = stack_of(L);
    if (stack && (stack->count < stack->capacity || stack->capacity == DEPTH_LIMIT)) return stack;
    size_t capacity = stack ? 2 * stack->capacity : 4;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &stacks_key);
    lua_pushthread(L);
    zone_stack *larger = lua_newuserdatauv(L, sizeof *larger + capacity * sizeof(script_zone), 0);
    // That may have run finalizers, with zones of their own.
    stack = stack_of(L);
    if (stack && stack->capacity >= capacity) {
        lua_pop(L, 3);
        return stack;
    }
    *larger = (zone_stack){count_kept(stack), capacity};
    if (stack) memcpy(larger->zones, stack->zones, larger->count * sizeof(script_zone));
    lua_rawset(L, -3);
    lua_pop(L, 1);
    return larger;
}

static void end_zone(script_zone *open) {
    JUDDER_END(open->zone);
    open->zone = (judder_zone){0};
}

void jd_lua_resume_zones(lua_State *coroutine) {
    zone_stack *stack = stack_of(coroutine);
    for (size_t i = 0; i < count_kept(stack); i++)
        stack->zones[i].zone = judder_script_begin(stack->zones[i].site);
}

void jd_lua_suspend_zones(lua_State *coroutine) {
    zone_stack *stack = stack_of(coroutine);
    for (size_t i = count_kept(stack); i-- > 0;) end_zone(&stack->zones[i]);
}

// ---- judder.zone

// Lua closes values in the reverse of their order, so one value serves for all zones.
static int close_zone(lua_State *L) {
    zone_stack *stack = stack_of(L);
    if (stack && stack->count && --stack->count < stack->capacity)
        end_zone(&stack->zones[stack->count]);
    return 0;
}

// It is named after the nearest line of a script, since pcall or a coroutine may be the caller.
static judder_script_site site_here(lua_State *L, const char *name) {
    lua_Debug frame;
    for (int level = 1; level <= 3 && lua_getstack(L, level, &frame); level++)
        if (lua_getinfo(L, "Sl", &frame) && frame.currentline > 0)
            return judder_script_site_create(name, jd_lua_file_of(&frame),
                                             (uint32_t)frame.currentline);
    return judder_script_site_create(name, NULL, 0);
}

// Pushes the value that ends the zone: nil, which Lua passes over, while nothing records.
static void open_zone(lua_State *L, const char *name) {
    if (!judder_script_is_recording()) {
        lua_pushnil(L);
        return;
    }
    ((vm *)lua_touserdata(L, lua_upvalueindex(1)))->has_zones = true;
    zone_stack *stack = stack_with_room(L);
    if (stack->count < stack->capacity) {
        judder_script_site site = site_here(L, name);
        stack->zones[stack->count] = (script_zone){site, judder_script_begin(site)};
    }
    stack->count++;
    lua_pushvalue(L, lua_upvalueindex(2));
}

static int return_results(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    return lua_gettop(L) - 1;
}

static int zone(lua_State *L) {
    bool has_body = lua_gettop(L) > 1;
    open_zone(L, luaL_checkstring(L, 1));
    if (!has_body) return 1;
    lua_replace(L, 1);
    lua_toclose(L, 1);
    lua_callk(L, lua_gettop(L) - 2, LUA_MULTRET, 0, return_results);
    return return_results(L, LUA_OK, 0);
}

// Gives the value on top of the stack a metatable that has the value above it as its one field.
static void set_metafield(lua_State *L, const char *field) {
    lua_createtable(L, 0, 1);
    lua_rotate(L, -2, 1);
    lua_setfield(L, -2, field);
    lua_setmetatable(L, -2);
}

void jd_lua_push_zone_function(lua_State *L, vm *state) {
    lua_newtable(L);
    lua_pushliteral(L, "k");
    set_metafield(L, "__mode");
    lua_rawsetp(L, LUA_REGISTRYINDEX, &stacks_key);

    lua_pushlightuserdata(L, state);
    lua_newuserdatauv(L, 0, 0);
    lua_pushcfunction(L, close_zone);
    set_metafield(L, "__close");
    lua_pushcclosure(L, zone, 2);
}
