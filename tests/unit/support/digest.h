#ifndef JUDDER_TESTS_DIGEST_H
#define JUDDER_TESTS_DIGEST_H

#include "support/random_trace.h"

// Asks a file random questions of every sort, and hashes the answers. `file` holds the known trace
// or some altered form of it. This asserts nothing, so any thread may call it.
uint64_t digest_answers(trace *file, const random_trace *known, dice luck, int rounds);

// Whether the file's diagnostics have one of this kind.
bool is_diagnosed(trace *file, const char *kind);

#endif
