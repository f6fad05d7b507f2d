// One step by a table's rule.
#ifndef JUDDER_UNWIND_STEP_H
#define JUDDER_UNWIND_STEP_H

#include "unwind/rule.h"

enum { SIGNAL_FRAME_LIMIT = 64 };

typedef struct {
    bool has_no_rule;     // with UNWIND_LOST or UNWIND_NO_CODE
    bool returns_to_zero; // with UNWIND_OUTERMOST
    unsigned lacking;     // with UNWIND_LACKS_REGISTER
} step_details;

// As jd_unwind_step(), but it makes no guess. `details` starts out zeroed.
unwind_outcome jd_unwind_step_by_rule(unwind_cursor *cursor, const unwind_target *target,
                                      unwound_frame *frame, step_details *details);

// Takes off the signature that arm64 may have put in the unused bits of a return address.
uint64_t jd_unwind_strip_signature(const unwind_target *target, uint64_t address);

static inline bool jd_is_code(const unwind_target *target, uint64_t address) {
    unwind_table *table;
    uint64_t bias;
    return target->find_code(target->context, address, &table, &bias);
}

// The call has overwritten the link register, so that is not known in the caller.
static inline void jd_return_to(unwind_cursor *cursor, uint64_t pc, uint64_t sp) {
    cursor->pc = pc;
    cursor->is_in_call = true;
    cursor->known &= ~jd_register_bit(UNWIND_RETURN);
    jd_set_register(cursor, UNWIND_SP, sp);
}

#endif
