// Drains a segment into a source, and gives its blocks back. event/segment.h has the protocol.
#ifndef JUDDER_RECORD_DRAIN_H
#define JUDDER_RECORD_DRAIN_H

#include "event/pump.h"
#include "ingest/ingest.h"

typedef struct drain drain;

// `time` must be the timebase of the segment's clock. `has_past` is as in ingest_facts.
drain *drain_create(segment *shared, uint32_t pid, bool has_past, trace_writer *writer,
                    timebase *time, system_usage *systems);
// Reads all that was committed before the call, from open blocks too. Returns the count of words.
size_t drain_pass(drain *self);
// Shows the program that its reader is alive.
void drain_heartbeat(drain *self);
bool drain_is_broken(const drain *self);
// Reads what is left, switches the program's recording off, and frees the drain.
void drain_finish(drain *self, bool has_exited);

#endif
