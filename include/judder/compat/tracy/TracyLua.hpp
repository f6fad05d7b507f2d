// Tracy's table `tracy` for Lua 5.1 to 5.4, over <judder/judder_script.h>. Include Lua's headers
// first.
#ifndef JUDDER_COMPAT_TRACY_LUA_HPP
#define JUDDER_COMPAT_TRACY_LUA_HPP

#include <ctype.h>
#include <string.h>

#include "Tracy.hpp"

#ifdef JUDDER_TRACY_IS_ON_
#include <stdio.h>

#include <vector>

namespace tracy {
namespace lua {

struct OpenZone {
    judder_zone zone;
    // Of a zone that the hook began; or null.
    const lua_State *state;
    const void *function;
};

inline std::vector<OpenZone> &OpenZones() {
    static thread_local std::vector<OpenZone> zones;
    return zones;
}

inline void EndDownTo(size_t depth) {
    for (std::vector<OpenZone> &zones = OpenZones(); zones.size() > depth; zones.pop_back())
        JUDDER_END(zones.back().zone);
}

// `frame` has been filled in for "Sn". Without a name, the zone is called after its function.
inline judder_zone BeginIn(const lua_Debug &frame, int line, const char *name) {
    char place[sizeof frame.short_src + 16];
    if (!name) name = frame.name;
    if (!name) snprintf(place, sizeof place, "%s:%d", frame.short_src, frame.linedefined);
    const char *file = frame.source[0] == '@' ? frame.source + 1 : frame.short_src;
    return judder_script_begin(judder_script_site_create(
        name ? name : place, file, line > 0 ? static_cast<uint32_t>(line) : 0));
}

inline int Begin(lua_State *L, const char *name) {
    judder_zone zone = judder_no_zone_();
    lua_Debug caller;
    if (judder_script_is_recording() &&
        (lua_getstack(L, 1, &caller) || lua_getstack(L, 0, &caller)) &&
        lua_getinfo(L, "Snl", &caller))
        zone = BeginIn(caller, caller.currentline, name);
    OpenZones().push_back({zone, nullptr, nullptr});
    return 0;
}

inline judder_zone Innermost() {
    return OpenZones().empty() ? judder_no_zone_() : OpenZones().back().zone;
}

inline int ZoneBegin(lua_State *L) { return Begin(L, nullptr); }
inline int ZoneBeginN(lua_State *L) { return Begin(L, lua_tostring(L, 1)); }

inline int ZoneBeginS(lua_State *L) {
    ZoneBegin(L);
    judder_zone_stack(Innermost());
    return 0;
}

inline int ZoneBeginNS(lua_State *L) {
    ZoneBeginN(L);
    judder_zone_stack(Innermost());
    return 0;
}

inline int ZoneEnd(lua_State *) {
    if (!OpenZones().empty() && !OpenZones().back().state) EndDownTo(OpenZones().size() - 1);
    return 0;
}

inline int SetText(lua_State *L) {
    judder_zone_text(Innermost(), "text", lua_tostring(L, 1));
    return 0;
}

inline int SetName(lua_State *L) {
    judder_zone zone = Innermost();
    JUDDER_ZONE_RENAME(zone, lua_tostring(L, 1));
    return 0;
}

inline int Message(lua_State *L) {
    judder_log_text(JUDDER_LEVEL_INFO, lua_tostring(L, 1));
    return 0;
}

inline int SectionEnter(lua_State *L) {
    const char *name = lua_tostring(L, 1);
    uint16_t category = static_cast<uint16_t>(lua_tointeger(L, 2));
    lua_pushinteger(L, judder_tracy_enter_section_(category, "%s", name ? name : ""));
    return 1;
}

inline int SectionLeave(lua_State *L) {
    judder_tracy_leave_section_(static_cast<uint32_t>(lua_tointeger(L, 1)));
    return 0;
}

} // namespace lua
} // namespace tracy

#endif

namespace tracy {
namespace lua {

JUDDER_WRAPPER_ int GiveZero(lua_State *L) {
    lua_pushinteger(L, 0);
    return 1;
}

JUDDER_WRAPPER_ int GiveNothing(lua_State *) { return 0; }

static const struct Member {
    const char *name;
    lua_CFunction function;
} members[] = {
    {"ZoneBegin", JUDDER_TRACY_OR_(GiveNothing, ZoneBegin)},
    {"ZoneBeginN", JUDDER_TRACY_OR_(GiveNothing, ZoneBeginN)},
    {"ZoneBeginS", JUDDER_TRACY_OR_(GiveNothing, ZoneBeginS)},
    {"ZoneBeginNS", JUDDER_TRACY_OR_(GiveNothing, ZoneBeginNS)},
    {"ZoneEnd", JUDDER_TRACY_OR_(GiveNothing, ZoneEnd)},
    {"ZoneText", JUDDER_TRACY_OR_(GiveNothing, SetText)},
    {"ZoneName", JUDDER_TRACY_OR_(GiveNothing, SetName)},
    {"Message", JUDDER_TRACY_OR_(GiveNothing, Message)},
    {"SectionEnter", JUDDER_TRACY_OR_(GiveZero, SectionEnter)},
    {"SectionLeave", JUDDER_TRACY_OR_(GiveNothing, SectionLeave)},
};

} // namespace lua

JUDDER_WRAPPER_ void LuaRegister(lua_State *L) {
    lua_newtable(L);
    for (const lua::Member &member : lua::members) {
        lua_pushcfunction(L, member.function);
        lua_setfield(L, -2, member.name);
    }
    lua_setglobal(L, "tracy");
}

#ifdef JUDDER_TRACY_IS_ON_

JUDDER_WRAPPER_ void LuaRemove(char *) {}

// An error or a yield leaves functions without a return. So a return ends the zone of its own
// function, and with it any that are still open inside that.
JUDDER_WRAPPER_ void LuaHook(lua_State *L, lua_Debug *event) {
    bool begins = event->event == LUA_HOOKCALL, ends = event->event == LUA_HOOKRET;
    std::vector<lua::OpenZone> &zones = lua::OpenZones();
#ifdef LUA_HOOKTAILCALL
    if (event->event == LUA_HOOKTAILCALL) {
        begins = true;
        if (!zones.empty() && zones.back().state == L) lua::EndDownTo(zones.size() - 1);
    }
#endif
    if ((!begins && !ends) || !lua_getinfo(L, "f", event)) return;
    const void *function = lua_topointer(L, -1);
    lua_CFunction native = lua_tocfunction(L, -1);
    lua_pop(L, 1);
    for (const lua::Member &member : lua::members)
        if (native == member.function) return;

    if (begins) {
        bool is_wanted = judder_script_is_recording() && lua_getinfo(L, "Sn", event);
        zones.push_back(
            {is_wanted ? lua::BeginIn(*event, event->linedefined, nullptr) : judder_no_zone_(), L,
             function});
        return;
    }
    for (size_t depth = zones.size(); depth-- > 0;) {
        if (zones[depth].state != L || zones[depth].function != function) continue;
        lua::EndDownTo(depth);
        return;
    }
}

#else

JUDDER_WRAPPER_ void LuaHook(lua_State *, lua_Debug *) {}

namespace lua {

// Past the bracket that closes the one at `at`, or null.
JUDDER_WRAPPER_ char *AfterArguments(char *at) {
    char quote = 0;
    for (int depth = 0; *at; at++) {
        if (quote && *at == '\\' && at[1]) at++;
        else if (quote) quote = *at == quote ? '\0' : quote;
        else if (*at == '"' || *at == '\'') quote = *at;
        else if (*at == '(') depth++;
        else if (*at == ')' && --depth == 0) return at + 1;
    }
    return nullptr;
}

} // namespace lua

// Blanks out a script's calls that give no value. Its lines keep their numbers.
JUDDER_WRAPPER_ void LuaRemove(char *script) {
    static const char table[] = "tracy.";
    for (char *call = strstr(script, table); call; call = strstr(call + 1, table)) {
        unsigned char before = call > script ? static_cast<unsigned char>(call[-1]) : ' ';
        if (isalnum(before) || strchr("_.\"'", before)) continue;
        char *name = call + strlen(table), *end = nullptr;
        for (const lua::Member &member : lua::members) {
            size_t size = strlen(member.name);
            if (member.function == lua::GiveNothing && strncmp(name, member.name, size) == 0 &&
                name[size] == '(')
                end = lua::AfterArguments(name + size);
        }
        for (char *at = call; end && at < end; at++)
            if (*at != '\n') *at = ' ';
    }
}

#endif

} // namespace tracy

#endif
