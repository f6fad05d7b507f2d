#include <string.h>

#include "cli/command.h"
#include "manual/fill.h"
#include "store/model.h"

static void put_kinds(FILE *to) {
    const char *before = "";
    for (const track_kind_info *kind = track_kinds; kind < track_kinds + TRACK_KINDS; kind++) {
        if (!kind->is_public || kind->form != FORM_ZONES) continue;
        fprintf(to, "%s%s", before, kind->name);
        before = "|";
    }
}

// In the notation that the template describes.
static void put_flag(FILE *to, const char *name, const flag *row) {
    fprintf(to, "\n            '%s", name);
    if (row->type != FLAG_SWITCH) {
        fputc('=', to);
        const char *value = row->value_name;
        if (row->type == FLAG_WORDS) fputs("FILES", to);
        else if (strcmp(value, "KIND") == 0) put_kinds(to);
        else if (row->type == FLAG_CHOICE || strcmp(value, "FILE") == 0 ||
                 strcmp(value, "DIR") == 0)
            fputs(value, to);
    }
    fputc('\'', to);
}

void fill_completion(FILE *to) {
    fputs("    commands='", to);
    for (const command *const *each = all_commands(); *each; each++)
        fprintf(to, "%s%s", each == all_commands() ? "" : " ", (*each)->name);
    fputs("'\n    case $1 in\n", to);
    for (const command *const *each = all_commands(); *each; each++) {
        int most = (*each)->most_words;
        fprintf(to, "    %s)\n        operand=%s flags=(", (*each)->name,
                most == PROGRAM_WORDS ? "PROGRAM"
                : most                ? "FILE"
                                      : "''");
        for (const flag_group *group = (*each)->groups; group->flags; group++)
            for (const flag *row = group->flags; row->name; row++) {
                put_flag(to, row->name, row);
                if (row->alias) put_flag(to, row->alias, row);
            }
        fputs(")\n        ;;\n", to);
    }
    fputs("    esac\n", to);
}
