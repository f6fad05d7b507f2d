#include "record/perf/linux/running.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/map.h"
#include "record/mappings.h"

typedef struct {
    kernel_rings *rings;
    uint32_t pid;
    int64_t time; // from before any thread was watched, so that the rings' events all come later
    kernel_event_taker *take;
    void *context;
    jd_map watched;
} survey;

static void tell(const survey *process, kernel_event event) {
    event.time = process->time;
    event.pid = process->pid;
    process->take(process->context, &event);
}

// The line reads "TID (NAME) STATE ...", and a name may hold anything.
static void tell_of_thread(const survey *process, uint32_t tid, kernel_event_kind naming) {
    char path[64], line[128];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/stat", process->pid, tid);
    jd_read_small_file(path, line, sizeof line);
    char *name = strchr(line, '('), *end = strrchr(line, ')');
    if (!name || !end || !end[1]) return;
    *end = 0;
    tell(process, (kernel_event){naming, .tid = tid, .name = name + 1});
    tell(process, (kernel_event){KERNEL_STATE, .tid = tid,
                                 .state = end[2] == 'R' ? STATE_RUNNING : STATE_SLEEPING});
}

static int watch_new_threads(survey *process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task", process->pid);
    DIR *threads = opendir(path);
    if (!threads) return errno;
    int failure = 0;
    for (const struct dirent *entry; !failure && (entry = readdir(threads));) {
        uint32_t tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (!tid || jd_map_get(&process->watched, tid)) continue;
        jd_map_put(&process->watched, tid, 1);
        failure = rings_watch(process->rings, tid);
        if (!failure) tell_of_thread(process, tid, KERNEL_RENAME);
        if (failure == ESRCH) failure = 0;
    }
    closedir(threads);
    return failure;
}

void tell_of_code(uint32_t pid, int64_t time, kernel_event_taker *take, void *context) {
    mapping_array all = read_mappings(pid);
    for (size_t i = 0; i < all.count; i++) {
        const mapping *each = &all.items[i];
        if (!each->is_code) continue;
        mapped_file mapped = {.pid = pid,
                              .range = {each->start, each->end, each->offset},
                              .path = each->path,
                              .identity = {.device = each->device, .inode = each->inode},
                              .time = time};
        take(context, &(kernel_event){KERNEL_MAP, time, pid, pid, .mapped = mapped});
    }
    mappings_free(&all);
}

int watch_running_process(kernel_rings *rings, uint32_t pid, kernel_event_taker *take,
                          void *context) {
    survey process = {rings, pid, jd_monotonic_ns(), take, context, {0}};
    tell_of_thread(&process, pid, KERNEL_EXEC);
    // A second look finds the threads that were started by ones not yet watched. To watch a thread
    // twice is harmless: no sample reaches back before the one before it.
    int failure = watch_new_threads(&process);
    if (!failure) failure = watch_new_threads(&process);
    if (!failure) tell_of_code(pid, process.time, take, context);
    jd_map_free(&process.watched);
    return failure;
}
