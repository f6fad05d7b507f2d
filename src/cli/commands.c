#include <string.h>

#include "cli/command.h"
#include "table/feature.h"

// The answers of the features come between these two lists.
static const command *const first_commands[] = {&record_command, &snapshot_command, &view_command};
static const command *const last_commands[] = {&compare_command, &check_command, &sql_command,
                                               &convert_command, &symbolize_command};

const command *const *all_commands(void) {
    static ARRAY(const command *) list;
    if (list.count) return list.items;
    for (size_t i = 0; i < COUNT_OF(first_commands); i++) ARRAY_PUSH(list, first_commands[i]);
    for (size_t i = 0; nth_command(i); i++) ARRAY_PUSH(list, command_for(nth_command(i)));
    for (size_t i = 0; i < COUNT_OF(last_commands); i++) ARRAY_PUSH(list, last_commands[i]);
    ARRAY_PUSH(list, NULL);
    return list.items;
}

const command *command_named(const char *name) {
    const command *const *each = all_commands();
    while (*each && strcmp((*each)->name, name) != 0) each++;
    return *each;
}
