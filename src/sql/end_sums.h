// Finds where a query compares `start_ns + dur_ns` with something.
//
// That is how people write the end of a zone, but SQLite shows a virtual table only the conditions
// on bare columns. As `end_ns`, the same condition reaches the index.
#ifndef JUDDER_SQL_END_SUMS_H
#define JUDDER_SQL_END_SUMS_H

#include "base/bytes.h"

// Offsets into the query. In `z.start_ns + z.dur_ns` it is all but the first `z.`.
typedef struct {
    size_t from, to;
} end_sum;

typedef ARRAY(end_sum) end_sum_array;

// Lists them in order. It goes by the words alone, so the caller has to check what they name.
void find_end_sums(const char *text, end_sum_array *out);

#endif
