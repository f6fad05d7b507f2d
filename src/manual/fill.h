// Fills the templates of the man page, the bash completion and the generated pages of the manual.
#ifndef JUDDER_MANUAL_FILL_H
#define JUDDER_MANUAL_FILL_H

#include <stdio.h>

// Each writes what stands in place of one line of a template.
void fill_title(FILE *to);
void fill_overview(FILE *to);
void fill_commands(FILE *to);
void fill_completion(FILE *to);
void fill_command_page(FILE *to);
void fill_table_page(FILE *to);
void fill_diagnostic_page(FILE *to);
void fill_output_keys(FILE *to);
void fill_route_keys(FILE *to);

#endif
