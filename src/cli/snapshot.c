#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "formats/export/export.h"
#include "os/files.h"
#include "record/ring_file.h"

typedef struct {
    const char *output;
    optional_number pid;
    bool force;
} snapshot_options;

static snapshot_options given;

static bool name_ring(const char *name, char path[PATH_SIZE], jd_error *error) {
    snprintf(path, PATH_SIZE, "%s", name);
    if (!path_is_readable(path)) return jd_fail(error, "cannot read %s: %s", path, strerror(errno));
    return is_ring_file(path) ||
           jd_fail(error, "%s is not a ring; 'judder convert' saves other traces", path);
}

static void choose_free_name(char name[PATH_SIZE]) {
    for (int number = 1; number == 1 || facts_of_path(name).exists; number++)
        snprintf(name, PATH_SIZE, "snapshot-%d.judder", number);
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
    if (count != (given.pid.given ? 0 : 1)) return refuse_usage(self, &error);
    char ring[PATH_SIZE], output[PATH_SIZE];
    if (count ? !name_ring(words[0], ring, &error) : !find_ring_file(given.pid.value, ring, &error))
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
