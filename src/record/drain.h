// Drains a segment into a source, and gives its blocks back. event/segment.h has the protocol.
#ifndef JUDDER_RECORD_DRAIN_H
#define JUDDER_RECORD_DRAIN_H

#include "record/source.h"

typedef struct drain drain;

// `time` must be the timebase of the segment's clock.
drain *drain_create(segment *shared, uint32_t pid, trace_writer *writer, timebase *time,
                    system_roll *systems);
// Reads all that was committed before the call, from open blocks too. Returns the count of words.
size_t drain_pass(drain *reader);
// Shows the program that its reader is alive.
void drain_heartbeat(drain *reader);
bool drain_is_broken(const drain *reader);
// Reads what is left, switches the program's recording off, and frees the drain.
void drain_finish(drain *reader, bool has_exited);

#endif
