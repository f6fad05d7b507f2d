// Describes the tables and their columns.
#ifndef JUDDER_SQL_SCHEMA_H
#define JUDDER_SQL_SCHEMA_H

#include "base/table.h"

// JSON and CSV have a row for each column and each parameter.
void sql_print_schema(jd_printer *out, output_format format);

#endif
