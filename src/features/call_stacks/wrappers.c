#include "features/call_stacks/wrappers.h"

#include <string.h>

// Names have to do where a build has no debug information.
static bool is_wrapper(const catalog *all, const catalog_location *location) {
    static const char *const starts[] = {"judder_", "judder::", "jd_", "___tracy_", "tracy::"};
    const char *name = catalog_site_name(all, location->site);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0) return true;
    const char *file = catalog_string(all, catalog_get_site(all, location->site)->file);
    return strstr(file, "include/judder/") != NULL;
}

// What a wrapper has inlined is the wrapper's too, whatever its name.
uint32_t stack_without_wrappers(const catalog *all, uint32_t stack) {
    uint32_t shown = stack;
    for (uint32_t at = stack; at;) {
        const catalog_location *location = catalog_stack_location(all, at);
        at = catalog_get_stack(all, at)->caller;
        if (is_wrapper(all, location)) shown = at;
        else if (!location->is_inlined) break;
    }
    return shown ? shown : stack;
}
