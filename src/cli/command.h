// What the commands share. Most are made from an answer; see cli/question.c. Any other is a file
// that defines one of these, and a row in commands.c. A command's help, its part of the man page
// and its completion all come from that definition.
#ifndef JUDDER_CLI_COMMAND_H
#define JUDDER_CLI_COMMAND_H

#include "report/options.h"
#include "table/answer.h"

enum { EXIT_OK = 0, EXIT_REGRESSION = 1, EXIT_UNUSABLE = 2, EXIT_INCONCLUSIVE = 3 };

enum { MOST_FLAG_GROUPS = 7 };

// A `most_words` that means a program with its arguments, among which there are no flags of ours.
enum { PROGRAM_WORDS = -1 };

typedef struct command {
    const char *name, *purpose;
    const char *usage;   // after "judder NAME"
    const char *details; // a paragraph
    // These two end with a zeroed one.
    command_example examples[MOST_EXAMPLES + 1];
    flag_group groups[MOST_FLAG_GROUPS + 1];
    int least_words, most_words;
    // Gets the words that are no flags, and a NULL after them. Returns the exit status.
    int (*run)(const struct command *self, char **words, int count);
} command;

extern const command record_command, snapshot_command, view_command, compare_command, check_command,
    sql_command, convert_command, symbolize_command;

// The command that puts its line to an answer. It lasts as long as the process.
const command *command_for(const answer *which);
// In the order of the help, up to a NULL.
const command *const *all_commands(void);
// NULL if there is none.
const command *command_named(const char *name);

// Sets the command's options from its flags, and runs it or prints its help. `words` has room for
// one more.
int run_command(const command *self, char **words, int count);
void print_help(const command *self);

// For the groups of a command that prints tables.
extern format_options format_choices;
#define FORMAT_FLAGS                                                                               \
    { jd_format_flags, &format_choices }

// Writes a line to stderr, after "judder: ". Control characters in it are spelt out.
void warn(const char *format, ...) JUDDER_PRINTF_(1, 2);
// These warn, and return EXIT_UNUSABLE. The second also points at the command's help.
int refuse(const jd_error *error);
int refuse_usage(const command *self, const jd_error *error);

// The printer for results.
jd_printer *standard_output(void);
// A sink on it, in the format that was chosen.
jd_sink standard_sink(void);
// Ends the process's output. Returns `status`, or EXIT_UNUSABLE if some of it could not be written.
int finish_output(int status);

#endif
