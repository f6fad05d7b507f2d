// Turns the values that SQLite supplies for the terms of a plan into a filter and arguments.
#ifndef JUDDER_SQL_BIND_H
#define JUDDER_SQL_BIND_H

#include "sql/plan.h"

// Fills in the filter and the arguments of a scan. Refuses an argument of the wrong type.
bool bind_scan(table_scan *scan, const sql_plan *plan, sqlite3_value **values, jd_error *error);
// Frees what binding holds. The scan can be bound again.
void unbind_scan(table_scan *scan);

#endif
