#include "unwind/rule.h"

#include "base/macros.h"

enum {
    CFA_NOP = 0x00,
    CFA_SET_LOC = 0x01,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE = 0x2e,
    CFA_GNU_NEGATIVE_OFFSET_EXTENDED = 0x2f,
    // These three have an operand in their low bits.
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND_MASK = 0x3f
};

enum { REMEMBERED_LIMIT = 6 }; // compilers nest one deep

typedef struct {
    const unwind_section *frames;
    const frame_entry *entry;
    jd_reader in;
    uint64_t location;
    unwind_rule *rule;
    unwind_rule initial, remembered[REMEMBERED_LIMIT];
    size_t remembered_count;
    int32_t deepest; // the most that the stack pointer has been below the end of the frame
} interpreter;

static int32_t narrow(interpreter *run, uint64_t number) {
    if (number != jd_extend_sign(number, 32)) return (int32_t)jd_refuse(&run->in);
    return (int32_t)number;
}

static uint64_t get_offset(interpreter *run) {
    return jd_get_varint(&run->in) * run->entry->data_unit;
}

static uint64_t get_signed_offset(interpreter *run) {
    return jd_unwind_get_sleb(&run->in) * run->entry->data_unit;
}

static uint64_t get_expression(interpreter *run) {
    uint64_t place = (uint64_t)(run->in.at - run->frames->bytes);
    jd_unwind_get_block(&run->in);
    return place;
}

// No frame is found by a vector register, so their rules are dropped.
static void set_value(interpreter *run, uint64_t column, value_kind kind, uint64_t number) {
    if (column < UNWIND_REGISTERS)
        run->rule->values[column] = (value_rule){kind, narrow(run, number)};
}

static void restore_value(interpreter *run, uint64_t column) {
    if (column < UNWIND_REGISTERS) run->rule->values[column] = run->initial.values[column];
}

static void set_end_register(interpreter *run) {
    uint64_t column = jd_get_varint(&run->in);
    run->rule->end_register = (uint8_t)LESSER(column, UNWIND_REGISTERS);
    run->rule->end_expression = 0;
}

static void set_end_offset(interpreter *run, uint64_t offset) {
    run->rule->end_offset = narrow(run, offset);
}

static void advance_address(interpreter *run, uint64_t units) {
    run->location += units * run->entry->code_unit;
}

// The instructions whose first operand is a register's column.
static void run_on_column(interpreter *run, uint8_t code) {
    uint64_t column = jd_get_varint(&run->in);
    switch (code) {
    case CFA_RESTORE_EXTENDED: restore_value(run, column); break;
    case CFA_UNDEFINED: set_value(run, column, VALUE_UNDEFINED, 0); break;
    case CFA_SAME_VALUE: set_value(run, column, VALUE_UNCHANGED, 0); break;
    case CFA_REGISTER: set_value(run, column, VALUE_IN_REGISTER, jd_get_varint(&run->in)); break;
    case CFA_OFFSET_EXTENDED: set_value(run, column, VALUE_AT_OFFSET, get_offset(run)); break;
    case CFA_OFFSET_EXTENDED_SF:
        set_value(run, column, VALUE_AT_OFFSET, get_signed_offset(run));
        break;
    case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
        set_value(run, column, VALUE_AT_OFFSET, 0 - get_offset(run));
        break;
    case CFA_VAL_OFFSET: set_value(run, column, VALUE_IS_OFFSET, get_offset(run)); break;
    case CFA_VAL_OFFSET_SF: set_value(run, column, VALUE_IS_OFFSET, get_signed_offset(run)); break;
    case CFA_EXPRESSION: set_value(run, column, VALUE_AT_EXPRESSION, get_expression(run)); break;
    case CFA_VAL_EXPRESSION:
        set_value(run, column, VALUE_IS_EXPRESSION, get_expression(run));
        break;
    default: jd_refuse(&run->in);
    }
}

static void run_instruction(interpreter *run) {
    jd_reader *in = &run->in;
    unwind_rule *rule = run->rule;
    uint8_t code = *in->at++;
    uint8_t operand = code & CFA_OPERAND_MASK;
    switch (code < CFA_ADVANCE_LOC ? code : code - operand) {
    case CFA_NOP: break;
    case CFA_ADVANCE_LOC: advance_address(run, operand); break;
    case CFA_ADVANCE_LOC1: advance_address(run, jd_unwind_get_unsigned(in, 1)); break;
    case CFA_ADVANCE_LOC2: advance_address(run, jd_unwind_get_unsigned(in, 2)); break;
    case CFA_ADVANCE_LOC4: advance_address(run, jd_unwind_get_unsigned(in, 4)); break;
    case CFA_SET_LOC:
        run->location = jd_unwind_get_pointer(in, run->entry->pointer_encoding, run->frames);
        break;
    case CFA_OFFSET: set_value(run, operand, VALUE_AT_OFFSET, get_offset(run)); break;
    case CFA_RESTORE: restore_value(run, operand); break;
    case CFA_REMEMBER_STATE:
        if (run->remembered_count == REMEMBERED_LIMIT) jd_refuse(in);
        else run->remembered[run->remembered_count++] = *rule;
        break;
    case CFA_RESTORE_STATE:
        if (!run->remembered_count) jd_refuse(in);
        else *rule = run->remembered[--run->remembered_count];
        break;
    case CFA_DEF_CFA:
        set_end_register(run);
        set_end_offset(run, jd_get_varint(in));
        break;
    case CFA_DEF_CFA_SF:
        set_end_register(run);
        set_end_offset(run, get_signed_offset(run));
        break;
    case CFA_DEF_CFA_REGISTER: set_end_register(run); break;
    case CFA_DEF_CFA_OFFSET: set_end_offset(run, jd_get_varint(in)); break;
    case CFA_DEF_CFA_OFFSET_SF: set_end_offset(run, get_signed_offset(run)); break;
    case CFA_DEF_CFA_EXPRESSION: rule->end_expression = narrow(run, get_expression(run)); break;
    case CFA_NEGATE_RA_STATE:
    case CFA_NEGATE_RA_STATE_WITH_PC: rule->is_return_signed = !rule->is_return_signed; break;
    case CFA_GNU_ARGS_SIZE: jd_get_varint(in); break;
    default: run_on_column(run, code);
    }
}

static bool ends_by_stack_pointer(const unwind_rule *rule) {
    return !rule->end_expression && rule->end_register == UNWIND_SP;
}

static bool run_program(interpreter *run, jd_reader program, uint64_t address) {
    run->in = program;
    while (jd_left(&run->in) && run->location <= address) {
        run_instruction(run);
        const unwind_rule *rule = run->rule;
        if (ends_by_stack_pointer(rule)) run->deepest = GREATER(run->deepest, rule->end_offset);
        else if (rule->end_expression || rule->end_register < UNWIND_REGISTERS)
            run->deepest = INT32_MAX;
    }
    return !run->in.failed;
}

// Compilers leave a register's rule in force after an epilogue has popped it, though its place now
// lies below the stack pointer. A place that the frame never covered is in the red zone instead,
// and still holds the only copy.
static void forget_popped(unwind_rule *rule, const interpreter *run) {
    if (!ends_by_stack_pointer(rule)) return;
    for (unsigned column = 0; column < UNWIND_REGISTERS; column++) {
        value_rule *value = &rule->values[column];
        if (value->kind != VALUE_AT_OFFSET || column == run->entry->return_column) continue;
        int64_t depth = -(int64_t)value->number;
        if (depth > rule->end_offset && depth <= run->deepest)
            *value = (value_rule){VALUE_UNCHANGED, 0};
    }
}

bool jd_unwind_find_rule(const unwind_table *table, const frame_entry *entry, uint64_t address,
                         unwind_rule *rule) {
    *rule = (unwind_rule){.end_register = UNWIND_REGISTERS};
    interpreter run; // most of it is room for remembered rules, which need not be cleared
    run.frames = &table->frames;
    run.entry = entry;
    run.location = entry->start;
    run.rule = rule;
    run.initial = *rule;
    run.remembered_count = 0;
    run.deepest = 0;
    if (!run_program(&run, entry->common_program, address)) return false;
    run.initial = *rule;
    if (!run_program(&run, entry->program, address)) return false;
    forget_popped(rule, &run);
    return rule->end_expression || rule->end_register < UNWIND_REGISTERS;
}
