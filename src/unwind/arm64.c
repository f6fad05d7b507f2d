// The instructions of arm64 that move the stack pointer or the program counter.
#include "unwind/instruction.h"

enum { X29 = 29, SP = 31 };

static uint32_t bit_field(uint32_t word, unsigned lowest, unsigned count) {
    return word >> lowest & ((1u << count) - 1);
}

static int64_t signed_bits_of(uint32_t word, unsigned lowest, unsigned count) {
    return (int64_t)jd_extend_sign(word >> lowest, count);
}

static void describe_transfer(uint32_t word, uint64_t address, instruction *found) {
    int64_t distance = 0;
    if ((word & 0x7c000000) == 0x14000000) { // b, bl
        found->effect = word >> 31 ? DOES_CALL : DOES_JUMP;
        distance = signed_bits_of(word, 0, 26);
    } else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) { // b.cond, cbz, cbnz
        found->effect = DOES_BRANCH;
        distance = signed_bits_of(word, 5, 19);
    } else if ((word & 0x7e000000) == 0x36000000) { // tbz, tbnz
        found->effect = DOES_BRANCH;
        distance = signed_bits_of(word, 5, 14);
    } else {
        static const instruction_effect effects[] = {DOES_JUMP, DOES_CALL, DOES_RETURN, DOES_TRAP};
        if ((word & 0xfe9f0000) == 0xd61f0000) // br, blr, ret, and those that authenticate
            found->effect = effects[bit_field(word, 21, 2)];
        found->is_of_stub = word == 0xd61f0220;                   // br x17
        if (word >> 16 == 0 || (word & 0xffe0001f) == 0xd4200000) // udf, brk
            found->effect = DOES_TRAP;
        return;
    }
    found->target = address + (uint64_t)(4 * distance);
}

static void describe_sum(uint32_t word, instruction *found) {
    uint32_t to = bit_field(word, 0, 5), from = bit_field(word, 5, 5);
    if ((word & 0xbf800000) == 0x91000000) { // add or sub, of a constant
        int64_t amount = (int64_t)bit_field(word, 10, 12) << 12 * bit_field(word, 22, 1);
        found->amount = bit_field(word, 30, 1) ? -amount : amount;
        if (to == X29 && from == SP) found->effect = DOES_SET_FP;
        else if (to == SP && from == SP) found->effect = DOES_MOVE_SP;
        else if (to == SP && from == X29) found->effect = DOES_SET_SP_FROM_FP;
        else if (to == SP) found->effect = DOES_SET_SP;
    } else if (to == SP && ((word & 0xbfe00000) == 0x8b200000 ||  // add or sub, of a register
                            (word & 0xff800000) == 0x92000000 ||  // and
                            (word & 0xffa0f800) == 0x04205000)) { // addvl, addpl
        found->effect = DOES_SET_SP;
    }
}

static void describe_load_or_store(uint32_t word, instruction *found) {
    if (bit_field(word, 5, 5) != SP) return;
    bool is_vector = bit_field(word, 26, 1), is_pair = (word & 0x3a000000) == 0x28000000;
    bool writes_back, is_after; // the access comes after the offset is added
    int64_t offset;
    if (is_pair) {
        uint32_t width = bit_field(word, 30, 2);
        offset = signed_bits_of(word, 15, 7) * (4 << (is_vector ? width : width / 2));
        writes_back = bit_field(word, 23, 1);
        is_after = bit_field(word, 23, 2) != 1;
    } else if ((word & 0x3b200400) == 0x38000400) {
        offset = signed_bits_of(word, 12, 9);
        writes_back = true;
        is_after = bit_field(word, 11, 1);
    } else if ((word & 0xffc00000) == 0xf9400000) {
        offset = 8 * (int64_t)bit_field(word, 10, 12);
        writes_back = false;
        is_after = true;
    } else {
        return;
    }
    found->effect = DOES_MOVE_SP;
    found->amount = writes_back ? offset : 0;
    found->load_offset = is_after ? offset : 0;
    bool has_whole_words = !is_vector && bit_field(word, 30, 2) == (is_pair ? 2 : 3);
    if (!has_whole_words || !bit_field(word, 22, 1)) return;
    found->loaded[found->loaded_count++] = (uint8_t)bit_field(word, 0, 5);
    if (is_pair) found->loaded[found->loaded_count++] = (uint8_t)bit_field(word, 10, 5);
}

// An entry of a PLT is `adrp x16, page` and `ldr x17, [x16, offset]`, and then jumps to x17.
static void describe_stub(uint32_t word, uint32_t next, uint64_t address, instruction *found) {
    if ((word & 0x9f00001f) != 0x90000010 || (next & 0xffc003ff) != 0xf9400211) return;
    int64_t pages = 4 * signed_bits_of(word, 5, 19) + bit_field(word, 29, 2);
    found->effect = DOES_JUMP;
    found->is_of_stub = true;
    found->slot = (address / 4096 + (uint64_t)pages) * 4096 + 8 * (uint64_t)bit_field(next, 10, 12);
}

bool jd_decode_arm64(jd_reader code, uint64_t address, instruction *found) {
    uint32_t word = (uint32_t)jd_unwind_get_unsigned(&code, 4);
    if (code.failed || address % 4) return false;
    *found = (instruction){.size = 4};
    describe_transfer(word, address, found);
    describe_sum(word, found);
    describe_load_or_store(word, found);
    describe_stub(word, (uint32_t)jd_unwind_get_unsigned(&code, 4), address, found);
    return true;
}
