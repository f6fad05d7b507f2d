#include "record/thread_probe.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void read_name(uint32_t pid, uint32_t tid, char name[PROBED_NAME_SIZE]) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/comm", pid, tid);
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(name, 1, PROBED_NAME_SIZE - 1, file) : 0;
    name[size ? size - 1 : 0] = 0; // a newline
    if (file) fclose(file);
}

void probe_thread_name(thread_probe *probe, uint32_t tid, char name[PROBED_NAME_SIZE]) {
    if (!probe->process_name[0]) read_name(probe->pid, probe->pid, probe->process_name);
    read_name(probe->pid, tid, name);
    // A thread that was made before the main one renamed itself still has the program's name.
    bool is_inherited = strcmp(name, probe->process_name) == 0 ||
                        strncmp(name, probe->program, PROBED_NAME_SIZE - 2) == 0;
    if (is_inherited || !probe->process_name[0]) name[0] = 0;
}

static void read_mappings(thread_probe *probe) {
    char path[64], *line = NULL;
    size_t room = 0;
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/maps", probe->pid);
    FILE *file = fopen(path, "re");
    while (file && getline(&line, &room, file) > 0) {
        char *dash;
        uint64_t start = strtoull(line, &dash, 16);
        if (*dash == '-')
            ARRAY_PUSH(probe->mappings, (address_range){start, strtoull(dash + 1, NULL, 16)});
    }
    free(line);
    if (file) fclose(file);
    probe->has_read_mappings = true;
}

static int locate(const void *address, const void *mapping) {
    const address_range *range = mapping;
    return *(const uint64_t *)address < range->start ? -1
                                                     : *(const uint64_t *)address >= range->end;
}

uint32_t probe_stack_kib(thread_probe *probe, uint64_t address) {
    if (!address) return 0;
    if (!probe->has_read_mappings) read_mappings(probe);
    const address_range *found =
        probe->mappings.count
            ? bsearch(&address, probe->mappings.items, probe->mappings.count, sizeof *found, locate)
            : NULL;
    return found ? (uint32_t)LESSER((found->end - found->start) >> 10, UINT32_MAX) : 0;
}

void probe_end(thread_probe *probe) { ARRAY_FREE(probe->mappings); }
