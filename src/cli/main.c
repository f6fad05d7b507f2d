#include <stdio.h>
#include <string.h>

#include <judder/judder.h>

#include "cli/command.h"
#include "os/files.h"

static void print_overview(FILE *to) {
    fputs("Judder is a real-time frame profiler.\n\n"
          "usage: judder COMMAND [ARGUMENTS]\n"
          "       judder help [COMMAND]\n"
          "       judder --version\n\n"
          "Commands:\n",
          to);
    for (const command *const *each = all_commands(); *each; each++)
        fprintf(to, "  %-10s %s\n", (*each)->name, (*each)->purpose);
    fputs("\nExample:\n"
          "    judder record -o run.judder -- ./game\n"
          "    judder view run.judder\n\n"
          "'judder COMMAND --help' has its options and examples, and 'man judder' has all.\n",
          to);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

// What other tools call a command. It is suggested and not taken, so the word stays free.
static const char *own_word_for(const char *name) {
    static const char *const words[][2] = {
        {"run", "record"},   {"attach", "record"},  {"open", "view"},      {"stats", "report"},
        {"diff", "compare"}, {"import", "convert"}, {"export", "convert"}, {"query", "sql"},
        {"-v", "--version"}, {"-V", "--version"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(name, words[i][0]) == 0) return words[i][1];
    return name;
}

// Warns and returns NULL if there is none.
static const command *find_command(const char *name) {
    if (command_named(name)) return command_named(name);
    suggestion nearest = {.typed = own_word_for(name)};
    for (const command *const *each = all_commands(); *each; each++)
        jd_consider(&nearest, (*each)->name, strlen((*each)->name));
    const char *const others[] = {*name == '-' ? "--help" : "help", "--version"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        jd_consider(&nearest, others[i], strlen(others[i]));

    const char *what = *name == '-' ? "option" : "command";
    if (*nearest.hint) warn("unknown %s '%s'%s", what, name, nearest.hint);
    else if (strchr(name, '.') && path_is_readable(name))
        warn("unknown command '%s'; did you mean judder view %s?", name, name);
    else warn("unknown %s '%s'; 'judder --help' lists the commands", what, name);
    return NULL;
}

static int dispatch(char **words, int count) {
    bool wants_help = asks_for_help(words[0]);
    if (strcmp(words[0], "--version") == 0) {
        puts("judder " JUDDER_VERSION);
    } else if (wants_help && (count == 1 || asks_for_help(words[1]) || *words[1] == '-')) {
        print_overview(stdout);
    } else {
        const command *chosen = find_command(wants_help ? words[1] : words[0]);
        if (!chosen) return EXIT_UNUSABLE;
        if (!wants_help) return run_command(chosen, words + 1, count - 1);
        print_help(chosen);
    }
    return EXIT_OK;
}

int main(int argc, char **argv) {
    if (argc > 1) return finish_output(dispatch(argv + 1, argc - 1));
    print_overview(stderr);
    return EXIT_UNUSABLE;
}
