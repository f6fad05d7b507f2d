#include "record/thread_probe.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/os.h"

static void read_name(uint32_t pid, uint32_t tid, char name[PROBED_NAME_SIZE]) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/comm", pid, tid);
    size_t size = jd_read_small_file(path, name, PROBED_NAME_SIZE);
    name[size ? size - 1 : 0] = 0; // a newline
}

void probe_thread_name(thread_probe *probe, uint32_t tid, char name[PROBED_NAME_SIZE]) {
    if (!probe->process_name[0]) read_name(probe->pid, probe->pid, probe->process_name);
    read_name(probe->pid, tid, name);
    // A thread that was made before the main one renamed itself still has the program's name.
    bool is_inherited = strcmp(name, probe->process_name) == 0 ||
                        strncmp(name, probe->program, PROBED_NAME_SIZE - 2) == 0;
    if (is_inherited || !probe->process_name[0]) name[0] = 0;
}

uint32_t probe_stack_kib(thread_probe *probe, uint64_t address) {
    if (!address) return 0;
    if (!probe->has_read_mappings) probe->mappings = read_mappings(probe->pid);
    probe->has_read_mappings = true;
    const mapping *all = probe->mappings.items;
    size_t at;
    BISECT(at, probe->mappings.count, all[at].end <= address);
    if (at == probe->mappings.count || all[at].start > address) return 0;
    return (uint32_t)LESSER((all[at].end - all[at].start) >> 10, UINT32_MAX);
}

void probe_end(thread_probe *probe) { mappings_free(&probe->mappings); }
