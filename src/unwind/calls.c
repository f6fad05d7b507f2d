#include "unwind/calls.h"

#include <string.h>

#include "base/macros.h"
#include "unwind/step.h"

enum { LEAST_PAGE_BYTES = 4096 };
// For following the jumps of one call.
enum { JUMP_DEPTH_LIMIT = 3, JUMP_INSTRUCTION_LIMIT = 20000 };

static bool decode(jd_reader code, uint64_t address, instruction *found) {
    if (UNWIND_IS_ARM64) return jd_decode_arm64(code, address, found);
    return jd_decode_x86_64(code, address, found);
}

static bool read_target(const unwind_target *target, uint64_t address, void *bytes, size_t size) {
    return target->read_code && target->read_code(target->context, address, bytes, size);
}

// The code may end with its page, or with its file.
static void fill(code_reader *reader, uint64_t address) {
    size_t in_page = LEAST_PAGE_BYTES - address % LEAST_PAGE_BYTES;
    size_t sizes[] = {sizeof reader->bytes, LESSER(in_page, sizeof reader->bytes),
                      INSTRUCTION_BYTES_LIMIT};
    reader->start = address;
    reader->size = 0;
    for (size_t i = 0; i < COUNT_OF(sizes) && !reader->size; i++)
        if (read_target(reader->target, address, reader->bytes, sizes[i])) reader->size = sizes[i];
}

bool jd_read_instruction(code_reader *reader, uint64_t address, instruction *found) {
    uint64_t offset = address - reader->start;
    if (offset >= reader->size || reader->size - offset < INSTRUCTION_BYTES_LIMIT) {
        fill(reader, address);
        offset = 0;
    }
    return decode(jd_read(reader->bytes + offset, reader->size - offset), address, found);
}

uint64_t jd_skip_probes(code_reader *reader, uint64_t start) {
    bool moves = false;
    instruction found;
    for (uint64_t at = start; at - start < 48 && jd_read_instruction(reader, at, &found);) {
        at += found.size;
        if (found.effect == DOES_MOVE_SP) moves = true;
        else if (found.effect == DOES_BRANCH && moves && found.target - start < at - start)
            return at;
        else if (found.effect != DOES_OTHER) break;
    }
    return 0;
}

code_extent jd_find_extent(const unwind_target *target, uint64_t address) {
    unwind_table *table;
    uint64_t bias;
    frame_entry entry;
    if (target->find_code(target->context, address, &table, &bias) && table &&
        jd_unwind_find_entry(table, address - bias, &entry))
        return (code_extent){entry.start + bias, entry.end + bias, true};
    return (code_extent){address, address + 1, false};
}

bool jd_find_rule_at(const unwind_target *target, uint64_t address, unwind_rule *rule) {
    unwind_table *table;
    uint64_t bias;
    frame_entry entry;
    return target->find_code(target->context, address, &table, &bias) && table &&
           jd_unwind_find_entry(table, address - bias, &entry) &&
           jd_unwind_find_rule(table, &entry, address - bias, rule);
}

// ---- Where a call can lead

typedef struct {
    const unwind_target *target;
    code_extent callee;
    unsigned instructions_left;
} jump_search;

// A jump is a tail call only where its function has given up its frame.
static bool has_no_frame(const unwind_target *target, uint64_t address) {
    unwind_rule rule;
    if (!jd_find_rule_at(target, address, &rule)) return true;
    return !rule.end_expression && rule.end_register == UNWIND_SP &&
           rule.end_offset == (UNWIND_IS_ARM64 ? 0 : 8);
}

static call_fit judge_destination(jump_search *search, uint64_t address, unsigned depth);

// A PLT's slot keeps its value once it is bound, and before that leads to no function's start.
static call_fit judge_stub(jump_search *search, uint64_t slot, unsigned depth) {
    // The loader binds a slot before it returns, and it alone starts with words on the stack.
    if (search->callee.has_entry && !has_no_frame(search->target, search->callee.start))
        return CALL_POSSIBLE;
    uint64_t bound;
    if (!read_target(search->target, slot, &bound, sizeof bound)) return CALL_POSSIBLE;
    code_extent function = jd_find_extent(search->target, bound);
    if (!function.has_entry || function.start != bound) return CALL_POSSIBLE;
    return judge_destination(search, bound, depth);
}

static bool read_first_instruction(code_reader *reader, uint64_t function, instruction *first) {
    if (!jd_read_instruction(reader, function, first)) return false;
    bool may_be_landing_pad = first->effect == DOES_OTHER && first->size == 4; // endbr64, bti
    return !may_be_landing_pad || jd_read_instruction(reader, function + 4, first);
}

static call_fit judge_destination(jump_search *search, uint64_t address, unsigned depth) {
    const unwind_target *target = search->target;
    if (address >= search->callee.start && address < search->callee.end) return CALL_CERTAIN;
    if (!jd_is_code(target, address)) return CALL_ELSEWHERE;
    if (depth > JUMP_DEPTH_LIMIT) return CALL_POSSIBLE;
    code_reader reader = {.target = target};
    instruction found;
    // The callee may be that very stub.
    bool is_near = !search->callee.has_entry && search->callee.start - address < 32;
    if (!is_near && read_first_instruction(&reader, address, &found) && found.effect == DOES_JUMP &&
        found.slot)
        return judge_stub(search, found.slot, depth + 1);
    code_extent function = jd_find_extent(target, address);
    if (!function.has_entry) return CALL_POSSIBLE;

    call_fit best = CALL_ELSEWHERE;
    for (uint64_t at = function.start; at < function.end && best != CALL_CERTAIN;
         at += found.size) {
        if (!search->instructions_left || !jd_read_instruction(&reader, at, &found))
            return CALL_POSSIBLE;
        search->instructions_left--;
        if (found.effect != DOES_JUMP && found.effect != DOES_BRANCH) continue;
        if (found.target >= function.start && found.target < function.end) continue;
        // The cold part of a function has an entry of its own, and shares the frame.
        if (found.target >= search->callee.start && found.target < search->callee.end)
            return CALL_CERTAIN;
        if (!has_no_frame(target, at)) continue;
        call_fit fit =
            found.target ? judge_destination(search, found.target, depth + 1) : CALL_POSSIBLE;
        best = GREATER(best, fit);
    }
    return best;
}

call_fit jd_judge_instruction(const unwind_target *target, const instruction *call,
                              code_extent callee) {
    if (!call->target) return CALL_POSSIBLE;
    jump_search search = {target, callee, JUMP_INSTRUCTION_LIMIT};
    return judge_destination(&search, call->target, 0);
}

// ---- The call before a return address

enum { CALL_BYTES_LIMIT = UNWIND_IS_ARM64 ? 4 : 7 }; // without prefixes

// x86-64 cannot be read backward, so each length is tried, that of a direct call first.
static call_fit read_call(const unwind_target *target, uint64_t end, instruction *call) {
    static const uint8_t sizes[] = {5, 2, 3, 4, 6, 7};
    uint8_t bytes[CALL_BYTES_LIMIT];
    if (!jd_is_code(target, end - 1)) return CALL_ABSENT;
    if (!read_target(target, end - sizeof bytes, bytes, sizeof bytes)) return CALL_UNREAD;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = sizes[i];
        if (size <= sizeof bytes &&
            decode(jd_read(bytes + sizeof bytes - size, size), end - size, call) &&
            call->effect == DOES_CALL && call->size == size &&
            (!call->target || jd_is_code(target, call->target)))
            return CALL_POSSIBLE;
    }
    return CALL_ABSENT;
}

bool jd_find_call(const unwind_target *target, uint64_t return_address, instruction *call) {
    return read_call(target, return_address, call) == CALL_POSSIBLE;
}

call_fit jd_judge_call(const unwind_target *target, uint64_t return_address, code_extent callee) {
    instruction call;
    call_fit fit = read_call(target, return_address, &call);
    return fit == CALL_POSSIBLE ? jd_judge_instruction(target, &call, callee) : fit;
}

// It starts by taking the next context from a register: `mov x0, x19`, or `mov %rbx, %rsp`.
bool jd_is_fiber_start(const unwind_target *target, uint64_t address) {
    enum { LANDING_PAD_BYTES = 4 };
    const char *wanted = UNWIND_IS_ARM64 ? "\xe0\x03\x13\xaa" : "\x48\x89\xdc";
    code_extent function = jd_find_extent(target, address);
    char code[8];
    if (!function.has_entry || function.start != address ||
        !read_target(target, address, code, sizeof code))
        return false;
    return memcmp(code, wanted, strlen(wanted)) == 0 ||
           memcmp(code + LANDING_PAD_BYTES, wanted, strlen(wanted)) == 0;
}
