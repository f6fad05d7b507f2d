// Fills the templates of the man page and of the bash completion from the table of commands.
#ifndef JUDDER_MANUAL_FILL_H
#define JUDDER_MANUAL_FILL_H

#include <stdio.h>

// Each writes what stands in place of one line of a template.
void fill_title(FILE *to);
void fill_overview(FILE *to);
void fill_commands(FILE *to);
void fill_completion(FILE *to);

#endif
