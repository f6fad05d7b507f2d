// What an instruction does to the stack and to the flow of control.
#ifndef JUDDER_UNWIND_INSTRUCTION_H
#define JUDDER_UNWIND_INSTRUCTION_H

#include "unwind/table.h"

typedef enum {
    DOES_OTHER,
    DOES_TRAP, // the next instruction is not reached from here
    DOES_CALL,
    DOES_JUMP,
    DOES_BRANCH, // a jump on a condition
    DOES_RETURN,
    DOES_MOVE_SP,        // sp += amount
    DOES_ALIGN_SP,       // sp &= amount
    DOES_SET_SP_FROM_FP, // sp = fp + amount
    DOES_SET_SP,         // to something that only the running program knows
    DOES_SET_FP,         // fp = sp + amount
    DOES_LEAVE,          // sp = fp, and then fp is popped
    DOES_SET_PROBE_END   // a loop follows that moves sp by `amount` in all, a page at a time
} instruction_effect;

enum { INSTRUCTION_BYTES_LIMIT = 16 };

typedef struct {
    instruction_effect effect;
    unsigned size;
    int64_t amount;
    uint64_t target; // of a call, a jump or a branch; 0 if that is indirect
    uint64_t slot;   // where an indirect one reads its target, if that place is fixed
    bool is_of_stub; // an indirect jump of the kind that leads from a PLT to a function
    // The registers that DOES_MOVE_SP loads, from adjacent words at `load_offset` above the old sp.
    uint8_t loaded[2], loaded_count;
    int64_t load_offset;
} instruction;

// These return false for bytes that are cut short, or that they cannot size.
bool jd_decode_x86_64(jd_reader code, uint64_t address, instruction *found);
bool jd_decode_arm64(jd_reader code, uint64_t address, instruction *found);

#endif
