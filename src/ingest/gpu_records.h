// The records of GPU queues and fences, for the table in records.c.
#ifndef JUDDER_INGEST_GPU_RECORDS_H
#define JUDDER_INGEST_GPU_RECORDS_H

#include "ingest/records.h"

void take_gpu_zone(const record *event);
void take_gpu_work(const record *event);
void take_gpu_fence(const record *event); // a signal or a wait
void take_gpu_clock(const record *event);
void take_gpu_loss(const record *event);
void take_gpu_settled(const record *event);

#endif
