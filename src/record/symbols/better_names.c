#include "record/symbols/better_names.h"

#include <string.h>

// Code without a symbol has a made-up name, and no signature.
known_detail detail_of_location(const catalog *all, uint32_t location) {
    const catalog_location *place = catalog_get_location(all, location);
    const catalog_site *site = catalog_get_site(all, place->site);
    if (site->file) return KNOWN_DEFINITION;
    if (place->line) return KNOWN_LINE;
    return site->function ? KNOWN_NAME : KNOWN_ADDRESS;
}

bool better_names_offer(better_names *names, const catalog *all, uint32_t location,
                        uint32_t stack) {
    const catalog_stack *outermost = catalog_get_stack(&names->found, stack);
    while (outermost->caller) outermost = catalog_get_stack(&names->found, outermost->caller);
    if (detail_of_location(&names->found, outermost->location) <= detail_of_location(all, location))
        return false;
    ARRAY_COVER(names->stacks, location);
    names->stacks.items[location] = stack;
    return true;
}

uint32_t better_stack_for(const better_names *names, uint32_t location) {
    return location < names->stacks.count ? names->stacks.items[location] : 0;
}

// The messages are those of diagnose_names().
bool is_settled_diagnostic(const better_names *names, const char *kind, const char *message) {
    if (strcmp(kind, diagnostic_kinds[DIAGNOSTIC_MISSING_SYMBOLS].name) != 0) return false;
    bool is_settled = false;
    for (size_t i = 0; i < names->settled_paths.count && !is_settled; i++) {
        char *subject = jd_make_text("samples in %.400s lack ", names->settled_paths.items[i]);
        is_settled = strstr(message, subject) != NULL;
        free(subject);
    }
    return is_settled;
}

void better_names_free(better_names *names) {
    catalog_free(&names->found);
    ARRAY_FREE(names->stacks);
    for (size_t i = 0; i < names->settled_paths.count; i++) free(names->settled_paths.items[i]);
    ARRAY_FREE(names->settled_paths);
}

static bool has_name(const catalog *all, uint32_t location, const char *name) {
    return strcmp(catalog_site_name(all, catalog_get_location(all, location)->site), name) == 0;
}

// A module whose file was out of reach may have been the program.
bool is_main_function(const catalog *all, uint32_t location) {
    const catalog_location *place = catalog_get_location(all, location);
    const catalog_module *module = catalog_get_module(all, place->module);
    return (module->is_program || module->has_offsets) && !place->is_inlined &&
           has_name(all, location, "main");
}

bool is_thread_starter(const catalog *all, uint32_t location) {
    return has_name(all, location, "start_thread");
}
