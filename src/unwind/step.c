#include "unwind/step.h"

#include <string.h>

#include "base/macros.h"
#include "unwind/late_rules.h"

// Linux has address spaces of these widths.
uint64_t jd_unwind_strip_signature(const unwind_target *target, uint64_t address) {
    static const uint8_t widths[] = {48, 47, 42, 39};
    for (size_t i = 0; UNWIND_IS_ARM64 && i < COUNT_OF(widths); i++) {
        uint64_t stripped = address & (((uint64_t)1 << widths[i]) - 1);
        if (!stripped || jd_is_code(target, stripped)) return stripped;
    }
    return address;
}

// Only a function that is making no call can do without a frame.
static bool leads_up(const unwind_cursor *cursor, uint64_t sp) {
    uint64_t before = cursor->values[UNWIND_SP];
    return sp > before || (sp == before && !cursor->is_in_call);
}

// ---- Any rule

static unwind_outcome take_register(expression_inputs *inputs, uint32_t number, uint64_t *value) {
    if (number >= UNWIND_REGISTERS) return UNWIND_LOST;
    inputs->lacking = number;
    *value = inputs->cursor->values[number];
    return jd_is_known(inputs->cursor, number) ? UNWIND_STEPPED : UNWIND_LACKS_REGISTER;
}

static unwind_outcome take_word(const unwind_target *target, uint64_t address, uint64_t *value) {
    bool is_read = target->read_word(target->context, address, value);
    return is_read ? UNWIND_STEPPED : UNWIND_OUT_OF_STACK;
}

static unwind_outcome recover(expression_inputs *inputs, const unwind_rule *rule, unsigned column,
                              const unwound_frame *frame, uint64_t *value) {
    int32_t number = rule->values[column].number;
    uint64_t place = frame->end + (uint64_t)(int64_t)number;
    switch (rule->values[column].kind) {
    case VALUE_UNCHANGED: return take_register(inputs, column, value);
    case VALUE_IN_REGISTER: return take_register(inputs, (uint32_t)number, value);
    case VALUE_AT_OFFSET: return take_word(inputs->target, place, value);
    case VALUE_IS_OFFSET: *value = place; return UNWIND_STEPPED;
    case VALUE_IS_EXPRESSION: return jd_unwind_evaluate(inputs, number, &frame->end, value);
    case VALUE_AT_EXPRESSION: break;
    default: return UNWIND_LOST;
    }
    unwind_outcome outcome = jd_unwind_evaluate(inputs, number, &frame->end, &place);
    if (outcome != UNWIND_STEPPED) return outcome;
    // Where GCC realigns the stack, it places the frame pointer by the frame pointer, even while
    // that is the caller's. The place then lies outside the frame.
    bool is_in_frame = place < frame->end && place + RED_ZONE >= inputs->cursor->values[UNWIND_SP];
    if (column == UNWIND_FP && !frame->is_signal_frame && !is_in_frame)
        return take_register(inputs, column, value);
    return take_word(inputs->target, place, value);
}

static unwind_outcome find_end(expression_inputs *inputs, const unwind_rule *rule,
                               unwound_frame *frame) {
    uint64_t end = 0;
    unwind_outcome outcome;
    if (rule->end_expression) {
        outcome = jd_unwind_evaluate(inputs, rule->end_expression, NULL, &end);
    } else {
        outcome = take_register(inputs, rule->end_register, &end);
        end += (uint64_t)(int64_t)rule->end_offset;
        frame->has_frame_pointer = rule->end_register == UNWIND_FP;
    }
    if (outcome == UNWIND_STEPPED) frame->end = end;
    return outcome;
}

static unwind_outcome follow_rule(expression_inputs *inputs, const unwind_rule *rule,
                                  unsigned return_column, unwound_frame *frame,
                                  unwind_cursor *caller) {
    const unwind_cursor *cursor = inputs->cursor;
    unwind_outcome outcome = find_end(inputs, rule, frame);
    if (rule->values[return_column].kind == VALUE_UNDEFINED) return UNWIND_OUTERMOST;
    uint64_t pc = 0, sp = frame->end;
    if (outcome == UNWIND_STEPPED && rule->values[UNWIND_SP].kind > VALUE_UNDEFINED)
        outcome = recover(inputs, rule, UNWIND_SP, frame, &sp);
    if (outcome != UNWIND_STEPPED) return outcome;
    if (frame->is_signal_frame ? cursor->signal_frames >= SIGNAL_FRAME_LIMIT
                               : !leads_up(cursor, sp))
        return UNWIND_LOST;
    // A rule that reads nothing from its frame could go on for ever, so the stack has to be there.
    bool reads_frame = rule->values[return_column].kind == VALUE_AT_OFFSET && sp == frame->end;
    if (!reads_frame && cursor->is_in_call)
        outcome = take_word(inputs->target, cursor->values[UNWIND_SP], &pc);
    if (outcome == UNWIND_STEPPED) outcome = recover(inputs, rule, return_column, frame, &pc);
    if (outcome != UNWIND_STEPPED) return outcome;
    if (rule->is_return_signed || pc >> 48) pc = jd_unwind_strip_signature(inputs->target, pc);

    *caller = *cursor;
    for (unsigned column = 0; column < UNWIND_REGISTERS; column++) {
        if (rule->values[column].kind == VALUE_UNCHANGED) continue;
        uint64_t value;
        if (recover(inputs, rule, column, frame, &value) == UNWIND_STEPPED)
            jd_set_register(caller, column, value);
        else caller->known &= ~jd_register_bit(column);
    }
    jd_return_to(caller, pc, sp);
    if (RED_ZONE) caller->known &= ~jd_register_bit(RED_ZONE_WORD);
    if (frame->is_signal_frame) {
        caller->is_in_call = false;
        caller->signal_frames++;
    }
    return UNWIND_STEPPED;
}

// ---- The usual rule, which the cache holds
//
// The frame ends at an offset from a register, and the saved registers lie close together.

typedef struct {
    int32_t function; // from the address
    int32_t end_offset;
    int32_t return_offset; // from the end of the frame; 0 while it is in the link register
    uint8_t end_register;
    bool is_outermost, is_return_signed;
    // For each saved register, 5 bits: its place in words from the return address, which is signed.
    // The lowest bits are for the first of `preserved`, and 0 means that it is unchanged.
    uint64_t places;
} usual_rule;

_Static_assert(sizeof(usual_rule) == 3 * sizeof(uint64_t), "a rule fills a slot of the cache");

enum { PLACE_BITS = 5, PLACE_MASK = (1 << PLACE_BITS) - 1 };

// The registers that a function has to keep for its caller.
#ifdef __aarch64__
static const uint8_t preserved[] = {29, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28};
#else
static const uint8_t preserved[] = {3, 6, 12, 13, 14, 15};
#endif

static bool make_usual(const frame_entry *entry, const unwind_rule *rule, uint64_t address,
                       usual_rule *usual) {
    value_rule of_return = rule->values[UNWIND_RETURN];
    if (rule->end_expression || entry->is_signal_frame || entry->return_column != UNWIND_RETURN ||
        address - entry->start > INT32_MAX)
        return false;
    *usual = (usual_rule){.function = -(int32_t)(address - entry->start),
                          .end_offset = rule->end_offset,
                          .return_offset = of_return.number,
                          .end_register = rule->end_register,
                          .is_outermost = of_return.kind == VALUE_UNDEFINED,
                          .is_return_signed = rule->is_return_signed};
    bool is_saved = of_return.kind == VALUE_AT_OFFSET && of_return.number;
    if (!is_saved && of_return.kind > VALUE_UNDEFINED) return false;
    uint32_t covered = jd_register_bit(UNWIND_RETURN);
    for (size_t i = 0; i < COUNT_OF(preserved); i++) {
        value_rule value = rule->values[preserved[i]];
        if (value.kind != VALUE_AT_OFFSET) continue;
        int64_t distance = (int64_t)value.number - of_return.number;
        uint64_t place = (uint64_t)(distance / 8);
        if (!distance || distance % 8 || place != jd_extend_sign(place, PLACE_BITS)) return false;
        usual->places |= (place & PLACE_MASK) << PLACE_BITS * i;
        covered |= jd_register_bit(preserved[i]);
    }
    for (unsigned column = 0; column < UNWIND_REGISTERS; column++)
        if (rule->values[column].kind != VALUE_UNCHANGED && !(covered >> column & 1)) return false;
    return true;
}

static inline ALWAYS_INLINE unwind_outcome follow_usual(const usual_rule *rule,
                                                        unwind_cursor *cursor,
                                                        const unwind_target *target,
                                                        unwound_frame *frame,
                                                        step_details *details) {
    frame->function = frame->address + (uint64_t)(int64_t)rule->function;
    frame->has_frame_pointer = rule->end_register == UNWIND_FP;
    bool has_end = jd_is_known(cursor, rule->end_register);
    uint64_t end = cursor->values[rule->end_register] + (uint64_t)(int64_t)rule->end_offset;
    if (has_end) frame->end = end;
    if (UNLIKELY(rule->is_outermost)) return UNWIND_OUTERMOST;
    if (UNLIKELY(!has_end || (!rule->return_offset && !jd_is_known(cursor, UNWIND_RETURN)))) {
        details->lacking = has_end ? UNWIND_RETURN : rule->end_register;
        return UNWIND_LACKS_REGISTER;
    }
    if (UNLIKELY(!leads_up(cursor, end))) return UNWIND_LOST;

    uint64_t return_place = end + (uint64_t)(int64_t)rule->return_offset;
    uint64_t pc = cursor->values[UNWIND_RETURN];
    if (rule->return_offset && UNLIKELY(!target->read_word(target->context, return_place, &pc)))
        return UNWIND_OUT_OF_STACK;
    if (UNWIND_IS_ARM64 && (rule->is_return_signed || pc >> 48))
        pc = jd_unwind_strip_signature(target, pc);
    if (UNLIKELY(!pc)) {
        details->returns_to_zero = true;
        return UNWIND_OUTERMOST;
    }
    const uint8_t *column = preserved;
    for (uint64_t places = rule->places; places; places >>= PLACE_BITS, column++) {
        if (!(places & PLACE_MASK)) continue;
        uint64_t place = return_place + 8 * jd_extend_sign(places, PLACE_BITS);
        if (target->read_word(target->context, place, &cursor->values[*column]))
            cursor->known |= jd_register_bit(*column);
        else cursor->known &= ~jd_register_bit(*column);
    }
    jd_return_to(cursor, pc, end);
    return UNWIND_STEPPED;
}

// ---- The cache
//
// An address has two slots to choose from. A slot's stamp has the address in its low half, and a
// version in its high half, which is 0 while the slot is empty and odd while it is written. Nobody
// waits: a reader that meets a writer decodes the rule itself, and a second writer gives up.

#define ONE_VERSION ((uint64_t)1 << 32)

static size_t first_slot_of(const unwind_table *table, uint32_t key) {
    return (size_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 40) & (table->cache_slots - 1);
}

static size_t other_slot(const unwind_table *table, size_t slot) {
    return (slot ^ 1) & (table->cache_slots - 1);
}

static inline ALWAYS_INLINE bool read_cache_slot(unwind_cache_slot *slot, uint32_t key,
                                                 usual_rule *rule) {
    uint64_t stamp = atomic_load_explicit(&slot->stamp, memory_order_acquire);
    if ((uint32_t)stamp != key || stamp < ONE_VERSION || stamp & ONE_VERSION) return false;
    uint64_t words[] = {atomic_load_explicit(&slot->words[0], memory_order_relaxed),
                        atomic_load_explicit(&slot->words[1], memory_order_relaxed),
                        atomic_load_explicit(&slot->words[2], memory_order_relaxed)};
    memcpy(rule, words, sizeof words);
    ACQUIRE_FENCE();
    return atomic_load_explicit(&slot->stamp, memory_order_relaxed) == stamp;
}

static void remember_rule(unwind_table *table, uint32_t key, const usual_rule *rule) {
    size_t first = first_slot_of(table, key);
    unwind_cache_slot *slot = &table->cache[first],
                      *other = &table->cache[other_slot(table, first)];
    // The slot that has been written less often, so that two busy addresses end up with one each.
    if (atomic_load(&other->stamp) / ONE_VERSION < atomic_load(&slot->stamp) / ONE_VERSION)
        slot = other;
    uint64_t stamp = atomic_load(&slot->stamp);
    if (stamp & ONE_VERSION) return;
    if (!atomic_compare_exchange_strong(&slot->stamp, &stamp, stamp + ONE_VERSION)) return;
    uint64_t words[COUNT_OF(slot->words)];
    memcpy(words, rule, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        atomic_store_explicit(&slot->words[i], words[i], memory_order_release);
    uint64_t version = stamp / ONE_VERSION + 2;
    atomic_store_explicit(&slot->stamp, version * ONE_VERSION | key, memory_order_release);
}

// ---- Stepping

// The cache takes the addresses that the index can name.
static bool find_key(const unwind_table *table, uint64_t address, uint32_t *key) {
    uint64_t distance = address - table->index.base;
    *key = (uint32_t)distance;
    return distance == jd_extend_sign(distance, 32);
}

static NEVER_INLINE unwind_outcome step_uncached(unwind_cursor *cursor, const unwind_target *target,
                                                 unwind_table *table, uint64_t bias,
                                                 unwound_frame *frame, step_details *details) {
    uint64_t address = frame->address - bias;
    frame_entry entry;
    unwind_rule rule;
    if (!table || !jd_unwind_find_entry(table, address, &entry) ||
        !jd_unwind_find_rule(table, &entry, address, &rule)) {
        details->has_no_rule = true;
        return UNWIND_LOST;
    }
    // A fiber returns to the start of a function, which may follow this one with no gap.
    bool is_last_byte = address + 1 == entry.end;
    if (is_last_byte && cursor->is_in_call && jd_is_fiber_start(target, cursor->pc)) {
        *frame = (unwound_frame){.address = cursor->pc, .function = cursor->pc};
        return UNWIND_OUTERMOST;
    }
    if (UNWIND_IS_ARM64 && !cursor->is_in_call && entry.return_column == UNWIND_RETURN)
        jd_mend_late_rule(target, (code_extent){entry.start + bias, entry.end + bias, true},
                          cursor->pc, &rule);
    usual_rule usual;
    uint32_t key;
    if (make_usual(&entry, &rule, address, &usual)) {
        if ((cursor->is_in_call || !is_last_byte) && find_key(table, address, &key))
            remember_rule(table, key, &usual);
        return follow_usual(&usual, cursor, target, frame, details);
    }
    frame->function = entry.start + bias;
    frame->is_signal_frame = entry.is_signal_frame;
    // Some kernels of arm64 describe their trampoline, but only two of the registers in its frame.
    if (UNWIND_IS_ARM64 && entry.is_signal_frame && entry.return_column == UNWIND_RETURN) {
        details->has_no_rule = true;
        return UNWIND_LOST;
    }
    expression_inputs inputs = {table, cursor, target, bias, 0};
    unwind_cursor caller;
    unwind_outcome outcome = follow_rule(&inputs, &rule, entry.return_column, frame, &caller);
    details->lacking = inputs.lacking;
    if (outcome != UNWIND_STEPPED) return outcome;
    details->returns_to_zero = caller.is_in_call && !caller.pc;
    if (details->returns_to_zero) return UNWIND_OUTERMOST;
    *cursor = caller;
    return UNWIND_STEPPED;
}

unwind_outcome jd_unwind_step_by_rule(unwind_cursor *cursor, const unwind_target *target,
                                      unwound_frame *frame, step_details *details) {
    // A return address may lie past the end of the function that made the call.
    *frame = (unwound_frame){.address = cursor->is_in_call ? cursor->pc - 1 : cursor->pc};
    unwind_table *table;
    uint64_t bias;
    if (UNLIKELY(!target->find_code(target->context, frame->address, &table, &bias))) {
        details->has_no_rule = true;
        return UNWIND_NO_CODE;
    }
    if (UNLIKELY(!jd_is_known(cursor, UNWIND_SP))) return UNWIND_LOST;
    uint32_t key;
    if (LIKELY(table && find_key(table, frame->address - bias, &key))) {
        size_t slot = first_slot_of(table, key);
        usual_rule usual;
        if (LIKELY(read_cache_slot(&table->cache[slot], key, &usual)) ||
            read_cache_slot(&table->cache[other_slot(table, slot)], key, &usual))
            return follow_usual(&usual, cursor, target, frame, details);
    }
    return step_uncached(cursor, target, table, bias, frame, details);
}
