// Which run a process belongs to, by what /proc says of its ancestors.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/os.h"

enum {
    STATE_FIELD = 3,
    PARENT_FIELD = 4,
    SESSION_FIELD = 6,
    THREAD_COUNT_FIELD = 20,
    START_TIME_FIELD = 22
};
enum { STAT_SIZE = 1024 };

// Empty if it cannot be read. A `pid` of 0 is this process.
static const char *stat_text(uint64_t pid, int wanted, char fields[STAT_SIZE]) {
    char path[48] = "/proc/self/stat";
    if (pid) snprintf(path, sizeof path, "/proc/%" PRIu64 "/stat", pid);
    jd_read_small_file(path, fields, STAT_SIZE);
    // The second field is the name, which is in brackets and may have anything in it.
    const char *at = strrchr(fields, ')');
    for (int field = STATE_FIELD; at && field <= wanted; field++) at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

static uint64_t stat_field(uint64_t pid, int wanted) {
    char fields[STAT_SIZE];
    return strtoull(stat_text(pid, wanted, fields), NULL, 10);
}

// This is the environment that it was started with, whatever it has set since.
static bool was_started_with(uint64_t pid, const char *name) {
    char path[48], *entry = NULL;
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/environ", pid);
    FILE *environment = fopen(path, "re");
    if (!environment) return false;
    size_t room = 0, size = strlen(name);
    bool is_found = false;
    while (!is_found && getdelim(&entry, &room, 0, environment) > 0)
        is_found = strncmp(entry, name, size) == 0 && entry[size] == '=' && entry[size + 1];
    free(entry);
    fclose(environment);
    return is_found;
}

// The numbers of a name, in order. An id is used again, and in a container at once, but not with
// the same time of its start.
enum { RUN_PID, RUN_START, RUN_BOOT, RUN_SESSION, RUN_IS_ORPHAN, RUN_NUMBERS };

void jd_os_name_run(const char *variable, char *name, size_t size) {
    uint64_t outermost = 0, parent;
    while ((parent = stat_field(outermost, PARENT_FIELD)) && was_started_with(parent, variable))
        outermost = parent;
    uint64_t pid = outermost ? outermost : (uint64_t)getpid();
    uint64_t session = stat_field(outermost, SESSION_FIELD);
    // A process leaves its parent's session only by starting one of its own.
    bool is_orphan = parent && session != pid && session != stat_field(parent, SESSION_FIELD);
    snprintf(name, size, "%" PRIu64 "-%" PRIu64 "-%" PRIu64 "-%" PRIu64 "-%d", pid,
             stat_field(outermost, START_TIME_FIELD), jd_monotonic_clock_id(), session, is_orphan);
}

// Returns false for a name that a user has given.
static bool read_run_name(const char *name, uint64_t numbers[RUN_NUMBERS]) {
    for (int i = 0; i < RUN_NUMBERS; i++) {
        char *rest;
        numbers[i] = strtoull(name, &rest, 10);
        if (rest == name || *rest != (i + 1 < RUN_NUMBERS ? '-' : 0)) return false;
        name = rest + 1;
    }
    return true;
}

// The line of its ancestors is broken if one has ended, or does not let its environment be read.
bool jd_os_may_continue_run(const char *earlier, const char *own) {
    uint64_t first[RUN_NUMBERS], second[RUN_NUMBERS];
    if (!read_run_name(earlier, first) || !read_run_name(own, second)) return false;
    if (first[RUN_BOOT] != second[RUN_BOOT]) return false;
    if (second[RUN_IS_ORPHAN] && first[RUN_SESSION] == second[RUN_SESSION]) return true;
    char fields[STAT_SIZE];
    return stat_field(first[RUN_PID], START_TIME_FIELD) == first[RUN_START] &&
           *stat_text(first[RUN_PID], STATE_FIELD, fields) != 'Z';
}

bool jd_os_is_single_threaded(void) { return stat_field(0, THREAD_COUNT_FIELD) == 1; }

// setenv() would race with another thread's getenv().
void jd_os_pass_on(const char *variable, const char *value) {
    if (jd_os_is_single_threaded()) setenv(variable, value, 1);
}
