// Works out a register that the kernel does not tell of a blocked thread.
//
// A value is tried by unwinding with it. Frames that have returned stay on the stack, in buffers
// that were never written, and they unwind too. But where such a chain joins the live one, the call
// there is of another function, so each call is checked against the frame that it should have made.
#include "base/macros.h"
#include "unwind/calls.h"
#include "unwind/step.h"

enum {
    SEARCH_BYTES_LIMIT = 1 << 20, // beyond the least size of a frame
    TRIAL_STEP_LIMIT = 4096,      // for all values together
    LEAF_CALLER_BYTES_LIMIT = 64 << 10
};

// ---- Prologues

// How far the frame pointer lies above the stack pointer.
typedef struct {
    uint64_t least, most;
} frame_size;

static bool transfers(const instruction *found) {
    return found->effect == DOES_CALL || found->effect == DOES_JUMP ||
           found->effect == DOES_BRANCH || found->effect == DOES_RETURN;
}

static bool shrinks_frame(const instruction *found) {
    return found->effect == DOES_SET_SP_FROM_FP ||
           (found->effect == DOES_MOVE_SP && found->amount > 0);
}

static frame_size measure_frame(const unwind_target *target, code_extent function, uint64_t pc) {
    enum { BEFORE_PROLOGUE, IN_PROLOGUE, IN_BODY } part = BEFORE_PROLOGUE;
    code_reader reader = {.target = target};
    uint64_t least = 0, slack = 0;
    bool is_bounded = function.end - function.start <= FUNCTION_BYTES_LIMIT;
    bool may_be_in_epilogue = false;
    uint64_t end = is_bounded ? function.end : function.start + FUNCTION_BYTES_LIMIT;
    for (uint64_t at = function.start; at < end;) {
        instruction found;
        if (!jd_read_instruction(&reader, at, &found)) {
            is_bounded = false;
            break;
        }
        if (at < pc && transfers(&found)) may_be_in_epilogue = false;
        if (at < pc && shrinks_frame(&found)) may_be_in_epilogue = true;
        if (part == IN_PROLOGUE && (at == pc || transfers(&found) || shrinks_frame(&found)))
            part = IN_BODY;
        at += found.size;
        uint64_t growth = found.amount < 0 ? 0 - (uint64_t)found.amount : 0;
        if (found.effect == DOES_SET_SP) is_bounded = false;
        if (found.effect == DOES_ALIGN_SP) slack += growth;
        if (found.effect == DOES_SET_FP && part == BEFORE_PROLOGUE && found.amount >= 0) {
            least = (uint64_t)found.amount;
            part = IN_PROLOGUE;
        } else if (found.effect == DOES_MOVE_SP) {
            if (part == IN_PROLOGUE) least += growth;
            if (part == IN_BODY) slack += growth;                      // the arguments of some call
            if (part == IN_BODY && growth >= 4096) is_bounded = false; // perhaps in a loop
        } else if (found.effect == DOES_SET_PROBE_END && part == IN_PROLOGUE) {
            uint64_t after = jd_skip_probes(&reader, at);
            if (!after) continue;
            if (pc >= at && pc < after) {
                part = IN_BODY;
            } else {
                least += growth;
                at = after;
            }
        }
    }
    if (!is_bounded || part == BEFORE_PROLOGUE) slack = SEARCH_BYTES_LIMIT;
    if (may_be_in_epilogue) return (frame_size){0, LESSER(least + slack, SEARCH_BYTES_LIMIT)};
    return (frame_size){least, least + LESSER(slack, SEARCH_BYTES_LIMIT)};
}

// ---- Trials

typedef struct {
    const unwind_target *target;
    unsigned steps_left;
} trials;

typedef struct {
    unwind_cursor caller;
    call_fit fit;   // of the caller's call
    bool is_sound;  // each call fits, as far as the walk goes
    bool is_whole;  // and that is to the start of the thread
    bool is_cut;    // or to where even the live chain would stop, so that it may be that one
    size_t callers; // that were passed
} trial;

static bool is_trampoline(const unwind_target *target, unwind_cursor cursor) {
    if (jd_is_fiber_start(target, cursor.pc)) return true;
    unwound_frame frame;
    return jd_unwind_step(&cursor, target, &frame) == UNWIND_STEPPED && frame.is_signal_frame;
}

static trial try_cursor(trials *all, unwind_cursor cursor) {
    const unwind_target *target = all->target;
    trial result = {0};
    for (; all->steps_left; result.callers++) {
        unwound_frame frame;
        step_details details = {0};
        unwind_outcome outcome = jd_unwind_step_by_rule(&cursor, target, &frame, &details);
        if (details.has_no_rule) outcome = jd_unwind_step(&cursor, target, &frame);
        if (outcome != UNWIND_STEPPED) {
            result.is_sound = result.callers && outcome != UNWIND_NO_CODE;
            // A zero proves little, since stacks are full of them.
            result.is_whole =
                result.is_sound && outcome == UNWIND_OUTERMOST && !details.returns_to_zero;
            result.is_cut = result.is_sound &&
                            (outcome == UNWIND_OUT_OF_STACK || outcome == UNWIND_LACKS_REGISTER ||
                             (outcome == UNWIND_LOST && details.has_no_rule));
            break;
        }
        if (!jd_is_code(target, cursor.pc) && !frame.is_signal_frame) break;
        all->steps_left--;
        call_fit fit = CALL_POSSIBLE;
        if (!frame.is_signal_frame)
            fit = jd_judge_call(target, cursor.pc, jd_find_extent(target, frame.address));
        if (fit == CALL_ABSENT && is_trampoline(target, cursor)) fit = CALL_POSSIBLE;
        if (fit < CALL_UNREAD) break;
        if (result.callers) continue;
        result.caller = cursor;
        result.fit = fit;
    }
    return result;
}

// Moves `chain` up to the place of `frame`, and says whether that is one of its frames.
static bool passes_through(unwind_cursor *chain, const unwind_target *target,
                           const unwind_cursor *frame) {
    unwound_frame passed;
    while (chain->values[UNWIND_SP] < frame->values[UNWIND_SP])
        if (jd_unwind_step(chain, target, &passed) != UNWIND_STEPPED) return false;
    return chain->values[UNWIND_SP] == frame->values[UNWIND_SP] && chain->pc == frame->pc;
}

// ---- The register by which a frame is found

static bool complete_frame_base(unwind_cursor *cursor, const unwind_target *target, unsigned number,
                                code_extent function) {
    frame_size size = {0, SEARCH_BYTES_LIMIT};
    if (number == UNWIND_FP) size = measure_frame(target, function, cursor->pc);
    trials all = {target, TRIAL_STEP_LIMIT};
    unwind_cursor tried = *cursor;
    trial first = {0};
    uint64_t sp = cursor->values[UNWIND_SP], chosen = 0, word;
    for (uint64_t distance = size.least; distance <= size.most; distance += 8) {
        if (!target->read_word(target->context, sp + distance, &word)) break;
        jd_set_register(&tried, number, sp + distance);
        trial next = try_cursor(&all, tried);
        if (!all.steps_left) return false;
        bool is_exact = size.least == size.most;
        if (!(is_exact ? next.is_sound : next.is_whole || next.is_cut)) continue;
        if (!chosen && !is_exact && (!next.is_whole || next.fit == CALL_UNREAD)) return false;
        if (!chosen) {
            chosen = sp + distance;
            first = next;
            continue;
        }
        if (!next.is_whole && next.fit < first.fit) continue; // it is worse on both counts
        // A second value fits. If it only skips frames of the first, a direct call decides for the
        // first. So does being called by the outermost frame, which calls only the C library.
        if (!passes_through(&first.caller, target, &next.caller)) return false;
        if (first.fit != CALL_CERTAIN && next.callers > 1) return false;
    }
    if (chosen) jd_set_register(cursor, number, chosen);
    return chosen != 0;
}

// ---- The link register

// Finds the one call in a function that leads to `leaf`. Returns its end, or 0.
static uint64_t find_only_call(const unwind_target *target, code_extent function,
                               code_extent leaf) {
    if (function.end - function.start > FUNCTION_BYTES_LIMIT) return 0;
    code_reader reader = {.target = target};
    uint64_t only = 0;
    bool calls_pointer = false, is_in_same_module = false;
    instruction found;
    for (uint64_t at = function.start; at < function.end; at += found.size) {
        if (!jd_read_instruction(&reader, at, &found)) return 0;
        if (found.effect != DOES_CALL) continue;
        if (!found.target) calls_pointer = true;
        if (jd_judge_instruction(target, &found, leaf) != CALL_CERTAIN) continue;
        if (only) return 0;
        only = at + found.size;
        is_in_same_module = found.target == leaf.start;
    }
    // A function's callbacks may well be its neighbours, but hardly what it imports and calls too.
    return calls_pointer && is_in_same_module ? 0 : only;
}

// A leaf's return address is nowhere on the stack. But its caller has saved its own, and the call
// before that one names the caller.
static bool complete_link(unwind_cursor *cursor, const unwind_target *target, code_extent leaf) {
    trials all = {target, TRIAL_STEP_LIMIT};
    uint64_t sp = cursor->values[UNWIND_SP], word;
    for (uint64_t record = sp; record - sp < LEAF_CALLER_BYTES_LIMIT; record += 8) {
        if (!all.steps_left || !target->read_word(target->context, record + 8, &word)) break;
        uint64_t saved = jd_unwind_strip_signature(target, word);
        instruction call;
        if (!jd_find_call(target, saved, &call) || !call.target) continue;
        all.steps_left--;
        uint64_t link = find_only_call(target, jd_find_extent(target, call.target), leaf);
        if (!link) continue;
        unwind_cursor tried = *cursor;
        jd_set_register(&tried, UNWIND_RETURN, link);
        jd_set_register(&tried, UNWIND_FP, record);
        trial result = try_cursor(&all, tried);
        unwound_frame frame;
        if (!result.is_whole || jd_unwind_step(&result.caller, target, &frame) != UNWIND_STEPPED ||
            result.caller.pc != saved)
            continue;
        // The caller's rule has to put its return address in this very place.
        code_extent caller = jd_find_extent(target, link - 1);
        if (frame.end < record + 16) continue;
        if (frame.has_frame_pointer && record - sp != measure_frame(target, caller, link).least)
            continue;
        *cursor = tried;
        return true;
    }
    return false;
}

bool jd_unwind_complete(unwind_cursor *cursor, const unwind_target *target) {
    unwind_cursor copy = *cursor;
    unwound_frame frame;
    step_details details = {0};
    if (jd_unwind_step_by_rule(&copy, target, &frame, &details) != UNWIND_LACKS_REGISTER)
        return false;
    code_extent function = jd_find_extent(target, frame.address);
    if (details.lacking != UNWIND_RETURN)
        return complete_frame_base(cursor, target, details.lacking, function);
    return UNWIND_IS_ARM64 && !cursor->is_in_call && complete_link(cursor, target, function);
}
