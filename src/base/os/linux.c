// The rest of base/os.h on Linux. The raw calls are no cancellation points, as their wrappers are.
#include "base/os/linux.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/macros.h"
#include "base/os.h"

size_t jd_read_small_file(const char *path, char *text, size_t size) {
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long got = file >= 0 ? syscall(SYS_read, file, text, size - 1) : 0;
    if (file >= 0) syscall(SYS_close, file);
    text[GREATER(got, 0)] = 0;
    return (size_t)GREATER(got, 0);
}

// Linux withdraws the TSC from its list of clocks once it has seen it drift or differ between CPUs.
bool jd_ask_about_tsc(bool *is_trusted) {
    char list[256];
    bool is_listed = jd_read_small_file(
        "/sys/devices/system/clocksource/clocksource0/available_clocksource", list, sizeof list);
    *is_trusted = strncmp(list, "tsc ", 4) == 0 || strstr(list, " tsc ");
    return is_listed;
}

// A container may have the clock of its machine with an offset.
uint64_t jd_monotonic_clock_id(void) {
    char text[256];
    size_t size = jd_read_small_file("/proc/sys/kernel/random/boot_id", text, 64);
    if (!size) return 0;
    size += jd_read_small_file("/proc/self/timens_offsets", text + size, sizeof text - size);
    return jd_hash_bytes(text, size) | 1;
}

enum { PROC_PATH_SIZE = 64 };

// This may run after a fork, which rules out snprintf.
static const char *proc_path(char path[PROC_PATH_SIZE], const char *process, const char *file) {
    stpcpy(stpcpy(stpcpy(path, "/proc/"), process), file);
    return path;
}

// After unshare(), a process has made a time namespace for its children and is not in it.
static bool shares_clock_with_children(const char *process) {
    char path[PROC_PATH_SIZE], own[32] = "", theirs[32] = "";
    syscall(SYS_readlinkat, AT_FDCWD, proc_path(path, process, "/ns/time"), own, sizeof own);
    syscall(SYS_readlinkat, AT_FDCWD, proc_path(path, process, "/ns/time_for_children"), theirs,
            sizeof theirs);
    return memcmp(own, theirs, sizeof own) == 0;
}

// The file is about the process's children. It starts with "monotonic SECONDS NANOSECONDS".
bool jd_read_monotonic_offset(const char *process, int64_t *ns) {
    static const char label[] = "monotonic";
    char path[PROC_PATH_SIZE], text[128], *rest;
    jd_read_small_file(proc_path(path, process, "/timens_offsets"), text, sizeof text);
    if (strncmp(text, label, strlen(label)) != 0 || !shares_clock_with_children(process))
        return false;
    int64_t seconds = strtoll(text + strlen(label), &rest, 10);
    *ns = seconds * 1000000000 + strtoll(rest, NULL, 10);
    return true;
}

const char *jd_environment(const char *name) { return secure_getenv(name); }

void jd_futex_wait(_Atomic uint32_t *word, uint32_t seen, long timeout_ns) {
    struct timespec timeout = {0, timeout_ns};
    syscall(SYS_futex, word, FUTEX_WAIT, seen, &timeout, NULL, 0);
}

void jd_futex_wake(_Atomic uint32_t *word, int sleepers) {
    syscall(SYS_futex, word, FUTEX_WAKE, sleepers, NULL, NULL, 0);
}
