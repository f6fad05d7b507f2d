// Sorts any number of records in a fixed amount of memory. What does not fit goes to a temporary
// file, as sorted runs that are merged while they are read.
#ifndef JUDDER_FORMATS_IMPORT_DRAFT_SORTER_H
#define JUDDER_FORMATS_IMPORT_DRAFT_SORTER_H

#include "formats/text.h"

// Records with equal keys come in no certain order.
typedef struct {
    int64_t first, second, third;
} sort_key;

typedef struct sorter sorter;

// It takes twice `memory`, of which 0 is 32 MB.
sorter *sorter_create(size_t memory);
// The record is the two parts, one after the other.
void sorter_add(sorter *self, sort_key key, text_view head, text_view tail);
uint64_t sorter_count(const sorter *self);
// Nothing may be added after the first call. The record is valid until the next.
bool sorter_next(sorter *self, sort_key *key, text_view *record);
// Returns the errno of a failure with the temporary file, or 0.
int sorter_close(sorter *self);

#endif
