// A trace that a test writes by itself, in memory.
#ifndef JUDDER_TESTS_WRITTEN_H
#define JUDDER_TESTS_WRITTEN_H

#include "store/trace.h"
#include "store/writer.h"

typedef struct {
    int memory;
    trace_writer *writer;
} written_trace;

written_trace start_writing(writer_options options);
// Opens what has been flushed.
trace *open_so_far(const written_trace *made);
// Closes the writer, and opens what it wrote.
trace *finish_writing(written_trace *made, int64_t duration);

#endif
