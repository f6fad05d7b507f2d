// Zones that were given a name after their begin had gone into the file. Only their end has it, and
// reports go by the begin. A copy then has it in both.
#ifndef JUDDER_FORMATS_CUT_RENAMED_ZONES_H
#define JUDDER_FORMATS_CUT_RENAMED_ZONES_H

#include "store/block.h"
#include "store/trace.h"

typedef struct renamed_zones renamed_zones;

// Returns NULL if there are none.
renamed_zones *renamed_zones_find(trace *file);
// Takes each block of that trace once, and those of one track in order.
void renamed_zones_mend_block(renamed_zones *renamed, block *content);
void renamed_zones_free(renamed_zones *renamed);

#endif
