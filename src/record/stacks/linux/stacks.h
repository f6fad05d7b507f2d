// Unwinds the stacks of other processes into addresses in modules.
//
// A sample has only the top of its stack. Past that there are three ways on. The kernel has
// followed the frame pointers, if there are any. A thread's deeper copies, from its timer or from a
// wait, have shown who called each function whose frame lay at the same address. And the outer
// frames are most likely still in the process's memory.
#ifndef JUDDER_RECORD_STACKS_LINUX_STACKS_H
#define JUDDER_RECORD_STACKS_LINUX_STACKS_H

#include "record/stacks/linux/modules.h"
#include "unwind/unwind.h"

// For `known` of a cursor. Those past the processor's own are never asked for.
#define ALL_REGISTERS UINT32_MAX

// A thread's stack at one moment.
typedef struct {
    unwind_cursor top;
    // A copy of it from `start` up. With none the thread is blocked, and its memory is read.
    uint64_t start;
    const uint64_t *words;
    size_t word_count;
    // What the kernel found by following frame pointers: the instruction, then return addresses.
    const uint64_t *chain;
    size_t chain_length;
} raw_stack;

// The addresses are those that the linker gave.
typedef struct {
    const module *code;
    uint64_t address;
    uint64_t function; // where that starts, or 0
    uint64_t until; // if not 0, the thread was somewhere on its way to this address of the function
} code_address;

// It owns its frames. A zeroed one is not known.
typedef struct {
    ARRAY(code_address) frames; // innermost first
    bool is_whole;              // it reaches the start of its thread
    bool is_in_handler;         // of a signal
    bool is_in_timer;           // or in another handler of the hooks
    bool has_unmapped_code;     // it lacks a frame in code that the process is not known to have
} call_stack;

typedef struct {
    code_address address;
    uint64_t key; // of its frame, or 0 if it is the outermost
} known_caller;

// Of one thread. A zeroed one is empty.
typedef struct {
    bool is_needed; // its stack has been deeper than a copy
    jd_map places;  // from the key of a frame to 1 + an index
    ARRAY(known_caller) all;
} known_callers;

call_stack unwind_stack(const raw_stack *raw, uint32_t tid, const address_space *space,
                        known_callers *callers);
call_stack copy_of_stack(const call_stack *stack);
// The calls that were under way in both, which were so in between too unless they were made again.
call_stack common_part(const call_stack *before, const call_stack *after);
void known_callers_free(known_callers *callers);

#endif
