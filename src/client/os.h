// What the client needs from the operating system, beyond base/os.h. client/os/ provides it, and
// cmake/client.cmake says which files serve which system.
#ifndef JUDDER_CLIENT_OS_H
#define JUDDER_CLIENT_OS_H

#include "base/clock.h"
#include "event/attach_area.h"

// ---- A recorder on the same machine, which only Linux has

// Reads from the environment where a recorder listens, and which clock it can convert.
// Returns false if there is none.
bool jd_os_find_recorder(jd_clock *clock);
// Makes a segment, has `prepare` fill it in, and hands it to the recorder. With `replace` it then
// takes that segment's address. Returns NULL if any of it fails.
segment *jd_os_share_segment(void (*prepare)(segment *), segment *replace);
// The same behind the attach area if there is one, and otherwise in private memory.
segment *jd_os_own_segment(void (*prepare)(segment *), segment *replace);
// Puts private zeroed memory in a segment's place, so that pointers into it stay valid.
void jd_os_abandon_segment(segment *shared);

// Returns NULL if it cannot.
attach_area *jd_os_open_attach_area(void);
// Gives the child of a fork an attach area of its own, at the same address.
void jd_os_renew_attach_area(void);
bool jd_os_is_attachable(void);

// Names the process or thread that the next two are about. 0 is one that cannot be watched.
void jd_os_watch_reader(uint32_t id);
bool jd_os_reader_is_dead(void);
// Whether it is running or waiting for a processor, and not stopped or blocked.
bool jd_os_reader_is_runnable(void);

// ---- Memory

// Zeroed pages, or NULL. Unlike malloc, these may be used in a signal handler.
void *jd_os_map(size_t size);
void jd_os_unmap(void *memory, size_t size);
// Faults pages in ahead of their use, which costs a fraction of doing so one by one.
void jd_os_populate(void *pages, size_t size);
// A path_allocator on those pages.
void *jd_os_remap(void *memory, size_t old_size, size_t new_size);

// For a copy of the library that may be unloaded. The first unmaps what earlier such copies have
// left, and starts a list of this one's mappings. The second leaves those to a later copy.
void jd_os_start_mappings(void);
void jd_os_leave_mappings(segment *shared);
// For the system's files: after each mapping that they make, and before they undo one.
void jd_os_note_mapping(void *memory, size_t size);
void jd_os_forget_mapping(void *memory);

// ---- The process

uint32_t jd_os_process_id(void);
const char *jd_os_program_name(void);
enum { OS_HOST_SIZE = 64 };
void jd_os_host_name(char name[OS_HOST_SIZE]);

// Linux alone has this.
bool jd_os_is_single_threaded(void);

// Makes a name for the outermost process that was started with the variable, as far as the system
// tells, and otherwise for this one.
void jd_os_name_run(const char *variable, char *name, size_t size);
// Whether a process may be of an earlier run, though it has made another name for its own.
bool jd_os_may_continue_run(const char *earlier, const char *own);
// Sets a variable for the programs that this one starts, if that is safe.
void jd_os_pass_on(const char *variable, const char *value);

// Arranges for `on_unload` to run at exit, after the program's own destructors, or when this copy
// of the library is unloaded. With `is_alone` Windows has ended the other threads, whatever they
// held.
void jd_os_watch_unload(void (*on_unload)(bool is_alone));
// Arranges for `on_status` to run within exit(), before or after `on_unload`. Returns false if
// the C library cannot. It is for a copy of the library that is never unloaded.
bool jd_os_watch_exit(void (*on_status)(int status));
// These may be called in a signal handler, and in the child of a vfork.
typedef struct {
    void (*before_exec)(void), (*after_failed_exec)(void);
    void (*before_exit)(int status); // of _exit(), not of exit()
} departure_watcher;
// It has an effect once, on Linux, if the process has one thread and this copy is never unloaded.
void jd_os_watch_departures(const departure_watcher *watcher);
// What a setjmp has left in a buffer.
typedef struct {
    const void *buffer;
    uintptr_t place; // tells apart the calls that have used one buffer
} jump_target;
// These may be called in a signal handler. `stack` is the stack pointer at the call.
typedef struct {
    void (*before_setjmp)(jump_target target, uintptr_t stack);
    void (*before_longjmp)(jump_target target, uintptr_t stack);
} jump_watcher;
// It has an effect where jd_os_watch_departures() has, and on the modules that are loaded by now.
void jd_os_watch_jumps(const jump_watcher *watcher);
// Arranges for these to run around a fork.
bool jd_os_watch_forks(void (*before)(void), void (*in_child)(void));
// Arranges for `on_exit` to run on each thread that has called jd_os_watch_thread().
bool jd_os_watch_threads(void (*on_exit)(void *));
void jd_os_watch_thread(void);

// The runtime of the executable or else of the shared library, which are never unloaded. NULL if
// neither has one.
const struct runtime *jd_os_resident_runtime(void);

// ---- The calling thread

// Holds signals back, so that no handler can wait for a lock that the thread holds.
typedef struct {
    uint64_t saved[16];
} signal_guard;
void jd_os_block_signals(signal_guard *guard);
void jd_os_restore_signals(const signal_guard *guard);
// Returns false only if the caller, which has taken that guard, is in no signal handler.
bool jd_os_may_be_in_handler(const signal_guard *guard);

// Returns how it was. A thread that is cancelled at a system call would keep the locks that it has.
bool jd_os_allow_cancellation(bool allows);

// What a call into the library must leave as it was: errno, and on Windows the last error.
typedef uint64_t os_errors;
os_errors jd_os_save_errors(void);
void jd_os_restore_errors(os_errors saved);

uint32_t jd_os_thread_id(void);
// Lets others run, also those of a lower priority: ever longer the more times a wait has gone on,
// up to some milliseconds.
void jd_os_back_off(int times);
// Whether every other thread has exited, so that the process only lives on for this one.
bool jd_os_is_last_thread(void);

enum { OS_NAME_SIZE = 16 };
// Notes the process's name, which threads inherit. Call it once, early.
void jd_os_note_process_name(void);
// The name that the system has for the calling thread, or "" if it is just the process's.
void jd_os_thread_name(char name[OS_NAME_SIZE]);
void jd_os_name_thread(const char *name);
// Fills in the CPU, priorities and, as far as a signal handler may ask, the stack.
void jd_os_describe_thread(segment_stream *stream);
// This may allocate memory. It gives 0 if it cannot tell.
uint32_t jd_os_stack_kib(void);

// ---- Threads of the library's own

typedef struct {
    void (*run)(void);
    uint64_t handle;
    _Atomic uint32_t has_ended;
} os_thread;

// No signal is delivered to it.
bool jd_os_start_thread(os_thread *thread, void (*run)(void));
// Returns true once it has ended, or if it is the caller. Windows may have ended it in mid-run.
bool jd_os_join_thread(os_thread *thread, int64_t patience_ns);

#endif
