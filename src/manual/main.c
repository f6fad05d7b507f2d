// A step of the build, run at the root of the sources: fill_template TEMPLATE OUTPUT
#include <string.h>

#include "base/macros.h"
#include "manual/fill.h"

static const struct {
    const char *line;
    void (*fill)(FILE *to);
} blanks[] = {
    {".\\\" @TITLE@\n", fill_title},
    {".\\\" @OVERVIEW@\n", fill_overview},
    {".\\\" @COMMANDS@\n", fill_commands},
    {"    # @COMMANDS@\n", fill_completion},
    {"<!-- @COMMANDS@ -->\n", fill_command_page},
    {"<!-- @TABLES@ -->\n", fill_table_page},
    {"<!-- @DIAGNOSTICS@ -->\n", fill_diagnostic_page},
    {"<!-- @OUTPUT_KEYS@ -->\n", fill_output_keys},
    {"<!-- @ROUTE_KEYS@ -->\n", fill_route_keys},
};

static void copy(FILE *from, FILE *to) {
    for (char line[256]; fgets(line, sizeof line, from);) {
        size_t i = 0;
        while (i < COUNT_OF(blanks) && strcmp(line, blanks[i].line) != 0) i++;
        if (i < COUNT_OF(blanks)) blanks[i].fill(to);
        else fputs(line, to);
    }
}

static int fail(const char *path) {
    perror(path);
    return 1;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: fill_template TEMPLATE OUTPUT\n", stderr);
        return 2;
    }
    if (!freopen(argv[1], "r", stdin)) return fail(argv[1]);
    if (!freopen(argv[2], "w", stdout)) return fail(argv[2]);
    copy(stdin, stdout);
    if (ferror(stdin)) return fail(argv[1]);
    return fflush(stdout) != 0 || ferror(stdout) ? fail(argv[2]) : 0;
}
