// What /proc says of a thread, and the memory of its process. Each fails once the thread is gone.
#ifndef JUDDER_RECORD_STACKS_LINUX_PROC_H
#define JUDDER_RECORD_STACKS_LINUX_PROC_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

enum { KERNEL_NAME_SIZE = 16 };

typedef struct {
    uint32_t pid, tid;
} thread_id;

typedef struct {
    char name[KERNEL_NAME_SIZE];
    bool is_runnable;   // or running
    bool is_stopped;    // by a signal or a debugger
    uint32_t processor; // that it was on last
    int64_t user_ns;    // its running outside the kernel, in steps of 10 ms
} thread_status;

// Since the thread began. A turn and the wait before it are counted when the turn starts.
typedef struct {
    int64_t ran, queued; // ns on a processor, and waiting for one
    uint64_t turns;
} scheduler_totals;

typedef ARRAY(uint32_t) id_list;

// Reads the start of one of the thread's files as text, and sets errno if that fails.
bool read_thread_file(thread_id thread, const char *name, char *text, size_t size);
bool read_thread_status(thread_id thread, thread_status *status);
bool read_scheduler_totals(thread_id thread, scheduler_totals *totals);
// These replace what the list has.
void list_threads(uint32_t pid, id_list *tids);
void list_processes(id_list *pids);
void list_children(thread_id parent, id_list *pids);
// Whether the process has been started from a file whose name begins with this one.
bool runs_program(uint32_t pid, const char *name);
// Returns how many bytes it could read. `id` is that of any living thread of the process.
size_t read_memory(uint32_t id, uint64_t address, void *bytes, size_t size);

#endif
