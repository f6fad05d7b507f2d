// What the client needs from the operating system. The files named *_linux.c and *_elf.c
// provide it.
#ifndef JUDDER_CLIENT_OS_H
#define JUDDER_CLIENT_OS_H

#include "base/clock.h"
#include "event/segment.h"

// Reads from the environment where a recorder listens, and which clock it can convert.
// Returns false if there is none.
bool jd_os_find_recorder(jd_clock *clock);
// Makes a segment, has `prepare` fill it in, and hands it to the recorder. With `replace` it then
// takes that segment's address. Returns NULL if any of it fails.
segment *jd_os_share_segment(void (*prepare)(segment *), segment *replace);
// The same in private memory, for a process that no recorder reads.
segment *jd_os_private_segment(void (*prepare)(segment *), segment *replace);
// Puts private zeroed memory in a segment's place, so that pointers into it stay valid.
void jd_os_abandon_segment(segment *shared);
bool jd_os_recorder_is_dead(void);
// Whether it is running or waiting for a processor, and not stopped or blocked.
bool jd_os_recorder_is_runnable(void);

// Zeroed pages, or NULL. Unlike malloc, these may be used in a signal handler.
void *jd_os_map(size_t size);
void jd_os_unmap(void *memory, size_t size);

// Faults pages in ahead of their use, which costs a fraction of doing so one by one.
void jd_os_populate(void *pages, size_t size);
// A path_allocator on those pages.
void *jd_os_remap(void *memory, size_t old_size, size_t new_size);

// Holds signals back from the calling thread, so that no handler can wait for a lock that it holds.
typedef struct {
    uint64_t saved[16];
} signal_guard;
void jd_os_block_signals(signal_guard *guard);
void jd_os_restore_signals(const signal_guard *guard);

// NULL in a set-uid program.
const char *jd_os_environment(const char *name);
uint32_t jd_os_thread_id(void);
const char *jd_os_program_name(void);
// Lets others run, also those of a lower priority.
void jd_os_yield(void);
// The same for a wait that has gone on so many times: ever longer, up to some milliseconds.
void jd_os_back_off(int times);
// Reads the start of a small file, as a signal handler may. Returns the size, without the zero byte
// that it adds.
size_t jd_os_read_file(const char *path, char *text, size_t size);

enum { OS_NAME_SIZE = 16 };
// Notes the process's name, which threads inherit. Call it once, early.
void jd_os_note_process_name(void);
// The name that the system has for the calling thread, or "" if it is just the process's.
void jd_os_thread_name(char name[OS_NAME_SIZE]);
// Fills in the CPU, priorities and, as far as a signal handler may ask, the stack.
void jd_os_describe_thread(segment_stream *stream);
// This may allocate memory. It gives 0 if it cannot tell.
uint32_t jd_os_stack_kib(void);

// Arranges for `on_thread_exit` to run on each thread that has called jd_os_watch_thread(), and for
// the other two to run around a fork.
bool jd_os_install_hooks(void (*on_thread_exit)(void *), void (*before_fork)(void),
                         void (*in_child)(void));
void jd_os_watch_thread(void);

// The runtime of the executable or else of libjudder.so, which are never unloaded. NULL if neither
// has one.
const struct runtime *jd_os_resident_runtime(void);

#endif
