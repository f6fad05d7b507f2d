// Reads a process's code, to tell a return address that belongs to a frame from one that an earlier
// call has left behind. All addresses here are the process's.
#ifndef JUDDER_UNWIND_CALLS_H
#define JUDDER_UNWIND_CALLS_H

#include "unwind/instruction.h"
#include "unwind/rule.h"

// Set `target`, and zero the rest.
typedef struct {
    const unwind_target *target;
    uint64_t start;
    size_t size;
    uint8_t bytes[512];
} code_reader;

bool jd_read_instruction(code_reader *reader, uint64_t address, instruction *found);

// Reads the loop that follows DOES_SET_PROBE_END. Returns its end, or 0 if there is none.
uint64_t jd_skip_probes(code_reader *reader, uint64_t start);

// Longer functions are not read to their end.
enum { FUNCTION_BYTES_LIMIT = 256 << 10 };

// The entry of a table that covers an address. Code that has none is given as that address alone.
typedef struct {
    uint64_t start, end;
    bool has_entry;
} code_extent;

code_extent jd_find_extent(const unwind_target *target, uint64_t address);
bool jd_find_rule_at(const unwind_target *target, uint64_t address, unwind_rule *rule);

// In order of how well a return address fits.
typedef enum {
    CALL_ABSENT,    // no call comes before it
    CALL_ELSEWHERE, // one does, which cannot have led to the callee
    CALL_UNREAD,
    CALL_POSSIBLE, // as through a pointer
    CALL_CERTAIN   // of the callee, or of a function that jumps to it
} call_fit;

call_fit jd_judge_call(const unwind_target *target, uint64_t return_address, code_extent callee);
// The same for a call that has been decoded.
call_fit jd_judge_instruction(const unwind_target *target, const instruction *call,
                              code_extent callee);
// Returns false if no call ends there, or if that cannot be read.
bool jd_find_call(const unwind_target *target, uint64_t return_address, instruction *call);
// Whether this is the code to which the C library's makecontext() has a fiber return.
bool jd_is_fiber_start(const unwind_target *target, uint64_t address);

#endif
