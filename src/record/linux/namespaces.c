#include "record/namespaces.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/os/linux.h"
#include "store/model.h"

// ---- Clocks

int64_t recorder_clock_offset(void) {
    int64_t offset = 0;
    jd_read_monotonic_offset("self", &offset);
    return offset;
}

// The client is asked first, since the process may be gone by now. It cannot tell in a chroot
// without /proc, and writes nothing for a recorder that attaches.
int64_t process_clock_lead(const segment *shared, uint32_t pid) {
    char process[16];
    snprintf(process, sizeof process, "%" PRIu32, pid);
    int64_t offset = shared->header.monotonic_offset;
    if (!shared->header.has_monotonic_offset && !jd_read_monotonic_offset(process, &offset))
        return 0;
    if (offset <= -TIME_LIMIT || offset >= 2 * TIME_LIMIT) return 0;
    return offset - recorder_clock_offset();
}

// ---- Thread ids

// The line reads "NSpid:" and the thread's id in each namespace, the innermost last. Returns 0 if
// the thread has exited.
static uint32_t read_inner_id(uint32_t pid, uint32_t tid) {
    static const char label[] = "NSpid:\t";
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/status", pid, tid);
    FILE *status = fopen(path, "re");
    if (!status) return 0;
    char *line = NULL;
    size_t room = 0;
    uint32_t inner = 0;
    while (!inner && getline(&line, &room, status) > 0)
        if (strncmp(line, label, strlen(label)) == 0)
            inner = (uint32_t)strtoul(strrchr(line, '\t'), NULL, 10);
    free(line);
    fclose(status);
    return inner;
}

static void list_new_threads(thread_id_map *ids) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task", ids->pid);
    DIR *threads = opendir(path);
    if (!threads) return;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        uint32_t outer = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (!outer || jd_map_get(&ids->listed, outer)) continue;
        jd_map_put(&ids->listed, outer, 1);
        uint32_t inner = read_inner_id(ids->pid, outer);
        if (inner) jd_map_put(&ids->outer_ids, inner, outer);
    }
    closedir(threads);
}

static void remark_on_unmatched_thread(catalog *all) {
    catalog_source source = {.name = catalog_add_string(all, "thread ids")};
    for (uint32_t id = 1; id < catalog_end(all, TABLE_SOURCES); id++)
        if (catalog_get_source(all, id)->name == source.name) return;
    source.remark = catalog_add_string(
        all, "some threads in another PID namespace exited before they could be looked up; they "
             "have their own namespace's ids, no states, and any samples on a separate track");
    catalog_add_source(all, source);
}

uint32_t outer_thread_id(thread_id_map *ids, uint32_t inner_tid) {
    if (ids->pid == ids->inner_pid || !inner_tid) return inner_tid;
    if (inner_tid == ids->inner_pid) return ids->pid;
    // Even an id that is known may belong to a new thread by now.
    uint32_t outer = (uint32_t)jd_map_get(&ids->outer_ids, inner_tid);
    if (outer && read_inner_id(ids->pid, outer) == inner_tid) return outer;
    list_new_threads(ids);
    outer = (uint32_t)jd_map_get(&ids->outer_ids, inner_tid);
    if (outer) return outer;
    remark_on_unmatched_thread(ids->catalog);
    return inner_tid;
}

void thread_id_map_free(thread_id_map *ids) {
    jd_map_free(&ids->outer_ids);
    jd_map_free(&ids->listed);
}
