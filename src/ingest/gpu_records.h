// The records of GPU queues, for the table in records.c.
#ifndef JUDDER_INGEST_GPU_RECORDS_H
#define JUDDER_INGEST_GPU_RECORDS_H

#include "ingest/records.h"

void take_gpu_zone(const record *event);
void take_gpu_work(const record *event);
void take_gpu_clock(const record *event);
void take_gpu_loss(const record *event);
void take_gpu_settled(const record *event);

// For a record that starts with a queue and a time: the track of that queue, or of the thread if it
// is the host's. 0 if the time cannot be right, which gets a diagnostic.
uint32_t gpu_actor_of(const record *event);

#endif
