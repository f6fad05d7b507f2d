// The calling thread's streams, and the guard that keeps signal handlers out of a half-written one.
#ifndef JUDDER_CLIENT_THREAD_H
#define JUDDER_CLIENT_THREAD_H

#include <stdbool.h>

#include "event/word.h"

// See `runtime` for these four.
bool jd_thread_edge(uint32_t tag);
bool jd_thread_record(record_type type, const uint64_t *payload, uint32_t length, const char *text);
uint32_t jd_thread_serial(void);
void jd_thread_set_name(uint32_t name, uint32_t group);

void jd_thread_exit(void *unused);
void jd_thread_after_fork(void);

#endif
