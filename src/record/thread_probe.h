// Asks /proc about the threads of a running process. Whatever it cannot learn is empty or 0.
#ifndef JUDDER_RECORD_THREAD_PROBE_H
#define JUDDER_RECORD_THREAD_PROBE_H

#include <stdbool.h>
#include <stdint.h>

#include "record/mappings.h"

enum { PROBED_NAME_SIZE = 17 };

// Set the first two fields and zero the rest. It keeps what it has read until probe_end().
typedef struct {
    uint32_t pid;
    const char *program;
    char process_name[PROBED_NAME_SIZE];
    bool has_read_mappings;
    mapping_array mappings;
} thread_probe;

// Empty if it is just the process's name.
void probe_thread_name(thread_probe *probe, uint32_t tid, char name[PROBED_NAME_SIZE]);
// The size of the mapping around an address on a thread's stack.
uint32_t probe_stack_kib(thread_probe *probe, uint64_t address);
void probe_end(thread_probe *probe);

#endif
