#include "record/stacks/linux/proc.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/os.h"

bool read_thread_file(thread_id thread, const char *name, char *text, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/%s", thread.pid, thread.tid,
             name);
    jd_read_small_file(path, text, size);
    return *text != 0;
}

static int64_t number_after_state(const char *field, int count) {
    for (int i = 0; field && i < count; i++) field = strchr(field + 1, ' ');
    return field ? strtoll(field, NULL, 10) : 0;
}

// The line reads "TID (NAME) STATE ...", and a name may hold anything.
bool read_thread_status(thread_id thread, thread_status *status) {
    enum { USER_TIME_FIELD = 11, PROCESSOR_FIELD = 36, TICK_NS = 10000000 };
    char line[1024];
    if (!read_thread_file(thread, "stat", line, sizeof line)) return false;
    const char *name = strchr(line, '('), *end = strrchr(line, ')');
    if (!name || !end || !end[1] || strchr("ZX", end[2])) return false;
    snprintf(status->name, sizeof status->name, "%.*s", (int)(end - name - 1), name + 1);
    status->is_runnable = end[2] == 'R';
    status->is_stopped = end[2] == 'T' || end[2] == 't';
    status->user_ns = number_after_state(end + 1, USER_TIME_FIELD) * TICK_NS;
    status->processor = (uint32_t)number_after_state(end + 1, PROCESSOR_FIELD);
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

// A space follows each number that is whole.
void list_children(thread_id parent, id_list *pids) {
    char line[4096], *at = line;
    pids->count = 0;
    if (!read_thread_file(parent, "children", line, sizeof line)) return;
    for (uint32_t pid; (pid = (uint32_t)strtoul(at, &at, 10)) && *at == ' ';)
        ARRAY_PUSH(*pids, pid);
}

bool runs_program(uint32_t pid, const char *name) {
    char link[32], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/%" PRIu32 "/exe", pid);
    ssize_t size = readlink(link, path, sizeof path - 1);
    path[GREATER(size, 0)] = 0;
    const char *slash = strrchr(path, '/');
    return slash && strncmp(slash + 1, name, strlen(name)) == 0;
}

size_t read_memory(uint32_t id, uint64_t address, void *bytes, size_t size) {
    struct iovec here = {bytes, size};
    struct iovec there = {(void *)(uintptr_t)address, size}; // NOLINT(*-no-int-to-ptr)
    ssize_t count = process_vm_readv((pid_t)id, &here, 1, &there, 1, 0);
    return count > 0 ? (size_t)count : 0;
}
