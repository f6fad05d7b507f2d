#include "record/attach.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/threads.h"
#include "record/mappings.h"
#include "record/pidfd.h"

// For a program that has only just been started.
enum { START_PATIENCE_NS = 1000000000, LOOK_INTERVAL_NS = 10000000 };
enum { FILE_BYTES = ATTACH_AREA_BYTES + sizeof(segment) };

static segment *segment_behind(attach_area *area) {
    return (void *)((char *)area + ATTACH_AREA_BYTES);
}

static void close_area(attached_area *one) {
    if (one->area) munmap(one->area, FILE_BYTES);
    close(one->file);
}

// ---- Finding the attach areas

static const char *why_taken(uint32_t reader) {
    switch (reader) {
    case READER_FILE: return "writes its events to a file of its own";
    case READER_REMOTE: return "sends its events to a remote recorder";
    case READER_RING:
        return "has its flight recorder on; 'judder snapshot --pid' saves what that has";
    default: return "is being recorded already";
    }
}

// An attach area that is not ready yet is passed over.
static bool own_area(attachment *to, int directory, const char *name, jd_error *error) {
    attached_area one = {.file = openat(directory, name, O_RDWR | O_CLOEXEC)};
    if (one.file < 0) return true;
    uint32_t version = 0;
    if (pread(one.file, &version, sizeof version, 0) == sizeof version &&
        version == SEGMENT_VERSION)
        one.area = map_sealed_file(one.file, FILE_BYTES, 0);
    bool is_taken =
        one.area && (flock(one.file, LOCK_EX | LOCK_NB) != 0 || one.area->reader > READER_ATTACHED);
    if (is_taken) jd_fail(error, "process %" PRIu32 " %s", to->pid, why_taken(one.area->reader));
    else if (version > SEGMENT_VERSION)
        jd_fail(error, "process %" PRIu32 " has a newer libjudder; upgrade judder", to->pid);
    if (one.area && !is_taken) ARRAY_PUSH(to->areas, one);
    else close_area(&one);
    return !is_taken && version <= SEGMENT_VERSION;
}

static bool cannot_look(const attachment *to, jd_error *error) {
    if (errno == ENOENT) return jd_fail(error, "there is no process %" PRIu32, to->pid);
    return jd_fail(error,
                   "cannot look into process %" PRIu32 ": %s; it has to be of the same user, and "
                   "must not be set-uid",
                   to->pid, strerror(errno));
}

static bool find_areas(attachment *to, jd_error *error) {
    static const char wanted[] = "/memfd:" ATTACH_AREA_NAME " ";
    char path[32], target[sizeof wanted - 1];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/fd", to->pid);
    DIR *files = opendir(path);
    if (!files) return cannot_look(to, error);
    bool goes_on = true;
    for (const struct dirent *entry; goes_on && (entry = readdir(files));) {
        ssize_t size = readlinkat(dirfd(files), entry->d_name, target, sizeof target);
        if (size < 0 && errno == EACCES) goes_on = cannot_look(to, error);
        if (size == sizeof target && memcmp(target, wanted, sizeof target) == 0)
            goes_on = own_area(to, dirfd(files), entry->d_name, error);
    }
    closedir(files);
    return goes_on;
}

static bool explain_no_area(const attachment *to, jd_error *error) {
    mapping_array all = read_mappings(to->pid);
    const char *why = "is not linked with libjudder; if it is a wrapper, give the program's own id";
    for (size_t i = 0; i < all.count; i++) {
        if (strstr(all.items[i].path, "/memfd:judder "))
            why = "was started by 'judder record', and has no other reader";
        if (strstr(all.items[i].path, "/memfd:" ATTACH_AREA_NAME " "))
            why = "has closed the descriptor through which a recorder attaches";
    }
    mappings_free(&all);
    return jd_fail(error, "process %" PRIu32 " %s", to->pid, why);
}

// ---- Asking

static bool shares_process_ids(uint32_t pid) {
    char path[32];
    struct stat theirs, ours;
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/ns/pid", pid);
    return stat(path, &theirs) == 0 && stat("/proc/self/ns/pid", &ours) == 0 &&
           theirs.st_ino == ours.st_ino;
}

bool attach_start(attachment *to, uint32_t pid, jd_clock clock, bool needs_client,
                  jd_error *error) {
    *to = (attachment){.pid = pid};
    int64_t began = jd_monotonic_ns();
    bool goes_on;
    while ((goes_on = find_areas(to, error)) && !to->areas.count && needs_client) {
        if (jd_monotonic_ns() - began > START_PATIENCE_NS) return explain_no_area(to, error);
        sleep_for(LOOK_INTERVAL_NS);
    }
    for (size_t i = 0; i < to->areas.count && goes_on; i++) {
        attach_area *area = to->areas.items[i].area;
        area->recorder_pid = shares_process_ids(pid) ? (uint32_t)getpid() : 0;
        area->clock = clock;
        area->is_withdrawn = false;
        area->asked++;
    }
    if (goes_on) return true;
    for (size_t i = 0; i < to->areas.count; i++) close_area(&to->areas.items[i]);
    ARRAY_FREE(to->areas);
    return false;
}

bool attach_accept(attachment *to, arrival *out) {
    for (size_t i = 0; i < to->areas.count; i++) {
        attached_area *one = &to->areas.items[i];
        attach_area *area = one->area;
        if (one->has_answered) continue;
        if (area->answered != area->asked) {
            jd_divert_events(area, segment_behind(area));
            continue;
        }
        one->has_answered = true;
        *out = (arrival){.pid = to->pid, .handle = pidfd_of(to->pid), .has_past = true};
        if (area->answer == ANSWER_TAKEN) jd_fail(&out->problem, "it %s", why_taken(area->reader));
        else if (area->answer != ANSWER_YES)
            jd_fail(&out->problem, "it could not map %zu MB to share", sizeof(segment) >> 20);
        else if (!(out->shared = map_sealed_file(one->file, sizeof(segment), ATTACH_AREA_BYTES)))
            jd_fail(&out->problem, "its shared memory cannot be mapped: %s", strerror(errno));
        return true;
    }
    return false;
}

void attach_finish(attachment *to) {
    for (size_t i = 0; i < to->areas.count; i++) {
        attach_area *area = to->areas.items[i].area;
        segment *shared = segment_behind(area);
        area->is_withdrawn = true;
        uint32_t session = jd_session_of(shared);
        if (area->reader == READER_ATTACHED) jd_end_session(shared, session);
        jd_divert_events(area, shared);
        close_area(&to->areas.items[i]);
    }
    ARRAY_FREE(to->areas);
}
