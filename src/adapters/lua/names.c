// Names for Lua's functions, which have none of their own.
//
// What Lua offers is the name by which the caller knew it. That differs from caller to caller, and
// there is none after a tail call, in a coroutine's body, or under pcall. So it is the last resort,
// after the line that defines the function and the modules that hold it.
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/system.h"
#include "vm.h"

enum { NAME_SIZE = 160, LINE_SIZE = 512 };

const char *jd_lua_file_of(const lua_Debug *frame) {
    return frame->source[0] == '@' ? frame->source + 1 : frame->short_src;
}

static const char *base_name_of(const lua_Debug *frame) {
    const char *slash = frame->source[0] == '@' ? strrchr(frame->source, '/') : NULL;
    return slash ? slash + 1 : jd_lua_file_of(frame);
}

// ---- From the definition

static bool read_file_line(const char *path, int number, char line[LINE_SIZE]) {
    FILE *file = jd_lua_open_regular_file(path);
    if (!file) return false;
    bool has_line;
    while ((has_line = fgets(line, LINE_SIZE, file)) && number > 1)
        if (strchr(line, '\n')) number--;
    fclose(file);
    return has_line;
}

// A chunk that was loaded from a string, and given no name, has its text for a source.
static bool read_line(const lua_Debug *frame, char line[LINE_SIZE]) {
    const char *text = frame->source;
    if (*text == '@') return read_file_line(text + 1, frame->linedefined, line);
    for (int number = frame->linedefined; text && number > 1; number--)
        if ((text = strchr(text, '\n'))) text++;
    if (text) snprintf(line, LINE_SIZE, "%.*s", (int)strcspn(text, "\n"), text);
    return text != NULL;
}

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == ':';
}

// The keyword, if the line has it just once.
static const char *find_keyword(const char *line) {
    const char *found = NULL;
    for (const char *at = line; (at = strstr(at, "function")); at++) {
        if ((at > line && is_in_name(at[-1])) || is_in_name(at[strlen("function")])) continue;
        if (found) return NULL;
        found = at;
    }
    return found;
}

// Reads `function NAME(` and `NAME = function(`.
static bool name_from_definition(const lua_Debug *frame, char name[NAME_SIZE]) {
    char line[LINE_SIZE];
    if (!read_line(frame, line)) return false;
    char *comment = strstr(line, "--");
    if (comment) *comment = 0;
    const char *keyword = find_keyword(line);
    if (!keyword) return false;

    const char *start = keyword + strlen("function"), *end;
    start += strspn(start, " \t");
    for (end = start; is_in_name(*end);) end++;
    if (start == end) {
        for (end = keyword; end > line && isblank((unsigned char)end[-1]);) end--;
        if (end == line || *--end != '=') return false;
        while (end > line && isblank((unsigned char)end[-1])) end--;
        for (start = end; start > line && is_in_name(start[-1]);) start--;
    }

    // Modules call themselves M, which would merge the functions of them all in a report.
    const char *module = base_name_of(frame), *m = *start == '_' ? start + 1 : start;
    bool is_of_module = frame->source[0] == '@' && m[0] == 'M' && (m[1] == '.' || m[1] == ':');
    if (is_of_module) start = m + 1;
    snprintf(name, NAME_SIZE, "%.*s%.*s", is_of_module ? (int)strcspn(module, ".") : 0, module,
             (int)(end - start), start);
    return *name;
}

// ---- From the modules

// Searches the table on top of the stack for the value at `function`.
static bool find_field(lua_State *L, int function, const char *module, char name[NAME_SIZE]) {
    bool is_global = strcmp(module, LUA_GNAME) == 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING || !lua_rawequal(L, -1, function)) continue;
        snprintf(name, NAME_SIZE, "%s%s%s", is_global ? "" : module, is_global ? "" : ".",
                 lua_tostring(L, -2));
        lua_pop(L, 2);
        return !is_global;
    }
    return false;
}

// Of the function on top of the stack. A global is taken only if no module has it.
static bool name_from_modules(lua_State *L, char name[NAME_SIZE]) {
    int function = lua_gettop(L);
    *name = 0;
    if (lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) == LUA_TTABLE)
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
            if (lua_type(L, -2) == LUA_TSTRING && lua_istable(L, -1) &&
                find_field(L, function, lua_tostring(L, -2), name))
                break;
    lua_settop(L, function);
    return *name;
}

// ---- Sites

static const char *name_function(const vm *state, lua_State *L, lua_Debug *frame,
                                 char room[NAME_SIZE]) {
    lua_CFunction native = lua_tocfunction(L, -1);
    if (native == state->wrapped_coroutine) return "coroutine.resume";
    if (!native && frame->linedefined == 0) return "main chunk";
    if ((!native && name_from_definition(frame, room)) || name_from_modules(L, room)) return room;
    if (lua_getinfo(L, "n", frame) && frame->name) return frame->name;
    if (native) return "C function";
    snprintf(room, NAME_SIZE, "function <%s:%d>", base_name_of(frame), frame->linedefined);
    return room;
}

static uint64_t hash_on(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 32;
}

// No address of Lua's can be part of it, since those are collected and used again. One C function
// may serve under many names, as in a generated binding.
static uint64_t key_of(lua_State *L, lua_Debug *frame) {
    lua_CFunction native = lua_tocfunction(L, -1);
    if (native) lua_getinfo(L, "n", frame);
    uint64_t key = hash_on((uintptr_t)native, frame->srclen);
    key = hash_on(key, (uint64_t)frame->linedefined << 32 | (uint32_t)frame->lastlinedefined);
    key = hash_on(key, (uint64_t)frame->nups << 8 | frame->nparams);
    for (const char *at = native ? frame->name : jd_lua_file_of(frame); at && *at; at++)
        key = hash_on(key, (unsigned char)*at);
    return key | 1;
}

static struct known_site *slot_for(const site_cache *cache, uint64_t key) {
    size_t at = key >> 1;
    for (;; at++) {
        struct known_site *slot = &cache->slots[at & (cache->capacity - 1)];
        if (!slot->key || slot->key == key) return slot;
    }
}

static bool make_room(site_cache *cache) {
    if (cache->count < cache->capacity / 2) return true;
    site_cache larger = {NULL, cache->count, cache->capacity ? 2 * cache->capacity : 64};
    if (!(larger.slots = calloc(larger.capacity, sizeof *larger.slots))) return false;
    for (size_t i = 0; i < cache->capacity; i++)
        if (cache->slots[i].key) *slot_for(&larger, cache->slots[i].key) = cache->slots[i];
    free(cache->slots);
    *cache = larger;
    return true;
}

// Nothing here allocates in the state, so a sample can raise no error and start no collection.
judder_script_site jd_lua_site_of(vm *state, lua_State *L, lua_Debug *frame, bool *is_script) {
    enum { STACK_NEEDED = 8 };
    int saved_errno = errno;
    if (!make_room(&state->sites) || !lua_checkstack(L, STACK_NEEDED))
        return (judder_script_site){0};
    lua_getinfo(L, "Suf", frame);
    *is_script |= !lua_iscfunction(L, -1);
    uint64_t key = key_of(L, frame);
    struct known_site *slot = slot_for(&state->sites, key);
    if (!slot->key) {
        char room[NAME_SIZE];
        const char *name = name_function(state, L, frame, room);
        uint32_t line = frame->linedefined > 0 ? (uint32_t)frame->linedefined : 0;
        *slot =
            (struct known_site){key, judder_script_site_create(name, jd_lua_file_of(frame), line)};
        state->sites.count++;
    }
    lua_pop(L, 1);
    errno = saved_errno;
    return slot->site;
}
