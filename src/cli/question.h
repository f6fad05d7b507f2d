// Puts a command line to an answer.
#ifndef JUDDER_CLI_QUESTION_H
#define JUDDER_CLI_QUESTION_H

#include "cli/command.h"

// It lasts as long as the process.
const command *command_for(const answer *which);

#endif
