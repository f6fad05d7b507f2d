// Which run a process belongs to, by what /proc says of its ancestors.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/os.h"

enum { PARENT_FIELD = 4, THREAD_COUNT_FIELD = 20, START_TIME_FIELD = 22 };

// 0 if it cannot be read. `process` is an id, or "self".
static uint64_t stat_field(const char *process, int wanted) {
    char path[48], fields[1024];
    snprintf(path, sizeof path, "/proc/%s/stat", process);
    jd_read_small_file(path, fields, sizeof fields);
    // The second field is the name, which is in brackets and may have anything in it.
    const char *at = strrchr(fields, ')');
    for (int field = 3; at && field <= wanted; field++) at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

// This is the environment that it was started with, whatever it has set since.
static bool was_started_with(const char *process, const char *name, const char *value) {
    char path[48], *entry = NULL;
    snprintf(path, sizeof path, "/proc/%s/environ", process);
    FILE *environment = fopen(path, "re");
    if (!environment) return false;
    size_t room = 0, size = strlen(name);
    bool is_found = false;
    while (!is_found && getdelim(&entry, &room, 0, environment) > 0)
        is_found = strncmp(entry, name, size) == 0 && entry[size] == '=' &&
                   strcmp(entry + size + 1, value) == 0;
    free(entry);
    fclose(environment);
    return is_found;
}

// An id is used again, and in a container at once, but not with the same time of its start.
void jd_os_name_run(const char *variable, const char *value, char name[OS_RUN_NAME_SIZE]) {
    char outermost[24] = "self", parent[24];
    uint64_t id = (uint64_t)getpid();
    for (uint64_t above; (above = stat_field(outermost, PARENT_FIELD)) != 0; id = above) {
        snprintf(parent, sizeof parent, "%" PRIu64, above);
        if (!was_started_with(parent, variable, value)) break;
        memcpy(outermost, parent, sizeof outermost);
    }
    snprintf(name, OS_RUN_NAME_SIZE, "%" PRIu64 "-%" PRIu64 "-%" PRIx64, id,
             stat_field(outermost, START_TIME_FIELD), jd_monotonic_clock_id());
}

bool jd_os_is_single_threaded(void) { return stat_field("self", THREAD_COUNT_FIELD) == 1; }

// setenv() would race with another thread's getenv().
void jd_os_pass_on(const char *variable, const char *value) {
    if (jd_os_is_single_threaded()) setenv(variable, value, 1);
}
