// The tables of threads, processes and sources that `judder info` shows.
#ifndef JUDDER_CLI_CATALOG_TABLES_H
#define JUDDER_CLI_CATALOG_TABLES_H

#include "analysis/zones.h"
#include "base/table.h"
#include "store/process_end.h"

typedef struct {
    trace *file;
    track_list tracks; // for the caller to free
} thread_listing;

thread_listing list_threads(trace *file);
table thread_table(thread_listing *list);

typedef struct {
    const catalog *all;
    char signal[PROCESS_END_TEXT_SIZE]; // of the row in hand
} process_listing;

table process_table(process_listing *list);
table source_table(trace *file);

#endif
