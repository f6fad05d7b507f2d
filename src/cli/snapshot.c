#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "event/ring.h"
#include "formats/export/export.h"

typedef struct {
    const char *output;
    optional_number pid;
    bool force;
} snapshot_options;

static snapshot_options given;

static bool is_ring(const char *path) {
    char magic[RING_MAGIC_BYTES + 1];
    jd_read_small_file(path, magic, sizeof magic);
    return strcmp(magic, RING_MAGIC) == 0;
}

// The ring is among the files that the process has mapped to write to. Its path is as that process
// sees it, which may be in a container.
static bool find_ring(int64_t pid, char path[PATH_MAX], jd_error *error) {
    char line[PATH_MAX];
    snprintf(path, PATH_MAX, "/proc/%" PRId64 "/maps", pid);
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
        snprintf(path, PATH_MAX, "/proc/%" PRId64 "/root%.4000s", pid, file);
        is_found = is_ring(path);
    }
    fclose(maps);
    return is_found || jd_fail(error,
                               "process %" PRId64
                               " has no ring; start it with JUDDER_RING=FILE, or attach to it "
                               "with 'judder record --pid'",
                               pid);
}

static bool name_ring(const char *name, char path[PATH_MAX], jd_error *error) {
    snprintf(path, PATH_MAX, "%s", name);
    if (access(path, R_OK) != 0) return jd_fail(error, "cannot read %s: %s", path, strerror(errno));
    return is_ring(path) ||
           jd_fail(error, "%s is not a ring; 'judder convert' saves other traces", path);
}

static void choose_free_name(char name[PATH_MAX]) {
    for (int number = 1; number == 1 || access(name, F_OK) == 0; number++)
        snprintf(name, PATH_MAX, "snapshot-%d.judder", number);
}

static const flag flags[] = {
    {"--output", FLAG_TEXT, offsetof(snapshot_options, output), "FILE",
     .help = "the trace to write (default: a new snapshot-N.judder, whose name is printed)",
     .alias = "-o"},
    {"--pid", FLAG_COUNT, offsetof(snapshot_options, pid), "PID",
     .help = "the ring of this running program"},
    {"--force", FLAG_SWITCH, offsetof(snapshot_options, force), NULL,
     .help = "replace a file of another kind"},
    {0},
};

static int run_snapshot(const command *self, char **words, int count) {
    jd_error error = {"give a ring's file or --pid"};
    if (count + given.pid.given != 1) return refuse_usage(self, &error);
    char ring[PATH_MAX], output[PATH_MAX];
    if (count ? !name_ring(words[0], ring, &error) : !find_ring(given.pid.value, ring, &error))
        return refuse(&error);
    if (given.output) snprintf(output, sizeof output, "%s", given.output);
    else choose_free_name(output);

    char format[] = "--format=judder", force[] = "--force", end_of_flags[] = "--";
    char *all[6] = {0};
    int used = 0;
    if (!format_for_path(output)) all[used++] = format;
    if (given.force) all[used++] = force;
    all[used++] = end_of_flags;
    all[used++] = ring;
    all[used++] = output;
    int status = run_command(&convert_command, all, used);
    if (status == EXIT_OK && !given.output) jd_print(standard_output(), "%s\n", output);
    return status;
}

const command snapshot_command = {
    .name = "snapshot",
    .purpose = "Save what a flight recorder holds now, while its program runs on",
    .usage = "(RING | --pid PID) [OPTIONS]",
    .details = "A program that was started with JUDDER_RING=FILE keeps its latest events in that "
               "file. The extension of the output chooses its format, as in convert.",
    .examples = {{"By the file of the ring", "game.ring -o hitch.judder"},
                 {"By the process", "--pid 4242"}},
    .groups = {{flags, &given}},
    .most_words = 1,
    .run = run_snapshot,
};
