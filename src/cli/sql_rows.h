// Prints the result of `judder sql`, of any length, in the same memory.
#ifndef JUDDER_CLI_SQL_ROWS_H
#define JUDDER_CLI_SQL_ROWS_H

#include "base/table.h"
#include "sql/statement.h"

// Runs the statement to its end, and warns if it fails. Returns the exit status.
int print_result(sql_statement *statement, output_format format);

#endif
