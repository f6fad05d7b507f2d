#include "record/stacks/linux/stacks.h"

#include <string.h>

#include "base/hash.h"
#include "record/stacks/linux/proc.h"
#include "unwind/calls.h"

enum {
    FRAME_LIMIT = 1000,
    PAGE_BYTES = 4096,
    SHALLOW_BYTES = 8192, // every sample has so much
    KNOWN_CALLER_LIMIT = 1 << 14
};

typedef struct {
    const raw_stack *raw;
    uint32_t tid;
    const address_space *space;
    unwind_target target;
    unwind_cursor cursor;
    unwound_frame frame; // the last
    call_stack stack;
    uint64_t keys[FRAME_LIMIT]; // of its frames

    // Of the stack as it is now.
    uint64_t page_start, page[PAGE_BYTES / 8];
    bool has_page;
} stack_walk;

// ---- What the unwinder asks

static bool find_code(void *context, uint64_t address, unwind_table **table, uint64_t *bias) {
    const stack_walk *walk = context;
    const code_mapping *found = find_mapping(walk->space, address);
    if (!found) return false;
    *table = module_unwind_table(found->code);
    *bias = found->bias;
    return true;
}

static bool read_copied_word(void *context, uint64_t address, uint64_t *word) {
    const raw_stack *raw = ((const stack_walk *)context)->raw;
    uint64_t offset = address - raw->start;
    if (offset % 8 || offset / 8 >= raw->word_count) return false;
    *word = raw->words[offset / 8];
    return true;
}

static bool read_present_word(void *context, uint64_t address, uint64_t *word) {
    stack_walk *walk = context;
    uint64_t start = address - address % PAGE_BYTES;
    if (!walk->has_page || walk->page_start != start) {
        walk->page_start = start;
        walk->has_page = read_memory(walk->tid, start, walk->page, PAGE_BYTES) != 0;
    }
    *word = walk->has_page ? walk->page[address % PAGE_BYTES / 8] : 0;
    return walk->has_page && address % 8 == 0;
}

// A sample without registers is of a 32-bit program, whose code the unwinder would misread at
// great length.
static bool read_code(void *context, uint64_t address, void *bytes, size_t size) {
    const stack_walk *walk = context;
    return walk->raw->top.known && read_memory(walk->tid, address, bytes, size) == size;
}

// ---- Steps

static bool is_full(const stack_walk *walk) { return walk->stack.frames.count == FRAME_LIMIT; }

static bool has_only_runtime_frames(const call_stack *stack) {
    for (size_t i = 0; i < stack->frames.count; i++) {
        const module *code = stack->frames.items[i].code;
        if (!code->is_runtime && code->origin != MODULE_VDSO) return false;
    }
    return true;
}

static unwind_outcome step(stack_walk *walk) {
    unwound_frame *frame = &walk->frame;
    unwind_outcome outcome = jd_unwind_step(&walk->cursor, &walk->target, frame);
    if (outcome == UNWIND_LACKS_REGISTER && jd_unwind_complete(&walk->cursor, &walk->target))
        outcome = jd_unwind_step(&walk->cursor, &walk->target, frame);
    const code_mapping *found =
        outcome == UNWIND_NO_CODE ? NULL : find_mapping(walk->space, frame->address);
    if (!found) {
        walk->stack.has_unmapped_code = true;
        return outcome;
    }
    if (frame->is_signal_frame && !walk->stack.is_in_handler) {
        walk->stack.is_in_handler = true;
        walk->stack.is_in_timer = has_only_runtime_frames(&walk->stack);
    }
    walk->keys[walk->stack.frames.count] =
        jd_hash_word(jd_hash_word(frame->end) + frame->function) | 1;
    ARRAY_PUSH(walk->stack.frames,
               (code_address){found->code, frame->address - found->bias,
                              frame->function ? frame->function - found->bias : 0, 0});
    return outcome;
}

// ---- The kernel's chain

// The place in the chain of the return address that lies beside the cursor's frame pointer, or 0.
static size_t find_link(stack_walk *walk) {
    uint64_t pointer = walk->raw->top.values[UNWIND_FP];
    for (size_t link = 1; link < walk->raw->chain_length; link++) {
        if (pointer == walk->cursor.values[UNWIND_FP]) return link;
        if (!read_copied_word(walk, pointer, &pointer)) break;
    }
    return 0;
}

// The chain skips the caller of a function that has no frame pointer, so it counts up to the first
// such. The C library's call of a thread's function is one, and the chain ends there.
static void follow_chain(stack_walk *walk, size_t link) {
    const raw_stack *raw = walk->raw;
    for (; link < raw->chain_length && !is_full(walk); link++) {
        // The registers point past the copy, so that the step only describes the frame.
        uint64_t beyond = raw->start + 8 * raw->word_count;
        walk->cursor =
            (unwind_cursor){raw->chain[link], .known = ALL_REGISTERS, .is_in_call = link > 0};
        for (size_t i = 0; i < UNWIND_REGISTERS; i++) walk->cursor.values[i] = beyond;
        size_t count = walk->stack.frames.count;
        step(walk);
        if (walk->stack.frames.count == count) return;
        if (walk->frame.has_frame_pointer || !raw->top.known) continue;
        walk->stack.is_whole =
            link + 1 == raw->chain_length && ARRAY_LAST(walk->stack.frames).code->is_runtime;
        return;
    }
}

// ---- Known callers

static void learn_callers(const stack_walk *walk, size_t count, known_callers *callers) {
    if (callers->all.count > KNOWN_CALLER_LIMIT) {
        callers->all.count = 0;
        jd_map_free(&callers->places);
    }
    for (size_t i = 0; i + 1 < count; i++) {
        uint64_t place = jd_map_get(&callers->places, walk->keys[i]);
        if (!place) {
            ARRAY_PUSH(callers->all, (known_caller){0});
            place = callers->all.count;
            jd_map_put(&callers->places, walk->keys[i], place);
        }
        bool is_outermost = i + 2 == walk->stack.frames.count;
        callers->all.items[place - 1] =
            (known_caller){walk->stack.frames.items[i + 1], is_outermost ? 0 : walk->keys[i + 1]};
    }
}

// Puts them in the place of all but the first `count` frames, if they lead to the thread's start.
static bool recall_callers(stack_walk *walk, size_t count, const known_callers *callers) {
    ARRAY(code_address) outer = {0};
    uint64_t key = walk->keys[count - 1];
    for (uint64_t place;
         key && count + outer.count < FRAME_LIMIT && (place = jd_map_get(&callers->places, key));) {
        ARRAY_PUSH(outer, callers->all.items[place - 1].address);
        key = callers->all.items[place - 1].key;
    }
    if (!key) {
        walk->stack.frames.count = count;
        for (size_t i = 0; i < outer.count; i++) ARRAY_PUSH(walk->stack.frames, outer.items[i]);
    }
    ARRAY_FREE(outer);
    return !key;
}

void known_callers_free(known_callers *callers) {
    jd_map_free(&callers->places);
    ARRAY_FREE(callers->all);
}

// ---- Whole stacks

// The thread has run on, so a frame may have made way for another since. Each call has to be one
// that can have made the frame inside it.
static bool read_rest(stack_walk *walk) {
    size_t copied = walk->stack.frames.count--;
    walk->target.read_word = read_present_word;
    unwind_outcome outcome = step(walk);
    while (outcome == UNWIND_STEPPED && !is_full(walk)) {
        code_extent callee = jd_find_extent(&walk->target, walk->frame.address);
        uint64_t call = walk->cursor.pc;
        bool is_called = walk->cursor.is_in_call;
        outcome = step(walk);
        if (is_called && !walk->frame.is_signal_frame && outcome != UNWIND_OUTERMOST &&
            jd_judge_call(&walk->target, call, callee) < CALL_POSSIBLE)
            outcome = UNWIND_LOST;
    }
    if (outcome != UNWIND_OUTERMOST)
        walk->stack.frames.count = LESSER(walk->stack.frames.count, copied);
    return outcome == UNWIND_OUTERMOST;
}

static void go_past_copy(stack_walk *walk, known_callers *callers) {
    size_t copied = walk->stack.frames.count;
    size_t link = walk->frame.has_frame_pointer ? find_link(walk) : 0;
    callers->is_needed = true;
    if (link) follow_chain(walk, link);
    if (walk->stack.is_whole) return;
    if (recall_callers(walk, copied, callers)) {
        walk->stack.is_whole = true;
        learn_callers(walk, copied, callers);
    } else if (!link && walk->raw->words && read_rest(walk)) {
        walk->stack.is_whole = true;
        learn_callers(walk, walk->stack.frames.count, callers);
    }
}

call_stack unwind_stack(const raw_stack *raw, uint32_t tid, const address_space *space,
                        known_callers *callers) {
    stack_walk walk; // its arrays are too large to clear for every sample
    memset(&walk, 0, offsetof(stack_walk, keys));
    walk.raw = raw;
    walk.tid = tid;
    walk.space = space;
    walk.target = (unwind_target){
        &walk, find_code, raw->words || !raw->top.known ? read_copied_word : read_present_word,
        read_code};
    walk.cursor = raw->top;
    walk.has_page = false;
    if (!raw->top.known) {
        follow_chain(&walk, 0);
        return walk.stack;
    }
    unwind_outcome outcome = UNWIND_STEPPED;
    while (outcome == UNWIND_STEPPED && !is_full(&walk)) outcome = step(&walk);
    if (outcome == UNWIND_OUT_OF_STACK && walk.stack.frames.count) go_past_copy(&walk, callers);
    if (outcome != UNWIND_OUTERMOST) return walk.stack;

    walk.stack.is_whole = true;
    uint64_t depth = walk.cursor.values[UNWIND_SP] - raw->top.values[UNWIND_SP];
    callers->is_needed |= depth > SHALLOW_BYTES;
    if (callers->is_needed) learn_callers(&walk, walk.stack.frames.count, callers);
    return walk.stack;
}

static call_stack outer_part(const call_stack *stack, size_t count) {
    call_stack part = {.is_whole = stack->is_whole && count};
    ARRAY_RESERVE(part.frames, count);
    for (size_t i = stack->frames.count - count; i < stack->frames.count; i++)
        ARRAY_PUSH(part.frames, stack->frames.items[i]);
    return part;
}

call_stack copy_of_stack(const call_stack *stack) { return outer_part(stack, stack->frames.count); }

call_stack common_part(const call_stack *before, const call_stack *after) {
    if (!before->is_whole || !after->is_whole) return (call_stack){0};
    for (size_t count = 0; count < LESSER(before->frames.count, after->frames.count); count++) {
        const code_address *a = &before->frames.items[before->frames.count - 1 - count];
        const code_address *b = &after->frames.items[after->frames.count - 1 - count];
        if (a->code != b->code || a->function != b->function) return outer_part(before, count);
        if (a->address == b->address) continue;
        call_stack part = outer_part(before, count + 1);
        part.frames.items[0].until = b->address;
        return part;
    }
    return outer_part(before, LESSER(before->frames.count, after->frames.count));
}
