// Writes the rows of a statement to a sink.
#ifndef JUDDER_SQL_RESULT_H
#define JUDDER_SQL_RESULT_H

#include "sql/statement.h"

// Returns how the statement ended, or SQL_ROW if `should_stop` has said so. Only a result that is
// whole closes its JSON array, so one that breaks off does not parse.
sql_progress put_result(jd_sink *out, sql_statement *statement, bool (*should_stop)(void),
                        bool *has_put_rows, jd_error *error);

#endif
