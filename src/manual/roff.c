#include <judder/judder.h>

#include "cli/command.h"
#include "manual/fill.h"

// Hyphens and quotes are those of ASCII, so that what is copied from the page runs.
static void put_text(FILE *to, const char *text) {
    if (*text == '.') fputs("\\&", to);
    for (; *text; text++) switch (*text) {
        case '-': fputs("\\-", to); break;
        case '\'': fputs("\\(aq", to); break;
        case '"': fputs("\\(dq", to); break;
        case '\\': fputs("\\e", to); break;
        default: fputc(*text, to);
        }
}

static void put_between(FILE *to, const char *before, const char *text, const char *after) {
    fputs(before, to);
    put_text(to, text);
    fputs(after, to);
}

void fill_title(FILE *to) {
    fputs(".TH JUDDER 1 \"\" \"Judder " JUDDER_VERSION "\" \"User Commands\"\n", to);
}

void fill_overview(FILE *to) {
    for (const command *const *each = all_commands(); *each; each++) {
        put_between(to, ".TP 11\n.B ", (*each)->name, "\n");
        put_between(to, "", (*each)->purpose, "\n");
    }
}

static void put_flag(FILE *to, const flag *row) {
    fputs(".TP 4\n", to);
    if (row->alias) put_between(to, "\\fB", row->alias, "\\fR, ");
    put_between(to, "\\fB", row->name, "\\fR");
    if (row->value_name)
        put_between(to, row->type == FLAG_CHOICE ? " \\fR" : " \\fI", row->value_name, "\\fR");
    put_between(to, "\n", row->help, "\n");
}

static void put_command(FILE *to, const command *shown) {
    put_between(to, ".SS ", shown->name, "\n");
    put_between(to, "\\fBjudder ", shown->name, "\\fR ");
    put_between(to, "", shown->usage, "\n.PP\n");
    put_between(to, "", shown->purpose, ". ");
    put_between(to, "", shown->details, "\n");
    for (const flag_group *group = shown->groups; group->flags; group++)
        for (const flag *row = group->flags; row->name; row++) put_flag(to, row);
    fputs(".PP\nExamples:\n", to);
    for (const command_example *example = shown->examples; example->words; example++) {
        put_between(to, ".RS 4\n# ", example->purpose, "\n.br\n");
        put_between(to, "\\fBjudder ", shown->name, " ");
        put_between(to, "", example->words, "\\fR\n.RE\n");
    }
}

void fill_commands(FILE *to) {
    for (const command *const *each = all_commands(); *each; each++) put_command(to, *each);
}
