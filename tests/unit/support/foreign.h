// Imports and exports in memory, and tells whether two traces hold the same.
#ifndef JUDDER_TESTS_FOREIGN_H
#define JUDDER_TESTS_FOREIGN_H

#include "formats/import/import.h"
#include "support/random_trace.h"

// NULL if it is refused. A `sort_memory` of 0 is the default.
trace *try_import(const jd_buffer *bytes, size_t sort_memory, jd_error *error);
trace *must_import(const jd_buffer *bytes, size_t sort_memory);
// `name` gives the format by its extension. The caller frees the bytes.
jd_buffer export_as(trace *file, const char *name);

// Chrome JSON with every sort of event, in order or in none. Whatever the order, no two readings of
// it are right: ties between begins, ends and flows are avoided.
jd_buffer random_json(dice luck, bool is_shuffled);

// A line for each track, zone, argument, sample, message and flow that an export keeps, sorted.
// Lanes go by their track. JSON cannot say where a zone of no length nests, so depths are optional.
typedef ARRAY(char *) line_list;
line_list list_contents(trace *file, bool with_depths_of_instants);
// Frees both.
void assert_same_lines(line_list actual, line_list expected);

#endif
