// Puts the packets of one wire stream into a trace. event/wire.h has the format.
#ifndef JUDDER_INGEST_WIRE_READER_H
#define JUDDER_INGEST_WIRE_READER_H

#include "event/wire.h"
#include "ingest/ingest.h"
#include "store/process_end.h"

typedef struct {
    char token[TOKEN_LIMIT + 1];
    ingest_facts facts;
    uint64_t clock_id;
    int64_t sent_at, started_at; // on the program's monotonic clock
} wire_hello;

typedef enum { HELLO_WHOLE, HELLO_PARTIAL, HELLO_FOREIGN, HELLO_UNUSABLE } hello_state;

// Reads the preface and the first packet, and takes them off `in`. The reason why they are unusable
// reads on from the name of the stream.
hello_state wire_read_hello(jd_reader *in, wire_hello *hello, jd_error *why);

typedef struct wire_reader wire_reader;

// `origin` is the start of the trace on the program's monotonic clock.
wire_reader *wire_reader_create(trace_writer *writer, system_usage *systems,
                                const wire_hello *hello, int64_t origin);
// A better estimate of the origin, which is good to so many nanoseconds. Times move over gradually.
void wire_reader_align(wire_reader *reader, int64_t origin, int64_t error);

typedef enum { WIRE_GOES_ON, WIRE_ENDED, WIRE_DAMAGED } wire_state;

wire_state wire_reader_take(wire_reader *reader, const packet *next);
// Whether the stream is whole if it stops here, because its process has called exec.
bool wire_reader_is_at_exec(const wire_reader *reader);
// How many zones are open, and how many other events wait for a pass.
size_t wire_reader_load(const wire_reader *reader);
// Cuts off what is open and frees the reader. Returns the time at which the stream ends.
// `if_cut` is what has become of the process, should its stream have stopped short.
int64_t wire_reader_finish(wire_reader *reader, process_end_kind if_cut);

#endif
