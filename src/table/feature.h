// A feature is all that Judder says about one subject. It joins the command line, SQL and the
// server by one row in features/features.c.
#ifndef JUDDER_TABLE_FEATURE_H
#define JUDDER_TABLE_FEATURE_H

#include "table/answer.h"

enum { FEATURE_PART_LIMIT = 8 };

// Each list ends with NULL.
typedef struct {
    const trace_table *tables[FEATURE_PART_LIMIT + 1];
    const answer *commands[FEATURE_PART_LIMIT + 1];
    const answer *routes[FEATURE_PART_LIMIT + 1];
} feature;

// Those of all features, in the order in which people see them. Past the last they give NULL.
const trace_table *nth_table(size_t index);
const answer *nth_command(size_t index);
const answer *nth_route(size_t index);

#endif
