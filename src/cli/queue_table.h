// The table of GPU queues that `judder info` shows.
#ifndef JUDDER_CLI_QUEUE_TABLE_H
#define JUDDER_CLI_QUEUE_TABLE_H

#include "base/table.h"
#include "store/query.h"

typedef struct {
    const char *name, *gpu;
    uint32_t track, pid;
    uint64_t zones, batches;
    int64_t clock_error; // the greatest bound, or -1 if its clock was never calibrated
} queue_facts;

typedef ARRAY(queue_facts) queue_list;

// The caller frees the list.
queue_list list_queues(query *asking);
table queue_table(queue_list *queues);

#endif
