// Describes the tables and their columns.
#ifndef JUDDER_SQL_SCHEMA_H
#define JUDDER_SQL_SCHEMA_H

#include "base/sink.h"
#include "store/catalog.h"

// JSON and CSV have a row for each column and each parameter.
// With a catalog, it has the tables that only its trace has too.
void put_schema(jd_sink *out, const catalog *all);

#endif
