// The tables in which `judder info` says how threads ended.
#ifndef JUDDER_CLI_ENDING_TABLES_H
#define JUDDER_CLI_ENDING_TABLES_H

#include "analysis/endings.h"
#include "base/table.h"

typedef struct {
    const catalog *all;
    thread_endings found;
    char label[THREAD_LABEL_SIZE];
} ending_lists;

// The lists have to outlast these.
table open_zone_table(ending_lists *lists);
table last_message_table(ending_lists *lists);

#endif
