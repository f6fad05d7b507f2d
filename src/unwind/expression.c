// The operations of DWARF expressions that call frame information may use.
#include "unwind/rule.h"

enum {
    OP_ADDR = 0x03,
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08, // then signed and unsigned in turn, of 1, 2, 4 and 8 bytes
    OP_CONST8S = 0x0f,
    OP_CONSTU = 0x10,
    OP_CONSTS = 0x11,
    OP_DUP = 0x12,
    OP_DROP = 0x13,
    OP_OVER = 0x14,
    OP_PICK = 0x15,
    OP_SWAP = 0x16,
    OP_ROT = 0x17,
    OP_ABS = 0x19,
    OP_AND = 0x1a,
    OP_DIV = 0x1b,
    OP_MINUS = 0x1c,
    OP_MOD = 0x1d,
    OP_MUL = 0x1e,
    OP_NEG = 0x1f,
    OP_NOT = 0x20,
    OP_OR = 0x21,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_SHR = 0x25,
    OP_SHRA = 0x26,
    OP_XOR = 0x27,
    OP_BRA = 0x28,
    OP_EQ = 0x29,
    OP_GE = 0x2a,
    OP_GT = 0x2b,
    OP_LE = 0x2c,
    OP_LT = 0x2d,
    OP_NE = 0x2e,
    OP_SKIP = 0x2f,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
    OP_BREGX = 0x92,
    OP_DEREF_SIZE = 0x94,
    OP_NOP = 0x96
};

enum { OPERAND_LIMIT = 32, OPERATION_LIMIT = 256 }; // a branch can lead backward

typedef struct {
    expression_inputs *inputs;
    const uint8_t *start;
    jd_reader in;
    uint64_t operands[OPERAND_LIMIT];
    size_t count;
    unwind_outcome failure; // if `in` has failed
} evaluation;

static uint64_t give_up(evaluation *run, unwind_outcome why) {
    if (!run->in.failed) run->failure = why;
    return jd_refuse(&run->in);
}

static void push_operand(evaluation *run, uint64_t value) {
    if (run->count == OPERAND_LIMIT) jd_refuse(&run->in);
    else run->operands[run->count++] = value;
}

static uint64_t pop_operand(evaluation *run) {
    return run->count ? run->operands[--run->count] : jd_refuse(&run->in);
}

static uint64_t pick_operand(evaluation *run, uint64_t depth) {
    return depth < run->count ? run->operands[run->count - 1 - depth] : jd_refuse(&run->in);
}

// Puts the top operand under the next `depth` ones.
static void sink_operand(evaluation *run, size_t depth) {
    uint64_t top = pick_operand(run, 0);
    pick_operand(run, depth);
    if (run->in.failed) return;
    size_t place = run->count - 1;
    for (; depth; depth--, place--) run->operands[place] = run->operands[place - 1];
    run->operands[place] = top;
}

static uint64_t get_register(evaluation *run, uint64_t number) {
    const unwind_cursor *cursor = run->inputs->cursor;
    // x86-64 has the program counter in this column, by which a PLT tells its instructions apart.
    if (!UNWIND_IS_ARM64 && number == UNWIND_RETURN) return cursor->pc;
    if (jd_is_known(cursor, number)) return cursor->values[number];
    if (number >= UNWIND_REGISTERS) return jd_refuse(&run->in);
    run->inputs->lacking = (unsigned)number;
    return give_up(run, UNWIND_LACKS_REGISTER);
}

static uint64_t offset_register(evaluation *run, uint64_t number) {
    uint64_t offset = jd_unwind_get_sleb(&run->in);
    return get_register(run, number) + offset;
}

static uint64_t dereference(evaluation *run, uint64_t size) {
    const unwind_target *target = run->inputs->target;
    uint64_t address = pop_operand(run), word;
    if (run->in.failed || size < 1 || size > 8) return jd_refuse(&run->in);
    uint64_t skipped = address % 8 + size <= 8 ? address % 8 : 0;
    if (!target->read_word(target->context, address - skipped, &word)) {
        const unwind_cursor *cursor = run->inputs->cursor;
        uint64_t sp = cursor->values[UNWIND_SP];
        if (cursor->is_in_call || address >= sp || address + RED_ZONE < sp)
            return give_up(run, UNWIND_OUT_OF_STACK);
        word = get_register(run, RED_ZONE_WORD);
    }
    return word >> 8 * skipped & UINT64_MAX >> (64 - 8 * size);
}

static void branch(evaluation *run, bool is_taken) {
    uint64_t distance = jd_unwind_get_signed(&run->in, 2);
    if (!is_taken || run->in.failed) return;
    uint64_t place = (uint64_t)(run->in.at - run->start) + distance;
    if (place > (uint64_t)(run->in.end - run->start)) jd_refuse(&run->in);
    else run->in.at = run->start + place;
}

static uint64_t magnitude(uint64_t value) { return value >> 63 ? 0 - value : value; }

static uint64_t combine(evaluation *run, uint8_t code) {
    uint64_t right = pop_operand(run);
    uint64_t left = pop_operand(run);
    switch (code) {
    case OP_AND: return left & right;
    case OP_OR: return left | right;
    case OP_XOR: return left ^ right;
    case OP_PLUS: return left + right;
    case OP_MINUS: return left - right;
    case OP_MUL: return left * right;
    case OP_MOD: return right ? left % right : jd_refuse(&run->in);
    case OP_DIV: {
        if (!right) return jd_refuse(&run->in);
        uint64_t quotient = magnitude(left) / magnitude(right);
        return (left ^ right) >> 63 ? 0 - quotient : quotient;
    }
    case OP_SHL: return right < 64 ? left << right : 0;
    case OP_SHR: return right < 64 ? left >> right : 0;
    case OP_SHRA: return right < 64 ? jd_extend_sign(left >> right, 64 - right) : 0 - (left >> 63);
    case OP_EQ: return left == right;
    case OP_NE: return left != right;
    case OP_GE: return (int64_t)left >= (int64_t)right;
    case OP_GT: return (int64_t)left > (int64_t)right;
    case OP_LE: return (int64_t)left <= (int64_t)right;
    case OP_LT: return (int64_t)left < (int64_t)right;
    default: return jd_refuse(&run->in);
    }
}

// The operations that leave a new operand.
static uint64_t compute(evaluation *run, uint8_t code) {
    jd_reader *in = &run->in;
    if (code >= OP_LIT0 && code <= OP_LIT31) return (uint64_t)(code - OP_LIT0);
    if (code >= OP_BREG0 && code <= OP_BREG31)
        return offset_register(run, (uint64_t)(code - OP_BREG0));
    if (code >= OP_CONST1U && code <= OP_CONST8S) {
        size_t size = (size_t)1 << (code - OP_CONST1U) / 2;
        return code % 2 ? jd_unwind_get_signed(in, size) : jd_unwind_get_unsigned(in, size);
    }
    switch (code) {
    case OP_ADDR: return jd_unwind_get_unsigned(in, 8) + run->inputs->bias;
    case OP_CONSTU: return jd_get_varint(in);
    case OP_CONSTS: return jd_unwind_get_sleb(in);
    case OP_BREGX: return offset_register(run, jd_get_varint(in));
    case OP_DEREF: return dereference(run, 8);
    case OP_DEREF_SIZE: return dereference(run, jd_unwind_get_unsigned(in, 1));
    case OP_DUP: return pick_operand(run, 0);
    case OP_OVER: return pick_operand(run, 1);
    case OP_PICK: return pick_operand(run, jd_unwind_get_unsigned(in, 1));
    case OP_ABS: return magnitude(pop_operand(run));
    case OP_NEG: return 0 - pop_operand(run);
    case OP_NOT: return ~pop_operand(run);
    case OP_PLUS_UCONST: return pop_operand(run) + jd_get_varint(in);
    default: return combine(run, code);
    }
}

unwind_outcome jd_unwind_evaluate(expression_inputs *inputs, int32_t expression,
                                  const uint64_t *first, uint64_t *result) {
    const unwind_section *frames = &inputs->table->frames;
    jd_reader rest = {frames->bytes + expression, frames->bytes + frames->size, false};
    evaluation run = {.inputs = inputs, .in = jd_unwind_get_block(&rest), .failure = UNWIND_LOST};
    run.start = run.in.at;
    if (first) push_operand(&run, *first);
    for (int done = 0; jd_left(&run.in); done++) {
        if (done == OPERATION_LIMIT) return UNWIND_LOST;
        uint8_t code = *run.in.at++;
        switch (code) {
        case OP_NOP: break;
        case OP_DROP: pop_operand(&run); break;
        case OP_SWAP: sink_operand(&run, 1); break;
        case OP_ROT: sink_operand(&run, 2); break;
        case OP_SKIP: branch(&run, true); break;
        case OP_BRA: branch(&run, pop_operand(&run) != 0); break;
        default: push_operand(&run, compute(&run, code));
        }
    }
    *result = pop_operand(&run);
    return run.in.failed ? run.failure : UNWIND_STEPPED;
}
