#include "record/mappings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

// A line reads "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH".
mapping_array read_mappings(uint32_t pid) {
    char path[32], *line = NULL, *at;
    size_t room = 0;
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/maps", pid);
    FILE *file = fopen(path, "re");
    mapping_array all = {0};
    while (file && getline(&line, &room, file) > 0) {
        mapping next = {.start = strtoull(line, &at, 16)};
        next.end = strtoull(at + 1, &at, 16);
        if (strlen(at) < 6) continue;
        next.is_code = at[3] == 'x';
        next.offset = strtoull(at + 5, &at, 16);
        unsigned major = (unsigned)strtoul(at, &at, 16);
        if (*at != ':') continue;
        next.device = makedev(major, (unsigned)strtoul(at + 1, &at, 16));
        next.inode = strtoull(at, &at, 10);
        at[strcspn(at, "\n")] = 0;
        next.path = jd_copy_text(at + strcspn(at, "/["));
        ARRAY_PUSH(all, next);
    }
    free(line);
    if (file) fclose(file);
    return all;
}

void mappings_free(mapping_array *all) {
    for (size_t i = 0; i < all->count; i++) free(all->items[i].path);
    ARRAY_FREE(*all);
}

bool has_mapped(uint32_t pid, const char *name) {
    mapping_array all = read_mappings(pid);
    bool has = false;
    for (size_t i = 0; i < all.count && !has; i++) {
        const char *slash = strrchr(all.items[i].path, '/');
        has = slash && strcmp(slash + 1, name) == 0;
    }
    mappings_free(&all);
    return has;
}
