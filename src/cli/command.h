// What the commands share. A command is a file that defines one of these, and a row in main.c.
#ifndef JUDDER_CLI_COMMAND_H
#define JUDDER_CLI_COMMAND_H

#include "base/memory.h"
#include "report/options.h"

enum { EXIT_OK = 0, EXIT_REGRESSION = 1, EXIT_UNUSABLE = 2, EXIT_INCONCLUSIVE = 3 };

typedef struct command {
    const char *name, *purpose;
    const char *usage, *example; // after "judder NAME"
    // Returns the exit status.
    int (*run)(const struct command *self, char **words, int count);
} command;

extern const command record_command, snapshot_command, view_command, info_command, report_command,
    frames_command, explain_command, registers_command, fences_command, locks_command,
    compare_command, check_command, sql_command, convert_command;

// Writes a line to stderr, after "judder: ". Control characters in it are spelt out.
void warn(const char *format, ...) JUDDER_PRINTF_(1, 2);
// These warn, and return EXIT_UNUSABLE. The second also points at the command's help.
int refuse(const jd_error *error);
int refuse_usage(const command *self, const jd_error *error);

// Takes the flags out of `words` and returns how many other words there are. It handles --help and
// bad usage itself, and then ends the process. `most` of -1 means a program with its arguments.
int parse_command_line(const command *self, const flag_group *groups, char **words, int count,
                       int least, int most);

// The printer for results.
jd_printer *standard_output(void);
// Ends the process's output. Returns `status`, or EXIT_UNUSABLE if some of it could not be written.
int finish_output(int status);

#endif
