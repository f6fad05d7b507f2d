// Sizes the instructions of x86-64, by the opcode maps in volume 2 of Intel's manual.
#include <string.h>

#include "unwind/instruction.h"

// What follows each opcode, in rows of 16:
//   .  nothing       m  ModRM                p  it is a prefix     x  it is invalid
//   b  a byte        B  ModRM and a byte     w  two bytes          e  three bytes
//   z  an operand    Z  ModRM and operand    d  four bytes         a  an address
//   v  an operand that may have 8 bytes      t, T  as B and Z for `test`, or else as m
static const char one_byte_map[] = "mmmmbzxxmmmmbzx."
                                   "mmmmbzxxmmmmbzxx"
                                   "mmmmbzpxmmmmbzpx"
                                   "mmmmbzpxmmmmbzpx"
                                   "pppppppppppppppp"
                                   "................"
                                   "xx.mppppzZbB...."
                                   "bbbbbbbbbbbbbbbb"
                                   "BZxBmmmmmmmmmmmm"
                                   "..........x....."
                                   "aaaa....bz......"
                                   "bbbbbbbbvvvvvvvv"
                                   "BBw...BZe.w..bx."
                                   "mmmmxxx.mmmmmmmm"
                                   "bbbbbbbbddxb...."
                                   "p.pp..tT......mm";
static const char two_byte_map[] = "mmmmx.....x.xm.B"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmxxxxmmmmmmmm"
                                   "......x..x.xxxxx"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "BBBBmmm.mmxxmmmm"
                                   "dddddddddddddddd"
                                   "mmmmmmmmmmmmmmmm"
                                   "...mBmxx...mBmmm"
                                   "mmmmmmmmmmBmmmmm"
                                   "mmBmBBBm........"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm";

// The processor's numbers for registers, which are not DWARF's.
enum { RSP = 4, RBP = 5, R11 = 11, BASE_RIP = 16, BASE_OTHER = 17 };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

typedef struct {
    uint8_t rex, map, opcode;
    bool is_vector, has_short_operand, has_short_address;
    // From ModRM. `base` is the second operand, or with `is_memory` what its address counts from.
    unsigned extension, reg, base;
    bool is_memory;
    int64_t displacement, immediate;
} encoding;

static uint8_t get_byte(jd_reader *code) { return (uint8_t)jd_unwind_get_unsigned(code, 1); }

static unsigned widen(const encoding *parts, unsigned bits, unsigned rex_bit) {
    return (bits & 7) | (parts->rex & rex_bit ? 8 : 0);
}

// Returns the opcode's letter.
static char read_opcode(jd_reader *code, encoding *parts) {
    uint8_t byte = get_byte(code);
    for (; one_byte_map[byte] == 'p'; byte = get_byte(code)) {
        parts->rex = byte >> 4 == 4 ? byte : 0;
        if (byte == 0x66) parts->has_short_operand = true;
        if (byte == 0x67) parts->has_short_address = true;
    }
    parts->is_vector = byte == 0xc5 || byte == 0xc4 || byte == 0x62;
    if (parts->is_vector) {
        uint8_t first = get_byte(code);
        parts->map = byte == 0xc5 ? 1 : first & 7;
        if (byte != 0xc5) jd_unwind_get_unsigned(code, byte == 0xc4 ? 1 : 2);
        byte = get_byte(code);
    } else if (byte == 0x0f) {
        parts->map = 1;
        byte = get_byte(code);
        if (byte == 0x38 || byte == 0x3a) {
            parts->map = byte == 0x38 ? 2 : 3;
            byte = get_byte(code);
        }
    }
    parts->opcode = byte;
    if (parts->map > 1) return parts->map == 3 ? 'B' : 'm';
    if (parts->map == 0) return one_byte_map[byte];
    if (parts->is_vector && two_byte_map[byte] == 'x') return 'm';
    return two_byte_map[byte];
}

static void read_modrm(jd_reader *code, encoding *parts) {
    unsigned modrm = get_byte(code), mode = modrm >> 6;
    parts->extension = modrm >> 3 & 7;
    parts->reg = widen(parts, modrm >> 3, REX_R);
    parts->base = widen(parts, modrm, REX_B);
    parts->is_memory = mode != 3;
    if (!parts->is_memory) return;
    size_t size = mode == 2 ? 4 : mode;
    if ((modrm & 7) == RSP) {
        unsigned sib = get_byte(code);
        bool has_base = mode != 0 || (sib & 7) != RBP;
        bool has_index = widen(parts, sib >> 3, REX_X) != RSP;
        parts->base = has_base && !has_index ? widen(parts, sib, REX_B) : BASE_OTHER;
        if (!has_base) size = 4;
    } else if (mode == 0 && (modrm & 7) == RBP) {
        parts->base = BASE_RIP;
        size = 4;
    }
    if (size) parts->displacement = (int64_t)jd_unwind_get_signed(code, size);
}

static size_t immediate_size(char letter, const encoding *parts) {
    size_t operand = parts->has_short_operand && !(parts->rex & REX_W) ? 2 : 4;
    switch (letter) {
    case 'b':
    case 'B': return 1;
    case 'w': return 2;
    case 'e': return 3;
    case 'd': return 4;
    case 'z':
    case 'Z': return operand;
    case 'v': return parts->rex & REX_W ? 8 : operand;
    case 'a': return parts->has_short_address ? 4 : 8;
    case 't': return parts->extension < 2 ? 1 : 0;
    case 'T': return parts->extension < 2 ? operand : 0;
    default: return 0;
    }
}

static void set_effect(instruction *found, instruction_effect effect, int64_t amount) {
    found->effect = effect;
    found->amount = amount;
}

static void describe_flow(const encoding *parts, uint64_t next, instruction *found) {
    uint8_t opcode = parts->opcode;
    if (parts->map == 1) {
        if (opcode >> 4 == 8) found->effect = DOES_BRANCH;
        if (opcode == 0x0b) found->effect = DOES_TRAP;
    } else if (opcode == 0xff) {
        if (parts->extension == 2) found->effect = DOES_CALL;
        if (parts->extension == 4) found->effect = DOES_JUMP;
        if (parts->base == BASE_RIP) found->slot = next + (uint64_t)parts->displacement;
        found->is_of_stub = found->effect == DOES_JUMP && found->slot;
        return;
    } else if (opcode >> 4 == 7 || (opcode >= 0xe0 && opcode <= 0xe3)) found->effect = DOES_BRANCH;
    else if (opcode == 0xe8) found->effect = DOES_CALL;
    else if (opcode == 0xe9 || opcode == 0xeb) found->effect = DOES_JUMP;
    else if (opcode == 0xc3) found->effect = DOES_RETURN;
    else if (opcode == 0xcc || opcode == 0xf4) found->effect = DOES_TRAP;
    if (found->effect == DOES_CALL || found->effect == DOES_JUMP || found->effect == DOES_BRANCH)
        found->target = next + (uint64_t)parts->immediate;
}

static void describe_push_or_pop(const encoding *parts, instruction *found) {
    static const uint8_t dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    uint8_t opcode = parts->opcode;
    if (opcode >> 3 == 0x50 >> 3 || opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
        (opcode == 0xff && parts->extension == 6))
        set_effect(found, DOES_MOVE_SP, -8);
    if (opcode == 0x8f || opcode == 0x9d) set_effect(found, DOES_MOVE_SP, 8);
    if (opcode == 0xc9) found->effect = DOES_LEAVE;
    if (opcode >> 3 != 0x58 >> 3) return;
    unsigned popped = widen(parts, opcode, REX_B);
    set_effect(found, popped == RSP ? DOES_SET_SP : DOES_MOVE_SP, 8);
    found->loaded[found->loaded_count++] = dwarf_numbers[popped];
}

// Of `to = from + offset`.
static void describe_copy(unsigned to, unsigned from, int64_t offset, instruction *found) {
    if (to == RBP && from == RSP) set_effect(found, DOES_SET_FP, offset);
    else if (to == R11 && from == RSP && offset < 0) set_effect(found, DOES_SET_PROBE_END, offset);
    else if (to == RSP && from == RSP) set_effect(found, DOES_MOVE_SP, offset);
    else if (to == RSP && from == RBP) set_effect(found, DOES_SET_SP_FROM_FP, offset);
    else if (to == RSP) found->effect = DOES_SET_SP;
}

static void describe_arithmetic(const encoding *parts, instruction *found) {
    enum { ADD = 0, AND = 4, SUB = 5 };
    unsigned operand = parts->is_memory ? BASE_OTHER : parts->base;
    switch (parts->opcode) {
    case 0x89: describe_copy(operand, parts->reg, 0, found); break;
    case 0x8b: describe_copy(parts->reg, operand, 0, found); break;
    case 0x8d: describe_copy(parts->reg, parts->base, parts->displacement, found); break;
    case 0x01:
    case 0x21:
    case 0x29: describe_copy(operand, BASE_OTHER, 0, found); break;
    case 0x03:
    case 0x23:
    case 0x2b: describe_copy(parts->reg, BASE_OTHER, 0, found); break;
    case 0x81:
    case 0x83:
        // Clang finds the end of its probes by copying sp to r11, and subtracting from that.
        if (operand == R11 && parts->extension == SUB)
            set_effect(found, DOES_SET_PROBE_END, -parts->immediate);
        if (operand != RSP) break;
        if (parts->extension == ADD) set_effect(found, DOES_MOVE_SP, parts->immediate);
        if (parts->extension == SUB) set_effect(found, DOES_MOVE_SP, -parts->immediate);
        if (parts->extension == AND) set_effect(found, DOES_ALIGN_SP, parts->immediate);
        break;
    default: break;
    }
}

bool jd_decode_x86_64(jd_reader code, uint64_t address, instruction *found) {
    if (jd_left(&code) > INSTRUCTION_BYTES_LIMIT) code.end = code.at + INSTRUCTION_BYTES_LIMIT;
    const uint8_t *start = code.at;
    encoding parts = {0};
    char letter = read_opcode(&code, &parts);
    if (strchr("mBZtT", letter)) read_modrm(&code, &parts);
    size_t size = immediate_size(letter, &parts);
    if (size) parts.immediate = (int64_t)jd_unwind_get_signed(&code, size);
    if (code.failed || letter == 'x') return false;

    *found = (instruction){.size = (unsigned)(code.at - start)};
    if (parts.is_vector || parts.map > 1) return true;
    describe_flow(&parts, address + found->size, found);
    if (parts.map == 1) return true;
    describe_push_or_pop(&parts, found);
    if (parts.rex & REX_W) describe_arithmetic(&parts, found);
    return true;
}
