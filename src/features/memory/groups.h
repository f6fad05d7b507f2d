// The rows that `judder memory` prints for groups of allocations.
#ifndef JUDDER_FEATURES_MEMORY_GROUPS_H
#define JUDDER_FEATURES_MEMORY_GROUPS_H

#include "features/memory/peaks.h"
#include "features/memory/tally.h"
#include "table/answer.h"

typedef struct {
    memory_group sums;
    memory_grouping by;
    uint32_t has_frames;
    double per_frame, growth;

    // Of a pool.
    int64_t time; // at which its live memory was taken
    memory_peak peak;
} group_row;

typedef ARRAY(group_row) group_rows;

extern const typed_column group_columns[];

// "cache_chunk (world.c:41)", or whatever else its allocations share.
void put_group_name(jd_buffer *text, const catalog *all, const memory_group *group,
                    memory_grouping by);

#endif
