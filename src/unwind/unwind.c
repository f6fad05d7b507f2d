// A step goes by the table's rule. This file has the ways out of code that has none.
#include "base/macros.h"
#include "unwind/calls.h"
#include "unwind/step.h"

// The most that a frame pointer may lie above the stack pointer.
enum { FRAME_BYTES_LIMIT = 8 << 20 };
// The instructions that are read in search of a return, before the frame pointer is tried and
// after.
enum { NEAR_RETURN = 256, FAR_RETURN = 50000 };
// What the code at a module's entry point takes up, which the loader and musl leave undescribed.
enum { ENTRY_POINT_BYTES = 96 };

static bool read_stack(const unwind_target *target, uint64_t address, uint64_t *word) {
    return target->read_word(target->context, address, word);
}

// ---- Frames that no call has made

// Linux describes no frame for arm64's trampoline. The stack holds a siginfo_t and a ucontext_t,
// which ends with the registers and a record of the vector registers. That has a fixed head.
static bool leave_arm64_signal_frame(unwind_cursor *cursor, const unwind_target *target,
                                     unwound_frame *frame) {
    enum { REGISTERS_AT = 312, PC_AT = 568, VECTORS_AT = 592 };
    const uint64_t vectors_head = (uint64_t)528 << 32 | 0x46508001;
    const uint64_t sigreturn_code = (uint64_t)0xd4000001 << 32 | 0xd2801168; // mov x8, 139; svc 0
    uint64_t sp = cursor->values[UNWIND_SP], word;
    if (cursor->signal_frames >= SIGNAL_FRAME_LIMIT || !jd_is_code(target, cursor->pc))
        return false;
    if (!read_stack(target, sp + VECTORS_AT, &word) || word != vectors_head) return false;
    if (cursor->is_in_call && target->read_code &&
        target->read_code(target->context, cursor->pc, &word, sizeof word) &&
        word != sigreturn_code)
        return false;

    unwind_cursor interrupted = {.known = UINT32_MAX};
    interrupted.signal_frames = (uint8_t)(cursor->signal_frames + 1);
    for (size_t i = 0; i < UNWIND_REGISTERS; i++)
        if (!read_stack(target, sp + REGISTERS_AT + 8 * i, &interrupted.values[i])) return false;
    if (!read_stack(target, sp + PC_AT, &interrupted.pc)) return false;
    frame->address = cursor->pc;
    frame->end = interrupted.values[UNWIND_SP];
    frame->is_signal_frame = true;
    *cursor = interrupted;
    return true;
}

// makecontext() has a fiber return to the first byte of a function.
static bool starts_thread_or_fiber(const unwind_cursor *cursor, const unwind_target *target,
                                   unwound_frame *frame) {
    unwind_table *table;
    uint64_t bias;
    if (!cursor->is_in_call || !target->find_code(target->context, cursor->pc, &table, &bias) ||
        !table)
        return false;
    if (table->entry_point && cursor->pc - bias - table->entry_point < ENTRY_POINT_BYTES)
        return true;
    code_extent next = jd_find_extent(target, cursor->pc);
    instruction call;
    if (!next.has_entry || next.start != cursor->pc || jd_find_call(target, cursor->pc, &call))
        return false;
    *frame = (unwound_frame){.address = cursor->pc, .function = cursor->pc};
    return true;
}

// ---- Guesses at the caller
//
// Each makes a cursor for the caller, which is taken only if it is at a call that fits.

// Nothing says where this code has put the other registers.
static unwind_cursor guess_of(const unwind_cursor *cursor) {
    unwind_cursor caller = *cursor;
    caller.known &= jd_register_bit(UNWIND_FP);
    return caller;
}

static bool return_at_once(const unwind_cursor *cursor, const unwind_target *target,
                           unwind_cursor *caller) {
    uint64_t sp = cursor->values[UNWIND_SP], pc = cursor->values[UNWIND_RETURN];
    if (UNWIND_IS_ARM64 ? !jd_is_known(cursor, UNWIND_RETURN) : !read_stack(target, sp, &pc))
        return false;
    *caller = *cursor;
    jd_return_to(caller, jd_unwind_strip_signature(target, pc), UNWIND_IS_ARM64 ? sp : sp + 8);
    return true;
}

// On arm64 a frame's record may lie anywhere in it, so the callee's does not show the caller's
// stack pointer. The caller's rule says how far that is from its own record.
static void settle_stack_pointer(unwind_cursor *caller, const unwind_target *target) {
    unwind_rule rule;
    caller->is_sp_too_low = !jd_find_rule_at(target, caller->pc - 1, &rule);
    if (caller->is_sp_too_low || rule.end_expression || rule.end_register != UNWIND_SP ||
        rule.values[UNWIND_FP].kind != VALUE_AT_OFFSET)
        return;
    int64_t height = (int64_t)rule.end_offset + rule.values[UNWIND_FP].number;
    uint64_t sp = caller->values[UNWIND_FP] - (uint64_t)height;
    if (sp - caller->values[UNWIND_SP] <= FRAME_BYTES_LIMIT) caller->values[UNWIND_SP] = sp;
}

static bool follow_frame_pointer(const unwind_cursor *cursor, const unwind_target *target,
                                 unwind_cursor *caller) {
    uint64_t fp = cursor->values[UNWIND_FP], pc;
    if (!jd_is_known(cursor, UNWIND_FP) || fp % 8 ||
        fp - cursor->values[UNWIND_SP] > FRAME_BYTES_LIMIT)
        return false;
    *caller = guess_of(cursor);
    if (!read_stack(target, fp, &caller->values[UNWIND_FP]) || !read_stack(target, fp + 8, &pc))
        return false;
    jd_return_to(caller, jd_unwind_strip_signature(target, pc), fp + 16);
    if (UNWIND_IS_ARM64) settle_stack_pointer(caller, target);
    return true;
}

// What lies below the stack pointer of `start` has yet to be saved, so its register still has it.
static void load_register(unwind_cursor *state, const unwind_cursor *start,
                          const unwind_target *target, unsigned number, uint64_t offset) {
    if (number == UNWIND_SP) return;
    uint64_t place = state->values[UNWIND_SP] + offset, value = start->values[number];
    bool is_unsaved = place < start->values[UNWIND_SP];
    if (jd_is_known(state, UNWIND_SP) &&
        (is_unsaved ? jd_is_known(start, number) : read_stack(target, place, &value)))
        jd_set_register(state, number, value);
    else state->known &= ~jd_register_bit(number);
}

static void copy_register(unwind_cursor *state, unsigned to, unsigned from, int64_t offset) {
    if (jd_is_known(state, from))
        jd_set_register(state, to, state->values[from] + (uint64_t)offset);
    else state->known &= ~jd_register_bit(to);
}

static void apply_to_stack(unwind_cursor *state, const unwind_cursor *start,
                           const unwind_target *target, const instruction *found) {
    switch (found->effect) {
    case DOES_MOVE_SP:
        for (size_t i = 0; i < found->loaded_count; i++)
            load_register(state, start, target, found->loaded[i],
                          (uint64_t)found->load_offset + 8 * i);
        state->values[UNWIND_SP] += (uint64_t)found->amount;
        break;
    case DOES_LEAVE:
        copy_register(state, UNWIND_SP, UNWIND_FP, 0);
        load_register(state, start, target, UNWIND_FP, 0);
        state->values[UNWIND_SP] += 8;
        break;
    case DOES_ALIGN_SP: state->values[UNWIND_SP] &= (uint64_t)found->amount; break;
    case DOES_SET_SP_FROM_FP: copy_register(state, UNWIND_SP, UNWIND_FP, found->amount); break;
    case DOES_SET_FP: copy_register(state, UNWIND_FP, UNWIND_SP, found->amount); break;
    case DOES_SET_SP: state->known &= ~jd_register_bit(UNWIND_SP); break;
    case DOES_CALL: state->known &= ~jd_register_bit(UNWIND_RETURN); break;
    default: break;
    }
}

// On its way to the loader, a PLT pushes up to two words that say which function to bind.
static void pass_binding_words(unwind_cursor *state, const unwind_cursor *start,
                               const unwind_target *target) {
    uint64_t *sp = &state->values[UNWIND_SP], word;
    *sp = GREATER(*sp, start->values[UNWIND_SP]);
    for (int i = 0; !UNWIND_IS_ARM64 && i < 2; i++)
        if (read_stack(target, *sp, &word) && !jd_is_code(target, word)) *sp += 8;
}

// Every path out of a function leaves the stack alike, so any one of them shows where the frame
// ends. This is how the code of a JIT that keeps no frame pointer is left, such as Mesa's.
static bool run_to_return(const unwind_cursor *cursor, const unwind_target *target, unsigned limit,
                          unwind_cursor *caller) {
    code_reader reader = {.target = target};
    unwind_cursor state = *cursor;
    state.known &=
        jd_register_bit(UNWIND_SP) | jd_register_bit(UNWIND_FP) | jd_register_bit(UNWIND_RETURN);
    if (cursor->is_sp_too_low) state.known &= ~jd_register_bit(UNWIND_SP);
    state.is_sp_too_low = false;
    unwind_cursor way_out = {0}; // at the furthest branch that was not taken
    uint64_t furthest = 0;
    for (instruction found; limit; limit--) {
        if (!jd_read_instruction(&reader, state.pc, &found)) return false;
        uint64_t at = state.pc;
        furthest = GREATER(furthest, at);
        state.pc += found.size;
        apply_to_stack(&state, cursor, target, &found);
        if (found.is_of_stub) pass_binding_words(&state, cursor, target);
        if (found.effect == DOES_RETURN || found.is_of_stub)
            return jd_is_known(&state, UNWIND_SP) && return_at_once(&state, target, caller);
        uint64_t after = found.effect == DOES_SET_PROBE_END ? jd_skip_probes(&reader, state.pc) : 0;
        if (after) {
            state.values[UNWIND_SP] += (uint64_t)found.amount;
            state.pc = after;
        }
        if (found.effect == DOES_BRANCH && found.target > way_out.pc) {
            way_out = state;
            way_out.pc = found.target;
        }
        if (found.effect != DOES_JUMP && found.effect != DOES_TRAP) continue;
        // A jump backward may close a loop, which some branch has to leave.
        if (found.target <= at && way_out.pc > furthest) state = way_out;
        else if (found.target) state.pc = found.target;
        else return false;
    }
    return false;
}

static bool is_likely_caller(const unwind_cursor *cursor, const unwind_target *target,
                             const unwind_cursor *caller, uint64_t address) {
    uint64_t sp = cursor->values[UNWIND_SP], end = caller->values[UNWIND_SP];
    if (end < sp || (end == sp && cursor->is_in_call)) return false;
    call_fit fit = jd_judge_call(target, caller->pc, (code_extent){address, address + 1, false});
    if (fit != CALL_ABSENT) return fit != CALL_ELSEWHERE;
    // A signal handler and a fiber return to where there is no call.
    if (jd_is_fiber_start(target, caller->pc)) return true;
    code_extent next = jd_find_extent(target, caller->pc);
    unwind_cursor trial = *caller;
    unwound_frame frame;
    if (next.has_entry && caller->pc - next.start <= 1 &&
        jd_unwind_step_by_rule(&trial, target, &frame, &(step_details){0}) == UNWIND_STEPPED)
        return frame.is_signal_frame;
    return UNWIND_IS_ARM64 && leave_arm64_signal_frame(&trial, target, &frame);
}

typedef enum { BY_NEAR_RETURN, BY_FRAME_POINTER, BY_FAR_RETURN, BY_TOP_OF_STACK } guess;

static bool make_guess(guess way, const unwind_cursor *cursor, const unwind_target *target,
                       unwind_cursor *caller) {
    switch (way) {
    case BY_NEAR_RETURN: return run_to_return(cursor, target, NEAR_RETURN, caller);
    case BY_FAR_RETURN: return run_to_return(cursor, target, FAR_RETURN, caller);
    case BY_FRAME_POINTER: return follow_frame_pointer(cursor, target, caller);
    default: return !cursor->is_in_call && return_at_once(cursor, target, caller);
    }
}

static NEVER_INLINE unwind_outcome step_without_rule(unwind_cursor *cursor,
                                                     const unwind_target *target,
                                                     unwound_frame *frame, bool is_mapped) {
    static const guess with_code[] = {BY_NEAR_RETURN, BY_FRAME_POINTER, BY_FAR_RETURN,
                                      BY_TOP_OF_STACK};
    // In a stub or a leaf the frame pointer is the caller's, and would skip it.
    static const guess without_code[] = {BY_TOP_OF_STACK, BY_FRAME_POINTER};
    unwind_outcome failure = is_mapped ? UNWIND_LOST : UNWIND_NO_CODE;
    if (!jd_is_known(cursor, UNWIND_SP)) return failure;
    if (UNWIND_IS_ARM64 && leave_arm64_signal_frame(cursor, target, frame)) return UNWIND_STEPPED;
    if (starts_thread_or_fiber(cursor, target, frame)) return UNWIND_OUTERMOST;

    instruction first;
    bool has_code =
        is_mapped && jd_read_instruction(&(code_reader){.target = target}, cursor->pc, &first);
    const guess *ways = has_code ? with_code : without_code;
    size_t count = has_code ? COUNT_OF(with_code) : COUNT_OF(without_code);
    if (!is_mapped) count = 1; // nothing has run since the call
    for (size_t i = 0; i < count; i++) {
        unwind_cursor caller;
        if (!make_guess(ways[i], cursor, target, &caller) ||
            !is_likely_caller(cursor, target, &caller, frame->address))
            continue;
        frame->end = caller.values[UNWIND_SP];
        frame->has_frame_pointer = ways[i] == BY_FRAME_POINTER;
        *cursor = caller;
        return UNWIND_STEPPED;
    }
    return failure;
}

unwind_outcome jd_unwind_step(unwind_cursor *cursor, const unwind_target *target,
                              unwound_frame *frame) {
    step_details details = {0};
    unwind_outcome outcome = jd_unwind_step_by_rule(cursor, target, frame, &details);
    if (LIKELY(!details.has_no_rule)) return outcome;
    return step_without_rule(cursor, target, frame, outcome != UNWIND_NO_CODE);
}
