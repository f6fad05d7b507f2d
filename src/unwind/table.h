// A module's .eh_frame, as the Linux Standard Base specifies it, with an index by address.
// All addresses here are the linker's.
#ifndef JUDDER_UNWIND_TABLE_H
#define JUDDER_UNWIND_TABLE_H

#include <stdatomic.h>

#include "base/varint.h"
#include "unwind/unwind.h"

typedef struct {
    const uint8_t *bytes;
    size_t size; // below 2 GB
    uint64_t address;
} unwind_section;

// A row of the index, as .eh_frame_hdr has it. Both count from the index's `base`.
typedef struct {
    int32_t function, entry;
} unwind_index_row;

typedef struct {
    const void *rows; // in order of `function`; they need not be aligned
    size_t count;
    uint64_t base;
} unwind_index;

// The rule of one address. step.c has the layout.
typedef struct {
    _Atomic(uint64_t) stamp, words[3];
} unwind_cache_slot;

// Its owner fills this in, and keeps the memory.
struct unwind_table {
    unwind_section frames;
    unwind_index index;
    uint64_t entry_point;     // of the module, or 0
    unwind_cache_slot *cache; // zeroed
    size_t cache_slots;       // a power of two
};

// Reads .eh_frame_hdr, and gives the address of .eh_frame. The index is empty if it has none.
bool jd_unwind_read_header(unwind_section header, uint64_t *frames, unwind_index *index);
// For a module with no index: writes up to `room` rows, unsorted, whose base is `frames.address`.
// Returns how many there are.
size_t jd_unwind_list_entries(unwind_section frames, unwind_index_row *rows, size_t room);

// ---- For the unwinder itself

// A frame description entry, with what it takes from its common information entry.
typedef struct {
    uint64_t start, end;
    jd_reader common_program, program;
    uint64_t code_unit, data_unit; // the latter is signed, and wraps
    uint8_t return_column, pointer_encoding;
    bool has_extra_data, is_signal_frame;
} frame_entry;

bool jd_unwind_find_entry(const unwind_table *table, uint64_t address, frame_entry *entry);

// Little-endian. Signed values are extended to 64 bits, in which all arithmetic wraps.
uint64_t jd_unwind_get_unsigned(jd_reader *in, size_t size);
uint64_t jd_unwind_get_signed(jd_reader *in, size_t size);
uint64_t jd_unwind_get_sleb(jd_reader *in);
// A length and then the bytes.
jd_reader jd_unwind_get_block(jd_reader *in);
// `in` reads from `section`.
uint64_t jd_unwind_get_pointer(jd_reader *in, uint8_t encoding, const unwind_section *section);

static inline uint64_t jd_extend_sign(uint64_t value, size_t bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return ((value & (sign | (sign - 1))) ^ sign) - sign;
}

#endif
