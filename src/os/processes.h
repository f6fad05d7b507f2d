// This process, the browser that it starts, and what the system says of how another has ended.
#ifndef JUDDER_OS_PROCESSES_H
#define JUDDER_OS_PROCESSES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// ---- This process

// For it and for the programs that it starts. No other thread may read the environment meanwhile.
void set_environment(const char *name, const char *value);
// Fit for secrets. Returns false and sets errno if it fails. `size` is at most 256.
bool get_random_bytes(void *into, size_t size);
// Has the allocator keep freed blocks of some megabytes, in place of giving them back at once.
void keep_freed_memory(void);

// ---- Serving a page

// The browser outlives a Ctrl-C here, and prints nothing to this process's streams. Returns the id
// of the process that opens it, or 0 if that cannot be started.
uint32_t open_browser(const char *url);
// From now on Ctrl-C and SIGTERM are kept for wait_for_interrupt().
void hold_interrupts(void);
// Returns true on either, and false as soon as the process `opener`, unless it is 0, has failed.
bool wait_for_interrupt(uint32_t opener);

// ---- Endings

// `status` is what wait() gave. Returns whether a signal ended the process. `code` is then that
// signal, and otherwise the exit status.
bool decode_wait_status(int status, uint32_t *code);
// Such as "ABRT", or NULL if the signal has no name.
const char *signal_abbreviation(uint32_t number);
// Whether a program brings it on itself, as with SIGSEGV.
bool signal_is_fault(uint32_t number);
// Whether it is a usual way to stop a program, as SIGTERM is.
bool signal_is_stop_request(uint32_t number);

#endif
