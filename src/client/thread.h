// The calling thread's streams, and the guard that keeps signal handlers out of a half-written one.
#ifndef JUDDER_CLIENT_THREAD_H
#define JUDDER_CLIENT_THREAD_H

#include <stdbool.h>

#include "client/os.h"
#include "client/stream.h"

// See `runtime` for these six.
bool jd_thread_edge(uint32_t tag);
bool jd_thread_record(record_type type, const uint64_t *payload, uint32_t length, const char *text);
uint32_t jd_thread_serial(void);
void jd_thread_frame(uint32_t site, bool is_lap);
void jd_thread_set_name(const char *name, const char *group);
judder_fiber jd_thread_switch_fiber(judder_fiber next, bool is_recording);

// See `jump_watcher` for these two.
void jd_thread_before_setjmp(jump_target target, uintptr_t stack);
void jd_thread_before_longjmp(jump_target target, uintptr_t stack);

// Leaves `body` out of the thread's statistics, up to its return or a jump out of it.
void jd_thread_run_muted(void (*body)(void *context), void *context);
// Brings the thread's name and stack size up to date. It may allocate memory.
void jd_thread_describe(void);
// Runs `body` with the thread writing to a stream of the caller's making.
void jd_thread_borrow(stream *other, void (*body)(void *context), void *context);

void jd_thread_exit(void *unused);
void jd_thread_after_fork(void);

#endif
