#include "unwind/late_rules.h"

enum { INSTRUCTION_LIMIT = 32 }; // of a prologue or an epilogue

static bool loads_record(const instruction *found) {
    for (size_t i = 0; i < found->loaded_count; i++)
        if (found->loaded[i] == UNWIND_RETURN || found->loaded[i] == UNWIND_FP) return true;
    return false;
}

// The link register and the frame pointer are the caller's if the function leaves without loading
// them.
static void mend_epilogue(code_reader *reader, code_extent function, uint64_t pc,
                          unwind_rule *rule) {
    int32_t size = 0;
    instruction found;
    for (int i = 0; i < INSTRUCTION_LIMIT; i++, pc += found.size) {
        if (!jd_read_instruction(reader, pc, &found) || loads_record(&found)) return;
        bool is_tail_call = found.effect == DOES_JUMP && found.target &&
                            (found.target < function.start || found.target >= function.end);
        if (found.effect == DOES_RETURN || is_tail_call) {
            // A jump may also lead to the cold part of this function, which keeps the frame.
            unwind_rule there;
            if (is_tail_call && jd_find_rule_at(reader->target, found.target, &there) &&
                there.values[UNWIND_RETURN].kind != VALUE_UNCHANGED)
                return;
            *rule = (unwind_rule){
                .end_register = UNWIND_SP, .end_offset = size, .is_return_signed = true};
            return;
        }
        if (found.effect == DOES_MOVE_SP) size += (int32_t)found.amount;
        else if (found.effect != DOES_OTHER) return;
    }
}

// The rule is still that of the first instruction, and nothing has overwritten the link register.
static void mend_prologue(code_reader *reader, code_extent function, uint64_t pc,
                          unwind_rule *rule) {
    unwind_rule mended = *rule;
    instruction found;
    for (uint64_t at = function.start; at < pc; at += found.size) {
        if (!jd_read_instruction(reader, at, &found)) return;
        if (found.effect == DOES_MOVE_SP) {
            mended.end_offset -= (int32_t)found.amount;
        } else if (found.effect == DOES_SET_FP) {
            int32_t record = (int32_t)found.amount - mended.end_offset;
            mended.values[UNWIND_FP] = (value_rule){VALUE_AT_OFFSET, record};
        } else if (found.effect != DOES_OTHER && found.effect != DOES_BRANCH) {
            return;
        }
    }
    mended.is_return_signed = true;
    *rule = mended;
}

void jd_mend_late_rule(const unwind_target *target, code_extent function, uint64_t pc,
                       unwind_rule *rule) {
    code_reader reader = {.target = target};
    value_kind of_return = rule->values[UNWIND_RETURN].kind;
    if (rule->end_expression || (of_return != VALUE_UNCHANGED && of_return != VALUE_AT_OFFSET))
        return;
    if (rule->end_register != UNWIND_SP || rule->end_offset)
        mend_epilogue(&reader, function, pc, rule);
    else if ((pc - function.start) / 4 < INSTRUCTION_LIMIT)
        mend_prologue(&reader, function, pc, rule);
}
