#include "cli/command.h"

const command *const commands[] = {
    &record_command,  &snapshot_command, &view_command,      &info_command,    &report_command,
    &frames_command,  &explain_command,  &registers_command, &fences_command,  &locks_command,
    &compare_command, &check_command,    &sql_command,       &convert_command, NULL,
};
