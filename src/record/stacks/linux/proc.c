#include "record/stacks/linux/proc.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>

#include "base/os.h"

bool read_thread_file(thread_id thread, const char *name, char *text, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/%s", thread.pid, thread.tid,
             name);
    jd_read_small_file(path, text, size);
    return *text != 0;
}

// The line reads "TID (NAME) STATE ...", and a name may hold anything.
bool read_thread_status(thread_id thread, thread_status *status) {
    enum { FIELDS_FROM_STATE_TO_PROCESSOR = 36 };
    char line[1024];
    if (!read_thread_file(thread, "stat", line, sizeof line)) return false;
    const char *name = strchr(line, '('), *end = strrchr(line, ')');
    if (!name || !end || !end[1] || strchr("ZX", end[2])) return false;
    snprintf(status->name, sizeof status->name, "%.*s", (int)(end - name - 1), name + 1);
    status->is_runnable = end[2] == 'R';
    const char *field = end + 1;
    for (int i = 0; field && i < FIELDS_FROM_STATE_TO_PROCESSOR; i++)
        field = strchr(field + 1, ' ');
    status->processor = field ? (uint32_t)strtoul(field, NULL, 10) : 0;
    return true;
}

bool read_scheduler_totals(thread_id thread, scheduler_totals *totals) {
    char line[96], *at = line;
    if (!read_thread_file(thread, "schedstat", line, sizeof line)) return false;
    totals->ran = strtoll(at, &at, 10);
    totals->queued = strtoll(at, &at, 10);
    totals->turns = strtoull(at, &at, 10);
    return true;
}

static void list_numbers(const char *path, id_list *ids) {
    ids->count = 0;
    DIR *folder = opendir(path);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        uint32_t id = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (id) ARRAY_PUSH(*ids, id);
    }
    closedir(folder);
}

void list_threads(uint32_t pid, id_list *tids) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task", pid);
    list_numbers(path, tids);
}

void list_processes(id_list *pids) { list_numbers("/proc", pids); }

size_t read_memory(uint32_t id, uint64_t address, void *bytes, size_t size) {
    struct iovec here = {bytes, size};
    struct iovec there = {(void *)(uintptr_t)address, size}; // NOLINT(*-no-int-to-ptr)
    ssize_t count = process_vm_readv((pid_t)id, &here, 1, &there, 1, 0);
    return count > 0 ? (size_t)count : 0;
}
