#include "record/ring_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "event/ring.h"

bool is_ring_file(const char *path) {
    char magic[RING_MAGIC_BYTES + 1];
    jd_read_small_file(path, magic, sizeof magic);
    return strcmp(magic, RING_MAGIC) == 0;
}

// The ring is among the files that the process has mapped to write to. Its path is as that process
// sees it, which may be in a container.
bool find_ring_file(int64_t pid, char path[PATH_SIZE], jd_error *error) {
    char line[PATH_SIZE];
    snprintf(path, PATH_SIZE, "/proc/%" PRId64 "/maps", pid);
    FILE *maps = fopen(path, "re");
    if (!maps && errno == ENOENT) return jd_fail(error, "there is no process %" PRId64, pid);
    if (!maps)
        return jd_fail(error, "cannot look into process %" PRId64 ": %s", pid, strerror(errno));
    bool is_found = false;
    while (!is_found && fgets(line, sizeof line, maps)) {
        const char *file = strchr(line, '/');
        line[strcspn(line, "\n")] = 0;
        if (!file || !strstr(line, " rw-s 00000000 ") ||
            (strncmp(file, "/dev/", 5) == 0 && strncmp(file, "/dev/shm/", 9) != 0))
            continue;
        snprintf(path, PATH_SIZE, "/proc/%" PRId64 "/root%.4000s", pid, file);
        is_found = is_ring_file(path);
    }
    fclose(maps);
    return is_found || jd_fail(error,
                               "process %" PRId64
                               " has no ring; start it with JUDDER_RING=FILE, or attach to it "
                               "with 'judder record --pid'",
                               pid);
}
