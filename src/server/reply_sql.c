#include <inttypes.h>
#include <string.h>

#include "server/json.h"
#include "server/panel_replies.h"
#include "sql/statement.h"

// Returns false if the row alone is too large for a reply.
static bool print_row(jd_printer *json, sql_statement *statement, jd_error *error) {
    for (size_t column = 0; column < sql_column_count(statement); column++) {
        sql_value value = sql_column_value(statement, column);
        jd_print(json, column ? ", " : "[");
        if (value.type == SQL_INTEGER) jd_print(json, "%" PRId64, value.integer);
        else if (value.type == SQL_REAL) json_number(json, value.real);
        else if (value.type == SQL_NULL) jd_print(json, "null");
        else if (json->length + strlen(value.text) <= REPLY_BYTES_LIMIT)
            jd_print_json(json, value.text);
        else
            return jd_fail(error, "a row has more than %d MB; 'judder sql' can print it",
                           REPLY_BYTES_LIMIT >> 20);
    }
    jd_print(json, "]");
    return true;
}

bool reply_sql(query *asking, const char *text, jd_buffer *out, jd_error *error) {
    sql_statement *statement = sql_prepare(asking->file, text, &asking->asker, error);
    if (!statement) return false;
    jd_printer json = json_printer(out);
    jd_print(&json, "{\"columns\": [");
    for (size_t column = 0; column < sql_column_count(statement); column++) {
        if (column) jd_print(&json, ", ");
        jd_print_json(&json, sql_column_name(statement, column));
    }
    jd_print(&json, "], \"rows\": [");

    sql_progress progress = sql_step(statement, error);
    for (size_t rows = 0;
         progress == SQL_ROW && rows < REPLY_ROW_LIMIT && out->count < REPLY_BYTES_LIMIT; rows++) {
        jd_print(&json, rows ? ",\n" : "\n");
        progress = print_row(&json, statement, error) ? sql_step(statement, error) : SQL_FAILED;
    }
    jd_print(&json, "], \"more\": %s}\n", progress == SQL_ROW ? "true" : "false");
    jd_printer_free(&json);
    sql_finish(statement);
    return progress == SQL_ROW || progress == SQL_DONE;
}
