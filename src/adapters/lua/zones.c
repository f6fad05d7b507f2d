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

// The value that ends a zone. Those of the stack are made once for each level. A zone that begins
// when the stack is full has its own, so a script that forgets <close> does not use up the memory.
typedef struct {
    size_t level;
    judder_zone own; // past the limit
} zone_closer;

enum { DEPTH_LIMIT = 4096 };

enum { STATE = 1, CLOSER_METATABLE, CLOSERS }; // the upvalues of judder.zone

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

static size_t count_kept(const zone_stack *stack) { return stack ? stack->count : 0; }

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

// Zones above its level have lost their <close>. They get no end, so that the recorder names them.
static int close_zone(lua_State *L) {
    zone_closer *closer = lua_touserdata(L, 1);
    if (!closer) return 0;
    if (closer->level == DEPTH_LIMIT) {
        JUDDER_END(closer->own);
        return 0;
    }
    zone_stack *stack = stack_of(L);
    if (!stack || closer->level >= stack->count) return 0;
    stack->count = closer->level;
    end_zone(&stack->zones[closer->level]);
    return 0;
}

static zone_closer *push_closer(lua_State *L, size_t level) {
    if (lua_rawgeti(L, lua_upvalueindex(CLOSERS), (lua_Integer)level + 1) != LUA_TNIL)
        return lua_touserdata(L, -1);
    lua_pop(L, 1);
    zone_closer *closer = lua_newuserdatauv(L, sizeof *closer, 0);
    *closer = (zone_closer){.level = level};
    lua_pushvalue(L, lua_upvalueindex(CLOSER_METATABLE));
    lua_setmetatable(L, -2);
    if (level == DEPTH_LIMIT) return closer;
    lua_pushvalue(L, -1);
    lua_rawseti(L, lua_upvalueindex(CLOSERS), (lua_Integer)level + 1);
    return closer;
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
    ((vm *)lua_touserdata(L, lua_upvalueindex(STATE)))->has_zones = true;
    zone_stack *stack;
    zone_closer *closer;
    // Making a closer may run finalizers, with zones of their own.
    for (;;) {
        size_t level = stack_with_room(L)->count;
        closer = push_closer(L, level);
        stack = stack_of(L);
        if (stack->count == level) break;
        lua_pop(L, 1);
    }
    judder_script_site site = site_here(L, name);
    if (closer->level == DEPTH_LIMIT) closer->own = judder_script_begin(site);
    else stack->zones[stack->count++] = (script_zone){site, judder_script_begin(site)};
}

static int return_results(lua_State *L, int status, lua_KContext context) {
    (void)status;
    (void)context;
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

void jd_lua_push_zone_function(lua_State *L, vm *state) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "k");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &stacks_key);

    lua_pushlightuserdata(L, state);
    lua_createtable(L, 0, 2);
    lua_pushcfunction(L, close_zone);
    lua_setfield(L, -2, "__close");
    lua_pushboolean(L, false); // hides close_zone from scripts, which could give it any value
    lua_setfield(L, -2, "__metatable");
    lua_newtable(L);
    lua_pushcclosure(L, zone, CLOSERS);
}
