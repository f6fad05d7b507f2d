// The rule for one address: where its frame ends, and where the caller's registers are.
// DWARF 5 specifies the instructions in section 6.4.2, and the expressions in 2.5.
#ifndef JUDDER_UNWIND_RULE_H
#define JUDDER_UNWIND_RULE_H

#include "unwind/table.h"

typedef enum {
    VALUE_UNCHANGED,
    VALUE_UNDEFINED,
    VALUE_AT_OFFSET, // saved at `number` bytes from the end of the frame
    VALUE_IS_OFFSET, // that address itself
    VALUE_IN_REGISTER,
    VALUE_AT_EXPRESSION, // `number` is where the expression lies in .eh_frame
    VALUE_IS_EXPRESSION
} value_kind;

typedef struct {
    value_kind kind;
    int32_t number;
} value_rule;

typedef struct {
    value_rule values[UNWIND_REGISTERS];
    int32_t end_offset;     // the frame ends so far from `end_register`,
    int32_t end_expression; // unless this is not 0
    uint8_t end_register;
    bool is_return_signed; // arm64's pointer authentication
} unwind_rule;

// Runs an entry's instructions up to an address in it. Returns false if they make no sense.
bool jd_unwind_find_rule(const unwind_table *table, const frame_entry *entry, uint64_t address,
                         unwind_rule *rule);

// OpenSSL keeps the end of a frame in a word below the stack pointer, where no sample reaches. That
// word is lacked, and worked out, like a register. It borrows the column of xmm0.
enum { RED_ZONE_WORD = 17 };
enum { RED_ZONE = UNWIND_IS_ARM64 ? 0 : 128 }; // bytes below the stack pointer that signals spare

typedef struct {
    const unwind_table *table;
    const unwind_cursor *cursor;
    const unwind_target *target;
    uint64_t bias;
    unsigned lacking; // set with UNWIND_LACKS_REGISTER
} expression_inputs;

// The stack starts with `*first`, unless that is NULL. UNWIND_STEPPED means that there is a result.
unwind_outcome jd_unwind_evaluate(expression_inputs *inputs, int32_t expression,
                                  const uint64_t *first, uint64_t *result);

static inline uint32_t jd_register_bit(unsigned number) { return (uint32_t)1 << number; }

static inline bool jd_is_known(const unwind_cursor *cursor, uint64_t number) {
    return number < UNWIND_REGISTERS && (cursor->known >> number & 1);
}

static inline void jd_set_register(unwind_cursor *cursor, unsigned number, uint64_t value) {
    cursor->values[number] = value;
    cursor->known |= jd_register_bit(number);
}

#endif
