// Describes the tables and their columns.
#ifndef JUDDER_SQL_SCHEMA_H
#define JUDDER_SQL_SCHEMA_H

#include "base/sink.h"

// JSON and CSV have a row for each column and each parameter.
void put_schema(jd_sink *out);

#endif
