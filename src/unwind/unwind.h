// Walks a stack of x86-64 or arm64 by the call frame information of its code.
//
// Nothing here allocates or locks, so it can run in a signal handler, and threads can share a
// table. Tables, code and stacks may hold anything: each read is bounded, and each walk ends.
#ifndef JUDDER_UNWIND_UNWIND_H
#define JUDDER_UNWIND_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Registers go by DWARF's numbers. UNWIND_RETURN is the column of the return address, which on
// arm64 is the link register.
enum { UNWIND_REGISTERS = 32 };
#ifdef __aarch64__
enum { UNWIND_FP = 29, UNWIND_RETURN = 30, UNWIND_SP = 31, UNWIND_IS_ARM64 = 1 };
#else
enum { UNWIND_FP = 6, UNWIND_SP = 7, UNWIND_RETURN = 16, UNWIND_IS_ARM64 = 0 };
#endif

// Set `pc` and the registers that are known, which include the stack pointer. Zero the rest.
typedef struct {
    uint64_t pc;
    uint64_t values[UNWIND_REGISTERS];
    uint32_t known;        // a bit for each value
    bool is_in_call;       // `pc` is a return address. False at the start, and past a signal frame.
    uint8_t signal_frames; // passed so far; they alone may lead down the stack, so they are counted
    bool is_sp_too_low;    // perhaps: on arm64, between two frames that have no rule
} unwind_cursor;

// One module's call frame information, and its cache of rules. See table.h.
typedef struct unwind_table unwind_table;

typedef struct {
    void *context;
    // Returns false if no code is mapped there. `*table` is NULL for code that has none, such as a
    // JIT's. `*bias` is what the loader has added to the linker's addresses.
    bool (*find_code)(void *context, uint64_t address, unwind_table **table, uint64_t *bias);
    bool (*read_word)(void *context, uint64_t address, uint64_t *word); // of the stack
    // Reads the process's memory, or returns false. It serves jd_unwind_complete(), and steps out
    // of code that has no rule. It may be NULL, and those steps then rest on the frame pointer.
    bool (*read_code)(void *context, uint64_t address, void *bytes, size_t size);
} unwind_target;

typedef struct {
    uint64_t address;       // in the process: the instruction, or the last byte of the call
    uint64_t function;      // where its entry in the table starts, in the process; 0 if it has none
    uint64_t end;           // the canonical frame address; 0 if that could not be worked out
    bool is_signal_frame;   // the trampoline to which a handler returns
    bool has_frame_pointer; // `end` comes from the frame pointer
} unwound_frame;

typedef enum {
    UNWIND_STEPPED,        // the cursor is now at the caller
    UNWIND_OUTERMOST,      // the frame starts its thread or fiber
    UNWIND_NO_CODE,        // nothing is mapped at the cursor; `frame` is not filled in
    UNWIND_OUT_OF_STACK,   // read_word() failed for the return address; `frame` has its `end`
    UNWIND_LACKS_REGISTER, // its rule needs a register that is not known
    UNWIND_LOST            // there is no rule, or it makes no sense
} unwind_outcome;

// Describes the frame at the cursor, and moves on to its caller. With any other outcome than
// UNWIND_STEPPED the cursor stays as it is. A call through a null or wild pointer is stepped out
// of, so the `address` of a frame may lie in no code.
unwind_outcome jd_unwind_step(unwind_cursor *cursor, const unwind_target *target,
                              unwound_frame *frame);

// After UNWIND_LACKS_REGISTER: works the register out from the code and the stack. Returns false if
// no value fits, or if several do.
bool jd_unwind_complete(unwind_cursor *cursor, const unwind_target *target);

#endif
