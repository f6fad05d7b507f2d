#include "compare/mistakes.h"

#include <string.h>

// A diagnostic knows its zone only in its message, which starts: zone "NAME" (FILE:LINE)
static const char NAME_START[] = "zone \"", NAME_END[] = "\" (";

// A longer name is cut there, perhaps within a character.
enum { WHOLE_NAME_BYTES = 196 };

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool names_zone(const char *message, const char *name) {
    const char *quoted = message + strlen(NAME_START);
    if (strlen(name) > WHOLE_NAME_BYTES) return strncmp(quoted, name, WHOLE_NAME_BYTES) == 0;
    return starts_with(quoted, name) && starts_with(quoted + strlen(name), NAME_END);
}

static void add_mistake(const build_runs *runs, const build_run *own_run,
                        const zone_mistake *mistake, mistake_index *index) {
    const path_tree *paths = &runs->names.paths;
    found_mistake found = {own_run, mistake->kind};
    if (!starts_with(mistake->message, NAME_START)) {
        // Spans count only on request.
        if (runs->options.kinds.count || !starts_with(mistake->message, "judder_span_end"))
            index->unplaced = found;
        return;
    }
    for (uint32_t path = 1; path < paths->count; path++)
        if (names_zone(mistake->message,
                       catalog_site_name(&runs->names.labels, paths->nodes[path].site)))
            index->by_path.items[path] = found;
}

mistake_index index_mistakes(const build_runs *runs, side which) {
    mistake_index index = {0};
    ARRAY_COVER(index.by_path, runs->names.paths.count);
    for (size_t i = runs->sides[which].count; i-- > 0;) {
        const build_run *own_run = &runs->sides[which].items[i];
        for (size_t k = 0; k < own_run->mistakes.count; k++)
            add_mistake(runs, own_run, &own_run->mistakes.items[k], &index);
    }
    return index;
}

// A zone that stays open also takes self time from its parent, and takes its later siblings off
// their paths.
static uint32_t find_mistaken_path(const comparison *all, const mistake_index *index,
                                   const measure *how) {
    const path_node *nodes = all->paths->nodes;
    bool goes_by_path = how->name && strstr(how->name, "::");
    bool *is_exposed = jd_alloc(all->paths->count, sizeof *is_exposed); // to a mistaken child
    uint32_t found = 0;
    for (size_t i = 0; !found && i < how->paths->count; i++) {
        uint32_t path = how->paths->items[i].path;
        if (index->by_path.items[path].run) found = path;
        if (how->what == ZONE_SELF) is_exposed[path] = true;
        if (goes_by_path && nodes[path].parent) is_exposed[nodes[path].parent] = true;
    }
    for (uint32_t path = 1; !found && path < all->paths->count; path++)
        if (index->by_path.items[path].run && is_exposed[nodes[path].parent]) found = path;
    free(is_exposed);
    return found;
}

void tell_mistake(const comparison *all, const mistake_index *index, const measure *how,
                  jd_buffer *reason) {
    uint32_t path = find_mistaken_path(all, index, how);
    found_mistake found = path ? index->by_path.items[path] : index->unplaced;
    if (!found.run) return;
    if (path) jd_put_format(reason, "the zone '%s'", label_name(all, all->paths->nodes[path].site));
    else jd_put_format(reason, "a zone that may be this one");
    jd_put_format(reason, " has a %s in %s, so the times are wrong; 'judder info' says more",
                  found.kind, found.run->path);
}
