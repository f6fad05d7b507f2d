// The one SQLite virtual-table module, which serves any table from its description.
#ifndef JUDDER_SQL_ADAPTER_H
#define JUDDER_SQL_ADAPTER_H

#include <sqlite3.h>

#include "table/scan.h"

// Adds a table to a database. The query and the cache have to outlast it. Returns SQLite's status.
int adapter_add_table(sqlite3 *database, const trace_table *described, query *asking,
                      block_cache *blocks);
// As in CREATE TABLE. It is empty for a column of any type.
const char *sql_type_name(const typed_column *column);

#endif
