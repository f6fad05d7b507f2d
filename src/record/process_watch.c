#include "record/process_watch.h"

#include <string.h>

#include "base/os.h"
#include "os/files.h"
#include "record/pidfd.h"

void process_watch_start(process_watch *watch, catalog *all, int64_t origin) {
    *watch = (process_watch){.all = all, .origin = origin, .rows_seen = 1};
}

void process_watch_launched(process_watch *watch, uint32_t pid, const char *path) {
    const char *slash = strrchr(path, '/');
    watch->launched_pid = pid;
    watch->launched_name = slash ? slash + 1 : path;
}

static int64_t now_in_trace(const process_watch *watch) {
    return jd_monotonic_ns() - watch->origin;
}

static size_t find(const process_watch *watch, uint32_t pid) {
    size_t index = 0;
    while (index < watch->open.count && watch->open.items[index]->pid != pid) index++;
    return index;
}

static watched_process *add(process_watch *watch, uint32_t pid, int handle) {
    watched_process *process = jd_alloc(1, sizeof *process);
    *process = (watched_process){.pid = pid, .handle = handle, .ended_at = -1, .dying_since = -1};
    ARRAY_PUSH(watch->open, process);
    return process;
}

// ---- Processes that have ended

static void remember(process_watch *watch, uint32_t pid, process_end end) {
    ARRAY_PUSH(watch->past, end);
    jd_map_put(&watch->past_places, pid, watch->past.count);
}

static const process_end *recall(const process_watch *watch, uint32_t pid) {
    uint64_t place = jd_map_get(&watch->past_places, pid);
    return place ? &watch->past.items[place - 1] : NULL;
}

static void conclude(process_watch *watch, size_t index, process_end end) {
    watched_process *process = watch->open.items[index];
    // One that has failed is worth knowing of, even if it made no event.
    if (!process->rows.count && process_failed(end)) {
        catalog_process facts = {process->pid,
                                 .name = catalog_add_string(watch->all, process->program)};
        ARRAY_PUSH(process->rows, catalog_add_process(watch->all, facts));
    }
    for (size_t i = 0; i < process->rows.count; i++)
        catalog_set_process_end(watch->all, process->rows.items[i], end);
    remember(watch, process->pid, end);
    file_close(process->handle);
    ARRAY_FREE(process->rows);
    free(process);
    watch->open.items[index] = watch->open.items[--watch->open.count];
}

// A look costs some microseconds, so there is about one a millisecond at most, over all processes.
static void look_for_dying(const process_watch *watch, watched_process *process) {
    enum { LOOK_INTERVAL_MS = 20 };
    int64_t now = now_in_trace(watch);
    if (!process->has_client || now < process->next_look) return;
    process->next_look = now + (int64_t)GREATER(watch->open.count, LOOK_INTERVAL_MS) * 1000000;
    // An exec by another thread kills the main one, and the process lives on.
    if (!process_is_dying(process->pid)) process->dying_since = -1;
    else if (process->dying_since < 0) process->dying_since = now;
}

static int64_t time_of_ending(const process_watch *watch, const watched_process *process) {
    return process->dying_since >= 0 ? process->dying_since : now_in_trace(watch);
}

bool process_watch_has_ended(const process_watch *watch, watched_process *process) {
    if (process->ended_at >= 0) return true;
    uint32_t pid = process->pid;
    if (!process_has_ended(pid, process->handle)) {
        look_for_dying(watch, process);
        return false;
    }
    process->ended_at = time_of_ending(watch, process);
    int status;
    if (find_wait_status(pid, process->handle, &status))
        process->end = process_end_of_status(status, process->ended_at);
    return true;
}

static process_end end_of(const watched_process *process) {
    if (process->end.kind != END_UNKNOWN) return process->end;
    return process_end_of_report(process->exit_report, true, process->ended_at);
}

void process_watch_reaped(process_watch *watch, uint32_t pid, int status) {
    if (!watch->all) return;
    size_t index = find(watch, pid);
    if (index == watch->open.count) {
        remember(watch, pid, process_end_of_status(status, now_in_trace(watch)));
        return;
    }
    watched_process *process = watch->open.items[index];
    if (process->ended_at < 0) process->ended_at = time_of_ending(watch, process);
    process->end = process_end_of_status(status, process->ended_at);
}

// ---- Rows of the catalog

static void take_row(process_watch *watch, uint32_t row) {
    if (catalog_get_process(watch->all, row)->end_kind != END_UNKNOWN) return;
    uint32_t pid = catalog_get_process(watch->all, row)->pid;
    size_t index = find(watch, pid);
    if (index == watch->open.count) {
        int handle = pidfd_of(pid);
        const process_end *known = recall(watch, pid);
        if (handle < 0 && known) {
            catalog_set_process_end(watch->all, row, *known);
            return;
        }
        add(watch, pid, handle);
    }
    ARRAY_PUSH(watch->open.items[index]->rows, row);
}

static void take_new_rows(process_watch *watch) {
    while (watch->rows_seen < catalog_end(watch->all, TABLE_PROCESSES))
        take_row(watch, watch->rows_seen++);
}

void process_watch_update(process_watch *watch) {
    if (!watch->all) return;
    take_new_rows(watch);
    for (size_t i = watch->open.count; i-- > 0;) {
        watched_process *process = watch->open.items[i];
        if (!process->holds && process_watch_has_ended(watch, process))
            conclude(watch, i, end_of(process));
    }
}

// ---- Clients

watched_process *process_watch_hold(process_watch *watch, uint32_t pid, uint32_t image,
                                    int handle) {
    take_new_rows(watch);
    size_t index = find(watch, pid);
    watched_process *process = index < watch->open.count ? watch->open.items[index] : NULL;
    process_end known = {.kind = END_UNKNOWN};
    if (process && process->has_client && process->image != image) {
        // A brief process may have been reaped before either of its programs is met.
        known = process->end;
        conclude(watch, index, (process_end){END_EXEC, .time = now_in_trace(watch)});
        process = NULL;
    } else if (recall(watch, pid)) {
        known = *recall(watch, pid);
    }
    if (!process) {
        process = add(watch, pid, handle);
        if (process_has_ended(pid, handle)) process->end = known;
    } else {
        file_close(handle);
    }
    process->image = image;
    process->has_client = true;
    process->holds++;
    return process;
}

void process_watch_release(watched_process *process, const segment_header *header) {
    uint32_t exit_report = header->exit_report;
    memcpy(process->program, header->process.program, sizeof process->program - 1);
    process->exit_report = GREATER(process->exit_report, exit_report);
    process->holds--;
}

// A launcher or a script has no row, since it made no event. But if it failed, so did the run.
static void add_failed_launcher(process_watch *watch) {
    uint32_t pid = watch->launched_pid;
    const process_end *end = pid ? recall(watch, pid) : NULL;
    if (!end || !process_failed(*end) || passes_on_failure(watch->all, pid, *end)) return;
    uint32_t rows = catalog_end(watch->all, TABLE_PROCESSES);
    // With no process at all there is no run to speak of.
    if (rows == 1) return;
    for (uint32_t row = 1; row < rows; row++)
        if (catalog_get_process(watch->all, row)->pid == pid) return;
    catalog_process facts = {pid, .name = catalog_add_string(watch->all, watch->launched_name)};
    catalog_set_process_end(watch->all, catalog_add_process(watch->all, facts), *end);
}

void process_watch_finish(process_watch *watch) {
    process_watch_update(watch);
    while (watch->open.count) conclude(watch, 0, (process_end){END_RUNNING, .time = -1});
    add_failed_launcher(watch);
    ARRAY_FREE(watch->open);
    ARRAY_FREE(watch->past);
    jd_map_free(&watch->past_places);
}
