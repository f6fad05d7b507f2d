// Counters of what each recorded process uses: resident memory, page faults, and bytes read and
// written. The system counts those anyway, so the program pays nothing.
#ifndef JUDDER_RECORD_USAGE_H
#define JUDDER_RECORD_USAGE_H

#include "record/process_watch.h"
#include "store/writer.h"

// Set the first two fields and zero the rest.
typedef struct {
    trace_writer *writer;
    int64_t origin;
    int64_t next_look;
    ARRAY(struct process_usage) by_row; // of the catalog
} usage_sampler;

// Reads those of the living processes, if that is due.
void sample_usage(usage_sampler *sampler, const process_watch *processes);
void usage_sampler_free(usage_sampler *sampler);

#endif
