#include "unwind/table.h"

#include <string.h>

#include "base/macros.h"

// A pointer's encoding is a form in its low bits, and what it counts from in its high bits.
enum {
    FORM_WORD = 0x00,
    FORM_ULEB = 0x01,
    FORM_UNSIGNED_2 = 0x02,
    FORM_UNSIGNED_4 = 0x03,
    FORM_UNSIGNED_8 = 0x04,
    FORM_SIGNED_WORD = 0x08,
    FORM_SLEB = 0x09,
    FORM_SIGNED_2 = 0x0a,
    FORM_SIGNED_4 = 0x0b,
    FORM_SIGNED_8 = 0x0c,
    FORM_MASK = 0x0f,
    FROM_ZERO = 0x00,
    FROM_ITSELF = 0x10,
    FROM_SECTION = 0x30,
    FROM_ZERO_ALIGNED = 0x50,
    FROM_MASK = 0x70,
    POINTER_OMITTED = 0xff
};

// These bound the time that one lookup takes.
enum { ENTRY_BYTES_LIMIT = 1 << 20, AUGMENTATION_LETTERS_LIMIT = 16 };

// ---- Numbers

static jd_reader take_bytes(jd_reader *in, uint64_t size) {
    if (size > jd_left(in)) {
        jd_refuse(in);
        return *in;
    }
    jd_reader taken = {in->at, in->at + size, in->failed};
    in->at += size;
    return taken;
}

uint64_t jd_unwind_get_unsigned(jd_reader *in, size_t size) {
    if (size > jd_left(in)) return jd_refuse(in);
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value |= (uint64_t)in->at[i] << 8 * i;
    in->at += size;
    return value;
}

uint64_t jd_unwind_get_signed(jd_reader *in, size_t size) {
    return jd_extend_sign(jd_unwind_get_unsigned(in, size), 8 * size);
}

uint64_t jd_unwind_get_sleb(jd_reader *in) {
    const uint8_t *start = in->at;
    uint64_t value = jd_get_varint(in);
    if (in->failed) return 0;
    size_t bits = 7 * (size_t)(in->at - start);
    return jd_extend_sign(value, LESSER(bits, 64));
}

jd_reader jd_unwind_get_block(jd_reader *in) { return take_bytes(in, jd_get_varint(in)); }

static uint64_t get_in_form(jd_reader *in, uint8_t encoding) {
    switch (encoding & FORM_MASK) {
    case FORM_ULEB: return jd_get_varint(in);
    case FORM_SLEB: return jd_unwind_get_sleb(in);
    case FORM_UNSIGNED_2: return jd_unwind_get_unsigned(in, 2);
    case FORM_UNSIGNED_4: return jd_unwind_get_unsigned(in, 4);
    case FORM_SIGNED_2: return jd_unwind_get_signed(in, 2);
    case FORM_SIGNED_4: return jd_unwind_get_signed(in, 4);
    case FORM_WORD:
    case FORM_SIGNED_WORD:
    case FORM_UNSIGNED_8:
    case FORM_SIGNED_8: return jd_unwind_get_unsigned(in, 8);
    default: return jd_refuse(in);
    }
}

// Neither architecture defines a base for text, and only a personality routine is indirect.
uint64_t jd_unwind_get_pointer(jd_reader *in, uint8_t encoding, const unwind_section *section) {
    uint64_t place = section->address + (uint64_t)(in->at - section->bytes);
    switch (encoding & FROM_MASK) {
    case FROM_ZERO: return get_in_form(in, encoding);
    case FROM_ITSELF: return place + get_in_form(in, encoding);
    case FROM_SECTION: return section->address + get_in_form(in, encoding);
    case FROM_ZERO_ALIGNED: take_bytes(in, (0 - place) % 8); return get_in_form(in, FORM_WORD);
    default: return jd_refuse(in);
    }
}

// ---- Entries

// What follows the length of the record at an offset. It is empty at the end of the section.
static jd_reader record_at(const unwind_section *frames, uint64_t offset) {
    jd_reader in = jd_read(frames->bytes, frames->size);
    take_bytes(&in, offset);
    uint64_t length = jd_unwind_get_unsigned(&in, 4);
    if (length == UINT32_MAX) length = jd_unwind_get_unsigned(&in, 8);
    return take_bytes(&in, length);
}

static bool read_augmentation(const unwind_section *frames, const uint8_t *letters, jd_reader data,
                              frame_entry *entry) {
    for (; *letters; letters++) {
        switch (*letters) {
        case 'R': entry->pointer_encoding = (uint8_t)jd_unwind_get_unsigned(&data, 1); break;
        case 'L': take_bytes(&data, 1); break;
        case 'S': entry->is_signal_frame = true; break;
        case 'P': {
            uint8_t encoding = (uint8_t)jd_unwind_get_unsigned(&data, 1);
            if (encoding != POINTER_OMITTED) jd_unwind_get_pointer(&data, encoding, frames);
            break;
        }
        case 'B':                     // arm64: return addresses are signed with the other key
        case 'G': break;              // arm64: the frame has memory tags
        default: return !data.failed; // the data has a length, so the rest can be left unread
        }
    }
    return !data.failed;
}

static bool read_common_entry(const unwind_section *frames, uint64_t offset, frame_entry *entry) {
    jd_reader in = record_at(frames, offset);
    if (jd_left(&in) > ENTRY_BYTES_LIMIT || jd_unwind_get_unsigned(&in, 4) != 0) return false;
    uint64_t version = jd_unwind_get_unsigned(&in, 1);
    if (version != 1 && version != 3 && version != 4) return false;
    const uint8_t *letters = in.at;
    const uint8_t *last = memchr(letters, 0, LESSER(jd_left(&in), AUGMENTATION_LETTERS_LIMIT));
    if (!last) return false;
    in.at = last + 1;
    if (version == 4) take_bytes(&in, 2); // the sizes of an address and of a segment selector
    entry->code_unit = jd_get_varint(&in);
    entry->data_unit = jd_unwind_get_sleb(&in);
    uint64_t column = version == 1 ? jd_unwind_get_unsigned(&in, 1) : jd_get_varint(&in);
    if (column >= UNWIND_REGISTERS) return false;
    entry->return_column = (uint8_t)column;
    entry->has_extra_data = *letters == 'z';
    if (*letters && !entry->has_extra_data) return false;
    if (*letters && !read_augmentation(frames, letters + 1, jd_unwind_get_block(&in), entry))
        return false;
    entry->common_program = in;
    return !in.failed;
}

static bool read_entry(const unwind_section *frames, jd_reader in, frame_entry *entry) {
    if (in.failed || jd_left(&in) > ENTRY_BYTES_LIMIT) return false;
    uint64_t place = (uint64_t)(in.at - frames->bytes);
    uint64_t back = jd_unwind_get_unsigned(&in, 4);
    *entry = (frame_entry){0};
    if (!back || back > place || !read_common_entry(frames, place - back, entry)) return false;
    entry->start = jd_unwind_get_pointer(&in, entry->pointer_encoding, frames);
    entry->end = entry->start + get_in_form(&in, entry->pointer_encoding);
    if (entry->has_extra_data) jd_unwind_get_block(&in);
    entry->program = in;
    return !in.failed && entry->start < entry->end;
}

// ---- The index

bool jd_unwind_read_header(unwind_section header, uint64_t *frames, unwind_index *index) {
    jd_reader in = jd_read(header.bytes, header.size);
    if (jd_unwind_get_unsigned(&in, 1) != 1) return false;
    uint8_t frames_encoding = (uint8_t)jd_unwind_get_unsigned(&in, 1);
    uint8_t count_encoding = (uint8_t)jd_unwind_get_unsigned(&in, 1);
    uint8_t row_encoding = (uint8_t)jd_unwind_get_unsigned(&in, 1);
    *frames = jd_unwind_get_pointer(&in, frames_encoding, &header);
    if (in.failed) return false;
    *index = (unwind_index){0};
    // Every linker writes its rows in this one way.
    if (row_encoding != (FROM_SECTION | FORM_SIGNED_4)) return true;
    uint64_t count = jd_unwind_get_pointer(&in, count_encoding, &header);
    if (!in.failed && count <= jd_left(&in) / sizeof(unwind_index_row))
        *index = (unwind_index){in.at, (size_t)count, header.address};
    return true;
}

size_t jd_unwind_list_entries(unwind_section frames, unwind_index_row *rows, size_t room) {
    size_t count = 0;
    for (uint64_t offset = 0;;) {
        jd_reader record = record_at(&frames, offset);
        if (record.failed) return count;
        frame_entry entry;
        if (read_entry(&frames, record, &entry)) {
            uint64_t function = entry.start - frames.address;
            bool fits = function == jd_extend_sign(function, 32);
            if (fits && count < room)
                rows[count] = (unwind_index_row){(int32_t)function, (int32_t)offset};
            if (fits) count++;
        }
        offset = (uint64_t)(record.end - frames.bytes);
    }
}

static unwind_index_row row_at(const unwind_index *index, size_t place) {
    unwind_index_row row;
    memcpy(&row, (const uint8_t *)index->rows + place * sizeof row, sizeof row);
    return row;
}

bool jd_unwind_find_entry(const unwind_table *table, uint64_t address, frame_entry *entry) {
    const unwind_index *index = &table->index;
    int64_t wanted = (int64_t)(address - index->base);
    size_t after;
    BISECT(after, index->count, row_at(index, after).function <= wanted);
    if (!after) return false;
    uint64_t place = index->base + (uint64_t)(int64_t)row_at(index, after - 1).entry;
    jd_reader record = record_at(&table->frames, place - table->frames.address);
    return read_entry(&table->frames, record, entry) && entry->start <= address &&
           address < entry->end;
}
