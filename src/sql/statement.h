// Runs one SQL statement on a trace. It can only read: nothing that it does touches a file.
// Any number of threads may each run a statement of their own on one trace.
#ifndef JUDDER_SQL_STATEMENT_H
#define JUDDER_SQL_STATEMENT_H

#include "table/scan.h"

// Bounds what all statements of the process together may take for sorting, grouping and the like.
void sql_limit_memory(int64_t megabytes);

typedef struct sql_statement sql_statement;

// Returns NULL if `text` is not exactly one valid statement that only reads. `asker` may be NULL.
sql_statement *sql_prepare(trace *file, const char *text, const cancellation *asker,
                           jd_error *error);
void sql_finish(sql_statement *statement);

size_t sql_column_count(const sql_statement *statement);
// Names are distinct: a second `name` is `name:1`. They last as long as the statement.
const char *sql_column_name(const sql_statement *statement, size_t column);

typedef enum { SQL_ROW, SQL_DONE, SQL_FAILED, SQL_CANCELLED } sql_progress;

// The last two fill `error`, and mean that the rows so far are not the whole result.
sql_progress sql_step(sql_statement *statement, jd_error *error);
// A value of the row in hand. Text is valid UTF-8 and lasts until the next call.
// A blob is given as text, in hexadecimal.
table_cell sql_column_value(sql_statement *statement, size_t column);

#endif
