// The memory through which the hook library in a program tells the recorder what only the program
// itself can see. One area serves all processes of a recording. The recorder trusts nothing in it.
//
// A thread copies its own stack from a signal handler, and leaves the unwinding to the recorder:
//
//     FREE --program claims it--> WRITING --program fills it--> READY --recorder reads it--> FREE
//
// A program that finds no free slot goes without. Times are of CLOCK_MONOTONIC, and ids are the
// recorder's too: a process in another PID or time namespace does not use the area.
#ifndef JUDDER_EVENT_STACK_COPIES_H
#define JUDDER_EVENT_STACK_COPIES_H

#include <stdatomic.h>
#include <stdint.h>

// The path of the area, which the program opens, maps and closes.
#define STACK_COPIES_VARIABLE "JUDDER_STACK_COPIES"
// It says what `marks_all` does, to the processes that cannot reach the area.
#define MARKS_ALL_VARIABLE "JUDDER_MARKS_ALL"
// The function of `record --frames-at`.
#define FRAMES_AT_VARIABLE "JUDDER_FRAMES_AT"
// It is set for `record --screenshots`.
#define SCREENSHOTS_VARIABLE "JUDDER_SCREENSHOTS"

#define MARKS_LIBRARY "libjudder_marks.so"
#define HOOKS_LIBRARY "libjudder_hooks.so"
// Of its entry in LD_PRELOAD. cmake/hooks.cmake says why.
#define HOOKS_PRELOAD_ENDING "/$PLATFORM/" HOOKS_LIBRARY
#define MARKS_PRELOAD_ENDING "/$PLATFORM/" MARKS_LIBRARY // follows it, with `record --memory`
// Vulkan's loader looks for implicit layers under each of the roots. Where the path is set, newer
// loaders look nowhere else.
#define LAYER_ROOTS_VARIABLE "XDG_CONFIG_DIRS"
#define DEFAULT_LAYER_ROOTS "/etc/xdg"
#define LAYER_PATH_VARIABLE "VK_IMPLICIT_LAYER_PATH"
#define LAYER_PATH_ENDING "/vulkan/implicit_layer.d"
// Without it, AddressSanitizer refuses to start behind a preloaded library.
#define HOOKS_ASAN_OPTION "verify_asan_link_order=0"

enum {
    STACK_COPIES_MAGIC = 0x6b617473, // the library and the recorder come from one build
    COPY_SLOTS = 64,
    FRAME_FUNCTION_SIZE = 1024, // of its name, with the zero at the end
    // From the red zone below the stack pointer up; after an overflow, from the first page that can
    // be read. Pages that no copy needs stay untouched.
    COPY_BYTES = 512 << 10,
    COPY_REGISTERS = 32,
    WAKE_NOTES = 4096,
    AWAITED_MARKS = 4096,
    RECORDER_SILENCE_NS = 1000000000 // after which programs no longer wait for it
};

typedef enum { FRAME_FUNCTION_IMPORTED = 1, FRAME_FUNCTION_CALLED = 2 } frame_function_flag;

typedef enum { SLOT_FREE, SLOT_WRITING, SLOT_READY } slot_state;

typedef enum {
    COPY_TIMER,  // the thread has run for a period of its own CPU clock
    COPY_SIGNAL, // it got a signal that kills by default, before the program's own handler runs
    // The rest have no registers and no stack.
    COPY_SURVIVED, // that handler has returned or jumped away, and stays in place
    // The recorder should list the process's threads and code now: it has just begun, or is about
    // to exit, to become another program, or to remove a file after loading a library.
    COPY_CATCH_UP,
    COPY_EXIT_IN_HANDLER // the handler of that signal ends the program
} copy_reason;

typedef struct {
    _Atomic uint32_t state; // a slot_state
    _Atomic uint32_t reads; // the recorder adds 1 as it frees the slot, so a program can wait
    uint32_t reason;        // a copy_reason
    uint32_t pid, tid;
    uint32_t signal;
    uint64_t fault_address;
    int64_t time;
    // Of COPY_TIMER: what the thread has used since its last copy that found a slot.
    int64_t cpu_ns;
    uint64_t page_faults;
    uint64_t is_after_system_call; // the timer went off in one, which has just returned

    uint64_t pc;
    uint64_t registers[COPY_REGISTERS]; // by DWARF's numbers: 16 on x86-64, and 32 on arm64
    uint64_t stack_start;               // the first word's address: see COPY_BYTES
    uint64_t word_count;
    uint64_t words[COPY_BYTES / 8];
} stack_copy;

// A thread is about to do something that may end another's wait.
typedef struct {
    _Atomic uint64_t serial; // 0 while it is being written, and then 1 + its number
    int64_t time;
    uint32_t pid, tid;
    // The condition, semaphore or other object that has a futex in it; or with a size of 0, the
    // descriptor that is written to.
    uint64_t object, size;
} wake_note;

typedef struct {
    uint32_t magic;
    uint32_t recorder_pid;
    uint64_t pid_namespace, time_namespace; // the inodes of the recorder's, or 0
    int64_t period; // ns of a thread's CPU clock between two copies; 0 for no timers and no notes
    uint32_t has_timers; // the kernel has timers that interrupt no call, and there is a period
    // The recorder's own, as /proc/PID/status has them. A process with more does not use the area.
    uint32_t seccomp_mode, seccomp_filters;
    uint32_t marks_all; // a process that links the client gets the library's frames and zones too
    uint32_t records_memory; // the marks library is preloaded too
    // Nobody has asked for samples, so a process that links the client starts no timers.
    uint32_t samples_only_unmarked;
    // How many processes have begun with the client linked in, and how many times the library has
    // started a client of its own. It adds to the second before it does so.
    _Atomic uint32_t linked_clients, own_clients;
    _Atomic uint32_t sanitized_programs; // or under Valgrind, that go without something
    _Atomic uint32_t frame_function;     // the frame_function_flags that any process has had
    // When the recorder last looked at the slots, or 0 if it does not. It sets this before it
    // starts the program, and then at each pass.
    _Alignas(64) _Atomic int64_t looked_at;

    // How many threads wait on futexes whose addresses have each mark. An object with no mark needs
    // no note, which keeps a signal to nobody as cheap as it is.
    _Alignas(64) _Atomic uint32_t awaited[AWAITED_MARKS];
    _Atomic uint64_t notes_begun; // a note lies at its number modulo WAKE_NOTES
    wake_note notes[WAKE_NOTES];
    stack_copy slots[COPY_SLOTS];
} stack_copies;

// An object of up to 64 bytes has the mark of its first byte, and that of its last.
static inline uint32_t awaited_mark(uint64_t address) { return address / 64 % AWAITED_MARKS; }

#endif
