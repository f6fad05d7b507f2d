#include "features/sampling/own_code.h"

#include <string.h>

static bool starts_with_any(const char *text, const char *const *starts) {
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0) return true;
    return false;
}

static bool holds_any(const char *text, const char *const *parts) {
    for (; *parts; parts++)
        if (strstr(text, *parts)) return true;
    return false;
}

// A game may bring its own copy of the runtime, and a container has the host's drivers elsewhere.
static bool is_system_library(const char *path) {
    static const char *const folders[] = {"/usr/lib", "/lib", "/run/host/", "[", NULL};
    static const char *const names[] = {"/libc.so",  "/libm.so",  "/libstdc++.", "/libc++",
                                        "/libgcc_s", "/ld-linux", "/libjudder",  NULL};
    return starts_with_any(path, folders) || holds_any(path, names);
}

static bool is_standard_source(const char *file) {
    static const char *const folders[] = {"/usr/include/", "/usr/lib/", "/rustc/", NULL};
    static const char *const parts[] = {"/include/c++/",         "/lib/gcc/",       "/lib/clang/",
                                        "/sysroot/usr/include/", "include/judder/", NULL};
    return starts_with_any(file, folders) || holds_any(file, parts);
}

static bool is_standard_function(const char *name) {
    static const char *const starts[] = {"std::", "__", "judder_", "jd_", NULL};
    return starts_with_any(name, starts) || strstr(name, "@plt");
}

bool is_own_code(const catalog *all, const catalog_location *location) {
    const catalog_module *module = catalog_get_module(all, location->module);
    if (!location->module) return false;
    // Only a name from the compiler's map has a signature.
    if (module->generated_by) return catalog_get_site(all, location->site)->function != 0;
    if (!module->is_program && is_system_library(catalog_string(all, module->path))) return false;
    return !is_standard_source(catalog_string(all, location->file)) &&
           !is_standard_function(catalog_site_name(all, location->site));
}

uint32_t own_part_of_stack(const catalog *all, uint32_t stack) {
    uint32_t without_line = 0;
    for (size_t depth = 0; stack && depth < DEPTH_LIMIT; depth++) {
        const catalog_location *location = catalog_stack_location(all, stack);
        bool is_own = is_own_code(all, location);
        if (is_own && *catalog_string(all, location->file)) return stack;
        if (is_own && !without_line) without_line = stack;
        stack = catalog_get_stack(all, stack)->caller;
    }
    return without_line;
}
