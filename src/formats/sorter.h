// Sorts any number of records in a fixed amount of memory. What does not fit goes to a temporary
// file, as sorted runs that are merged while they are read.
#ifndef JUDDER_FORMATS_SORTER_H
#define JUDDER_FORMATS_SORTER_H

#include "base/bytes.h"

// Records with equal keys come in no certain order.
typedef struct {
    int64_t first, second, third;
} sort_key;

typedef struct sorter sorter;

// A `memory` of 0 is 64 MB.
sorter *sorter_create(size_t memory);
// The record is the two parts, one after the other.
void sorter_add(sorter *self, sort_key key, jd_reader head, jd_reader tail);
uint64_t sorter_count(const sorter *self);
// Nothing may be added after the first call. The record is valid until the next.
bool sorter_next(sorter *self, sort_key *key, jd_reader *record);
// Returns the errno of a failure with the temporary file, or 0.
int sorter_close(sorter *self);

#endif
