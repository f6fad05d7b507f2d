#include <stdio.h>
#include <string.h>

#include <judder/judder.h>

#include "cli/command.h"

static const command *const commands[] = {
    &record_command,  &snapshot_command, &view_command,      &info_command,    &report_command,
    &frames_command,  &explain_command,  &registers_command, &fences_command,  &locks_command,
    &compare_command, &check_command,    &sql_command,       &convert_command,
};

static void print_overview(FILE *to) {
    fputs("Judder is a real-time frame profiler.\n\nusage: judder COMMAND [ARGUMENTS]\n\n", to);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(to, "  %-10s %s\n", commands[i]->name, commands[i]->purpose);
    fputs("\n'judder COMMAND --help' has the options and an example.\n", to);
}

static int run_command(const char *name, char **words, int count) {
    const command *nearest = NULL;
    size_t least = 3;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        size_t distance = jd_edit_distance(name, commands[i]->name);
        if (distance == 0) return commands[i]->run(commands[i], words, count);
        if (distance < least) least = distance, nearest = commands[i];
    }
    if (nearest) warn("unknown command '%s'; did you mean %s?", name, nearest->name);
    else warn("unknown command '%s'; 'judder --help' lists the commands", name);
    return EXIT_UNUSABLE;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_UNUSABLE;
    }
    const char *first = argv[1];
    bool wants_help =
        strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0;
    int status = EXIT_OK;
    if (wants_help && argc > 2) status = run_command(argv[2], (char *[]){(char[]){"--help"}}, 1);
    else if (wants_help) print_overview(stdout);
    else if (strcmp(first, "--version") == 0) puts("judder " JUDDER_VERSION);
    else status = run_command(first, argv + 2, argc - 2);
    return finish_output(status);
}
