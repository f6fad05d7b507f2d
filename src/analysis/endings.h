// How the threads of a trace ended: what they were in, and what they had last said.
#ifndef JUDDER_ANALYSIS_ENDINGS_H
#define JUDDER_ANALYSIS_ENDINGS_H

#include "analysis/zones.h"
#include "store/events/builtin.h"

enum { LAST_MESSAGES = 5 }; // of a thread

typedef struct {
    trace_zone zone;
    int64_t open_for; // with any time before the start of the trace
} open_at_end;

// Both go thread by thread: the outermost zone first, and the earliest message.
typedef struct {
    ARRAY(open_at_end) zones;
    ARRAY(trace_message) messages; // which own their texts
} thread_endings;

// Messages are looked for among the last 100,000 of the trace.
thread_endings find_endings(query *asking, const track_list *threads);
void endings_free(thread_endings *endings);

#endif
