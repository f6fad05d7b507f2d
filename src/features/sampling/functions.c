#include "features/sampling/functions.h"

#include <string.h>

#include "base/flags.h"
#include "features/sampling/source_file.h"

// What is known of each site.
typedef struct {
    bool is_function;   // some stack has it
    uint32_t last_line; // that any stack has
    bool is_named, is_in_place, is_found;
} site_facts;

// Whether `name` is what was typed, perhaps in a scope and with the arguments of a template.
static bool has_short_name(const char *name, const char *typed) {
    size_t length = strlen(typed);
    size_t open = 0; // brackets
    for (const char *at = name; length && *at; at++) {
        bool starts_name = !open && (at == name || at[-1] == ':');
        if (starts_name && strncmp(at, typed, length) == 0) {
            bool is_template = at[length] == '<' && at[strlen(at) - 1] == '>';
            if (!at[length] || is_template) return true;
        }
        if (*at == '<') open++;
        if (*at == '>' && open) open--;
    }
    return false;
}

static bool has_name(const catalog *all, uint32_t id, const char *name) {
    const catalog_site *site = catalog_get_site(all, id);
    return *name && (strcmp(catalog_string(all, site->name), name) == 0 ||
                     strcmp(catalog_string(all, site->function), name) == 0);
}

// A function that has the very name hides those that have it in a scope.
static void mark_named(const catalog *all, const char *name, site_facts *sites) {
    uint32_t end = catalog_end(all, TABLE_SITES);
    bool has_function = false;
    for (uint32_t id = 1; id < end; id++) {
        sites[id].is_named = has_name(all, id, name);
        bool is_exact = strcmp(catalog_site_name(all, id), name) == 0;
        has_function |= is_exact && sites[id].is_function;
    }
    for (uint32_t id = 1; !has_function && id < end; id++)
        sites[id].is_named |= has_short_name(catalog_site_name(all, id), name);
}

static bool is_place(const catalog *all, function_request wanted, uint32_t file, uint32_t line) {
    if (wanted.line && wanted.line != line) return false;
    return !wanted.file || paths_agree(catalog_string(all, file), wanted.file);
}

// Returns whether any named site is.
static bool mark_in_place(const catalog *all, function_request wanted, site_facts *sites) {
    uint32_t end = catalog_end(all, TABLE_SITES);
    bool has_any = false;
    for (uint32_t id = 1; id < end; id++) {
        const catalog_site *site = catalog_get_site(all, id);
        sites[id].is_in_place = sites[id].is_named && is_place(all, wanted, site->file, site->line);
        has_any |= sites[id].is_in_place;
    }
    for (uint32_t id = 1; id < catalog_end(all, TABLE_LOCATIONS); id++) {
        const catalog_location *location = catalog_get_location(all, id);
        if (location->site >= end || !sites[location->site].is_named) continue;
        sites[location->site].is_in_place |= is_place(all, wanted, location->file, location->line);
        has_any |= sites[location->site].is_in_place;
    }
    return has_any;
}

static bool may_hold_zone(const catalog *all, uint32_t function, const catalog_site *zone) {
    const catalog_site *site = catalog_get_site(all, function);
    return site->line && site->line <= zone->line &&
           has_short_name(catalog_site_name(all, function), catalog_string(all, zone->function)) &&
           paths_agree(catalog_string(all, site->file), catalog_string(all, zone->file));
}

// Of overloads, the last before the zone has it. A template is several functions at one line. If no
// stack gets as far as the zone, that may lie in an overload that was never sampled, and so stays.
static void mark_function_of_zone(const catalog *all, const site_list *functions, uint32_t id,
                                  site_facts *sites) {
    const catalog_site *zone = catalog_get_site(all, id);
    uint32_t nearest = 0;
    for (size_t i = 0; i < functions->count; i++)
        if (may_hold_zone(all, functions->items[i], zone))
            nearest = GREATER(nearest, catalog_get_site(all, functions->items[i])->line);
    sites[id].is_found = true;
    for (size_t i = 0; nearest && i < functions->count; i++) {
        uint32_t function = functions->items[i];
        if (catalog_get_site(all, function)->line != nearest) continue;
        if (!may_hold_zone(all, function, zone)) continue;
        sites[function].is_found = true;
        if (sites[function].last_line >= zone->line) sites[id].is_found = false;
    }
}

static void list_found(const catalog *all, site_facts *sites, site_list *found) {
    uint32_t end = catalog_end(all, TABLE_SITES);
    site_list functions = {0};
    for (uint32_t id = 1; id < end; id++)
        if (sites[id].is_function) ARRAY_PUSH(functions, id);
    jd_map seen = {0}; // zones with run-time names or colours share a place
    for (uint32_t id = 1; id < end; id++) {
        const catalog_site *site = catalog_get_site(all, id);
        uint64_t place = jd_pair(site->file, site->line);
        if (!sites[id].is_in_place) continue;
        if (sites[id].is_function) {
            sites[id].is_found = true;
        } else if (!jd_map_get(&seen, place)) {
            jd_map_put(&seen, place, 1);
            mark_function_of_zone(all, &functions, id, sites);
        }
    }
    for (uint32_t id = 1; id < end; id++)
        if (sites[id].is_found) ARRAY_PUSH(*found, id);
    jd_map_free(&seen);
    ARRAY_FREE(functions);
}

static bool refuse_name(const trace *file, const char *name, jd_error *error) {
    const catalog *all = trace_catalog(file);
    suggestion nearest = {.typed = name};
    for (uint32_t id = 1; id < catalog_end(all, TABLE_SITES); id++) {
        const char *known = catalog_site_name(all, id);
        const char *colon = strrchr(known, ':');
        jd_consider(&nearest, known, strlen(known));
        if (colon) jd_consider(&nearest, colon + 1, strlen(colon + 1));
    }
    return jd_fail(error, "%s has no function or zone '%s'%s", trace_path(file), name,
                   *nearest.hint ? nearest.hint
                                 : "; 'judder report --kind native' lists the sampled functions");
}

bool find_functions(const trace *file, function_request wanted, site_list *found, jd_error *error) {
    const catalog *all = trace_catalog(file);
    uint32_t end = catalog_end(all, TABLE_SITES);
    site_facts *sites = jd_alloc(end, sizeof *sites);
    for (uint32_t id = 1; id < catalog_end(all, TABLE_LOCATIONS); id++) {
        const catalog_location *location = catalog_get_location(all, id);
        if (location->site >= end) continue;
        site_facts *site = &sites[location->site];
        site->is_function = true;
        site->last_line = GREATER(site->last_line, location->line);
    }
    mark_named(all, wanted.name, sites);
    bool is_known = mark_in_place(all, (function_request){0}, sites);
    if (mark_in_place(all, wanted, sites)) list_found(all, sites, found);
    free(sites);
    if (!is_known) return refuse_name(file, wanted.name, error);
    return found->count ||
           jd_fail(error, "%s has '%s' only in other places than %s", trace_path(file), wanted.name,
                   wanted.file ? wanted.file : "that line");
}
