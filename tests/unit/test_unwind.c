// The unwinder's tables: those of real libraries against libdw, and others that are written here.
// process/unwind has real stacks.
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "record/stacks/linux/code_image.h"
#include "support/property.h"
#include "unwind/instruction.h"

// ---- A process in which every address has code, and every word of the stack a value of its own

#define STACK UINT64_C(0x7f0000000000)
#define BIAS UINT64_C(0x550000000000)

static bool find_code(void *context, uint64_t address, unwind_table **table, uint64_t *bias) {
    (void)address;
    *table = context;
    *bias = BIAS;
    return true;
}

// It points further up the stack, so that it may serve as the end of a frame.
static uint64_t word_at(uint64_t address) {
    return STACK + (2 << 20) + jd_hash_word(address) % (1 << 24) * 8;
}

static bool read_word(void *context, uint64_t address, uint64_t *word) {
    (void)context;
    *word = word_at(address);
    return address - (STACK - 128) < 1 << 28;
}

static unwind_cursor cursor_at(uint64_t address) {
    unwind_cursor cursor = {.pc = BIAS + address, .known = UINT32_MAX};
    for (size_t i = 0; i < UNWIND_REGISTERS; i++) cursor.values[i] = STACK + 0x1000 * (i + 1);
    cursor.values[UNWIND_SP] = STACK;
    return cursor;
}

static unwind_outcome step(unwind_table *table, unwind_cursor *cursor, unwound_frame *frame) {
    return jd_unwind_step(cursor, &(unwind_target){table, find_code, read_word, NULL}, frame);
}

// ---- Real libraries

typedef struct {
    int file;
    code_image *image;
    unwind_table *table;
} library;

static library open_library(const char *name) {
    void *handle = dlopen(name, RTLD_LAZY);
    struct link_map *map = NULL;
    assert_true(handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0);
    library opened = {.file = open(map->l_name, O_RDONLY | O_CLOEXEC)};
    opened.image = code_image_read(opened.file);
    assert_non_null(opened.image);
    opened.table = code_image_table(opened.image, opened.file);
    assert_non_null(opened.table);
    return opened;
}

static void close_library(library *opened) {
    code_image_free(opened->image);
    close(opened->file);
}

static frame_entry entry_of(const unwind_table *table, size_t row_number) {
    unwind_index_row row;
    memcpy(&row, (const char *)table->index.rows + row_number * sizeof row, sizeof row);
    frame_entry entry = {0};
    jd_unwind_find_entry(table, table->index.base + (uint64_t)(int64_t)row.function, &entry);
    return entry;
}

// Of the operations that libdw gives for these libraries.
static uint64_t evaluate(const Dwarf_Op *ops, size_t count, const unwind_cursor *at, uint64_t end) {
    uint64_t stack[16] = {0}, *top = stack + 1;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        unsigned atom = op->atom;
        if (!UNWIND_IS_ARM64 && atom == DW_OP_breg16) *++top = at->pc + op->number;
        else if (atom - DW_OP_breg0 < 32) *++top = at->values[atom - DW_OP_breg0] + op->number;
        else if (atom - DW_OP_lit0 < 32) *++top = atom - DW_OP_lit0;
        else if (atom == DW_OP_bregx) *++top = at->values[op->number] + op->number2;
        else if (atom == DW_OP_regx) *++top = at->values[op->number];
        else if (atom == DW_OP_call_frame_cfa) *++top = end;
        else if (atom == DW_OP_plus_uconst) *top += op->number;
        else if (atom == DW_OP_deref) *top = word_at(*top);
        else if (atom != DW_OP_stack_value) {
            uint64_t right = *top--;
            if (atom == DW_OP_and) *top &= right;
            else if (atom == DW_OP_plus) *top += right;
            else if (atom == DW_OP_shl) *top <<= right;
            else if (atom == DW_OP_ge) *top = *top >= right;
            else fail_msg("libdw gives the operation %#x", atom);
        }
    }
    return *top;
}

typedef struct {
    bool is_undefined, may_be_popped;
    uint64_t value;
} expected_value;

static expected_value ask_libdw(Dwarf_Frame *rule, int column, const unwind_cursor *at,
                                uint64_t end) {
    Dwarf_Op room[3], *ops;
    size_t count;
    assert_int_equal(dwarf_frame_register(rule, column, room, &ops, &count), 0);
    if (!count) return (expected_value){.is_undefined = ops, .value = at->values[column]};
    uint64_t result = evaluate(ops, count, at, end);
    if (ops[count - 1].atom == DW_OP_stack_value || ops[0].atom == DW_OP_regx)
        return (expected_value){.value = result};
    return (expected_value){.may_be_popped = result < STACK, .value = word_at(result)};
}

static void compare_rule(unwind_table *table, Dwarf_CFI *oracle, uint64_t address, uint64_t start) {
    Dwarf_Frame *rule;
    Dwarf_Op *ops;
    size_t count;
    assert_int_equal(dwarf_cfi_addrframe(oracle, address, &rule), 0);
    assert_int_equal(dwarf_frame_cfa(rule, &ops, &count), 0);
    bool is_signal_frame;
    int return_column = dwarf_frame_info(rule, NULL, NULL, &is_signal_frame);
    unwind_cursor before = cursor_at(address), after = before;
    uint64_t end = evaluate(ops, count, &before, 0);
    expected_value pc = ask_libdw(rule, return_column, &before, end);

    unwound_frame frame;
    unwind_outcome outcome = step(table, &after, &frame);
    assert_int_equal(frame.function, BIAS + start);
    assert_int_equal(frame.end, end);
    assert_int_equal(frame.is_signal_frame, is_signal_frame);
    assert_int_equal(outcome, pc.is_undefined ? UNWIND_OUTERMOST : UNWIND_STEPPED);
    if (outcome == UNWIND_STEPPED) assert_int_equal(after.pc, pc.value);
    for (int column = 0; outcome == UNWIND_STEPPED && column < UNWIND_RETURN; column++) {
        expected_value saved = ask_libdw(rule, column, &before, end);
        if (saved.is_undefined || (saved.may_be_popped && after.values[column] != saved.value))
            saved.value = before.values[column];
        if (!saved.is_undefined) assert_int_equal(after.values[column], saved.value);
    }
    free(rule);
}

static void rules_agree_with_libdw(dice *luck) {
    static const char *const names[] = {"libc.so.6", "libstdc++.so.6"};
    elf_version(EV_CURRENT);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        library opened = open_library(names[i]);
        Elf *elf = elf_begin(opened.file, ELF_C_READ_MMAP, NULL);
        Dwarf_CFI *oracle = dwarf_getcfi_elf(elf);
        assert_true(oracle && opened.table->index.count > 1000);
        // One address of each function, and every address of some.
        for (size_t row = 0; row < opened.table->index.count; row++) {
            frame_entry entry = entry_of(opened.table, row);
            assert_true(entry.start < entry.end);
            uint64_t first = entry.start, last = entry.end - 1;
            if (!one_in(luck, 100)) first = last = first + roll(luck, entry.end - first);
            for (uint64_t address = first; address <= last; address++)
                for (int round = 0; round < 2; round++) // the second is from the cache
                    compare_rule(opened.table, oracle, address, entry.start);
        }
        dwarf_cfi_end(oracle);
        elf_end(elf);
        close_library(&opened);
    }
}

static int compare_rows(const void *first, const void *second) {
    return ORDER(((const unwind_index_row *)first)->function,
                 ((const unwind_index_row *)second)->function);
}

TEST(a_built_index_is_the_linkers) {
    library opened = open_library("libc.so.6");
    unwind_table built = *opened.table;
    size_t count = jd_unwind_list_entries(built.frames, NULL, 0);
    assert_int_equal(count, opened.table->index.count);
    unwind_index_row *rows = jd_alloc(count, sizeof *rows);
    jd_unwind_list_entries(built.frames, rows, count);
    jd_sort(rows, count, sizeof *rows, compare_rows);
    built.index = (unwind_index){rows, count, built.frames.address};
    for (size_t i = 0; i < count; i++)
        assert_ptr_equal(entry_of(&built, i).program.at, entry_of(opened.table, i).program.at);
    free(rows);
    close_library(&opened);
}

// With one wrong size, the instructions that follow would soon miss the end of their function.
TEST(instructions_fill_their_functions) {
    library opened = open_library("libc.so.6");
    struct link_map *map = NULL;
    assert_true(dlinfo(dlopen("libc.so.6", RTLD_LAZY), RTLD_DI_LINKMAP, &map) == 0 && map);
    for (size_t row = 0; row < opened.table->index.count; row++) {
        frame_entry entry = entry_of(opened.table, row);
        if (entry.is_signal_frame) continue; // it starts a byte early
        instruction found;
        for (uint64_t at = entry.start; at < entry.end; at += found.size) {
            const void *bytes = (const void *)(map->l_addr + at); // NOLINT(*-no-int-to-ptr)
            jd_reader code = jd_read(bytes, entry.end - at);
            assert_true((UNWIND_IS_ARM64 ? jd_decode_arm64 : jd_decode_x86_64)(code, at, &found));
        }
    }
    close_library(&opened);
}

enum { SHARED_FUNCTIONS = 64 };

typedef struct {
    unwind_table *table;
    uint64_t addresses[SHARED_FUNCTIONS];
    unwound_frame frames[SHARED_FUNCTIONS];
    _Atomic size_t mistakes;
} shared_table;

static void *step_in_shared_table(void *context) {
    shared_table *shared = context;
    for (size_t round = 0; round < 30000; round++) {
        size_t i = jd_hash_word(round / 4) % SHARED_FUNCTIONS;
        unwind_cursor cursor = cursor_at(shared->addresses[i]);
        unwound_frame frame;
        step(shared->table, &cursor, &frame);
        if (frame.function != shared->frames[i].function || frame.end != shared->frames[i].end)
            shared->mistakes++;
    }
    return NULL;
}

TEST(threads_share_a_cache_that_is_far_too_small) {
    library opened = open_library("libc.so.6");
    shared_table shared = {.table = opened.table};
    opened.table->cache_slots = 2;
    for (size_t i = 0; i < SHARED_FUNCTIONS; i++) {
        frame_entry entry = entry_of(opened.table, 500 + i);
        shared.addresses[i] = (entry.start + entry.end) / 2;
        unwind_cursor cursor = cursor_at(shared.addresses[i]);
        step(opened.table, &cursor, &shared.frames[i]);
    }
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, step_in_shared_table, &shared), 0);
    step_in_shared_table(&shared);
    pthread_join(other, NULL);
    assert_int_equal(shared.mistakes, 0);
    close_library(&opened);
}

// ---- Files

TEST(programs_are_told_from_libraries) {
    library libc = open_library("libc.so.6");
    assert_false(code_image_is_program(libc.image));
    assert_int_equal(strspn(code_image_build_id(libc.image), "0123456789abcdef"), 40);
    close_library(&libc);
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    code_image *image = code_image_read(file);
    assert_true(image && code_image_is_program(image));
    assert_false(code_image_address(image, UINT64_C(1) << 40, &(uint64_t){0}));
    code_image_free(image);
    close(file);
    assert_null(code_image_read(-1));
}

// A step either moves up the stack, or counts a signal frame, or leaves the cursor alone.
static void assert_walk_ends(unwind_table *table, uint64_t address) {
    unwind_cursor cursor = cursor_at(address);
    for (int i = 0; i < 100; i++) {
        unwind_cursor before = cursor;
        if (step(table, &cursor, &(unwound_frame){0}) != UNWIND_STEPPED) {
            assert_memory_equal(cursor.values, before.values, sizeof cursor.values);
            assert_true(cursor.pc == before.pc && cursor.known == before.known);
            return;
        }
        assert_true(cursor.values[UNWIND_SP] > before.values[UNWIND_SP] ||
                    cursor.signal_frames > before.signal_frames ||
                    (!before.is_in_call && cursor.is_in_call));
        cursor.pc = BIAS + address + 1;
    }
}

static void damaged_files_are_read_safely(dice *luck) {
    library intact = open_library("libgcc_s.so.1");
    size_t size = (size_t)lseek(intact.file, 0, SEEK_END);
    uint8_t *bytes = jd_alloc(size, 1);
    assert_int_equal(pread(intact.file, bytes, size, 0), size);
    const unwind_section *frames = &intact.table->frames;
    const uint8_t *start = memmem(bytes, size, frames->bytes, frames->size);
    assert_non_null(start);
    for (uint32_t left = roll(luck, 8); left; left--)
        bytes[roll(luck, 700)] = (uint8_t)roll_bits(luck);
    for (uint32_t left = roll(luck, 2000); left; left--)
        bytes[(size_t)(start - bytes) + roll(luck, frames->size + 1000) - 1000] =
            (uint8_t)roll_bits(luck);
    if (one_in(luck, 8)) size = roll(luck, size);
    int file = memfd_create("damaged", MFD_CLOEXEC);
    assert_int_equal(write(file, bytes, size), size);

    code_image *image = code_image_read(file);
    unwind_table *table = image ? code_image_table(image, file) : NULL;
    for (size_t row = 0; table && row < intact.table->index.count; row++)
        assert_walk_ends(table, entry_of(intact.table, row).end - 2);
    code_image_free(image);
    close(file);
    free(bytes);
    close_library(&intact);
}

// ---- Tables with what no library here has

enum { FUNCTION = 0x2000, FRAMES = 0x1000, SP = UNWIND_SP, FP = UNWIND_FP, RA = UNWIND_RETURN };

typedef struct {
    const uint8_t *at;
    size_t size;
} byte_list;

#define BYTES(...)                                                                                 \
    ((byte_list){(const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__}})

typedef struct {
    const char *letters;
    byte_list common_data;
    byte_list range; // with the entry's own data
    byte_list program;
    uint64_t offset; // in the function
    int steps;       // after the first
} written_entry;

typedef struct {
    unwind_outcome outcome;
    unwind_cursor cursor;
    unwound_frame frame;
} stepped;

// At the start the frame has 16 bytes, and the return address is its last word.
static stepped step_by(written_entry written) {
    if (!written.letters) {
        written.letters = "zR";
        static const uint8_t encoding[] = {DW_EH_PE_udata2}, range[] = {0, 0x20, 0, 0x10, 0};
        written.common_data = (byte_list){encoding, sizeof encoding};
        written.range = (byte_list){range, sizeof range};
    }
    jd_buffer out = {0};
    enum { COMMON_BYTES = 40 };
    jd_put_fixed(&out, COMMON_BYTES - 4, 8);
    jd_put_fixed(&out, 1, 1);
    jd_put_bytes(&out, written.letters, strlen(written.letters) + 1);
    jd_put_bytes(&out, (uint8_t[]){1, 0x78, RA}, 3); // units of 1 and -8
    if (*written.letters) jd_put_sized(&out, written.common_data.at, written.common_data.size);
    jd_put_bytes(&out, (uint8_t[]){DW_CFA_def_cfa, SP, 16, DW_CFA_offset | RA, 1}, 5);
    while (out.count < COMMON_BYTES) jd_put_fixed(&out, DW_CFA_nop, 1);
    jd_put_fixed(&out, 4 + written.range.size + written.program.size, 4);
    jd_put_fixed(&out, COMMON_BYTES + 4, 4);
    jd_put_bytes(&out, written.range.at, written.range.size);
    jd_put_bytes(&out, written.program.at, written.program.size);

    unwind_index_row row;
    unwind_table table = {.frames = {out.items, out.count, FRAMES},
                          .index = {&row, 1, FRAMES},
                          .cache = &(unwind_cache_slot){0},
                          .cache_slots = 1};
    assert_int_equal(jd_unwind_list_entries(table.frames, &row, 1), 1);
    stepped result = {.cursor = cursor_at(FUNCTION + written.offset)};
    for (int i = 0; i <= written.steps; i++)
        result.outcome = step(&table, &result.cursor, &result.frame);
    ARRAY_FREE(out);
    return result;
}

#define STEP(at, ...) step_by((written_entry){.program = BYTES(__VA_ARGS__), .offset = (at)})

TEST(augmentations_and_pointers) {
    const byte_list grow = BYTES(DW_CFA_def_cfa_offset, 48);
    // The entry's first pointer lies 48 bytes into the section, which is 0xfd0 before the function.
    const written_entry entries[] = {
        {"", {0}, BYTES(0, 0x20, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0), grow, 8, 0},
        {"zR", BYTES(DW_EH_PE_uleb128), BYTES(0x80, 0x40, 9, 0), grow, 8, 0},
        {"zR", BYTES(DW_EH_PE_pcrel | DW_EH_PE_sleb128), BYTES(0xd0, 0x1f, 9, 0), grow, 8, 0},
        {"zR", BYTES(DW_EH_PE_pcrel | DW_EH_PE_sdata2), BYTES(0xd0, 0x0f, 9, 0, 0), grow, 8, 0},
        {"zBGR", BYTES(DW_EH_PE_udata4), BYTES(0, 0x20, 0, 0, 9, 0, 0, 0, 0), grow, 8, 0},
        {"zPLR", BYTES(0x9b, 1, 2, 3, 4, 0x1b, DW_EH_PE_udata2),
         BYTES(0, 0x20, 9, 0, 4, 1, 2, 3, 4), grow, 8, 0},
        {"zR?", BYTES(DW_EH_PE_udata2, 7, 7), BYTES(0, 0x20, 9, 0, 0), grow, 8, 0},
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        stepped result = step_by(entries[i]);
        assert_int_equal(result.frame.function, BIAS + FUNCTION);
        assert_int_equal(result.cursor.pc, word_at(STACK + 40));
    }
}

TEST(rare_instructions) {
    uint64_t fp = cursor_at(0).values[FP];
    assert_int_equal(STEP(0, DW_CFA_def_cfa_sf, FP, 0x7c).frame.end, fp + 32);
    assert_int_equal(STEP(0, DW_CFA_def_cfa_offset_sf, 0x7b).frame.end, STACK + 40);
    assert_int_equal(STEP(0, DW_CFA_val_offset, FP, 1).cursor.values[FP], STACK + 8);
    assert_int_equal(STEP(0, DW_CFA_val_offset_sf, FP, 0x7f).cursor.values[FP], STACK + 24);
    assert_int_equal(STEP(0, DW_CFA_GNU_negative_offset_extended, FP, 1).cursor.values[FP],
                     word_at(STACK + 24));
    assert_int_equal(STEP(0, DW_CFA_undefined, RA, DW_CFA_restore_extended, RA).cursor.pc,
                     word_at(STACK + 8));
    assert_false(STEP(0, DW_CFA_undefined, FP).cursor.known >> FP & 1);
    for (uint64_t at = 4; at < 6; at++) {
        uint64_t end = STACK + (at < 5 ? 16 : 32);
        assert_int_equal(STEP(at, DW_CFA_set_loc, 5, 0x20, DW_CFA_def_cfa_offset, 32).frame.end,
                         end);
        assert_int_equal(
            STEP(at, DW_CFA_advance_loc4, 5, 0, 0, 0, DW_CFA_def_cfa_offset, 32).frame.end, end);
    }
    assert_int_equal(STEP(0, DW_CFA_restore_state).frame.function, 0);
    assert_int_equal(
        STEP(0, DW_CFA_def_cfa, FP, 0, DW_CFA_val_expression, RA, 1, DW_OP_lit0).outcome,
        UNWIND_OUTERMOST);
}

TEST(a_register_below_the_stack_pointer) {
    stepped popped = STEP(1, DW_CFA_def_cfa_offset, 24, DW_CFA_offset | FP, 3,
                          DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 16);
    assert_int_equal(popped.cursor.values[FP], cursor_at(0).values[FP]);
    stepped in_red_zone = STEP(0, DW_CFA_offset | FP, 3);
    assert_int_equal(in_red_zone.cursor.values[FP], word_at(STACK - 8));
    stepped out_of_reach = STEP(0, DW_CFA_offset | FP, 100);
    assert_int_equal(out_of_reach.outcome, UNWIND_STEPPED);
    assert_false(out_of_reach.cursor.known >> FP & 1);
}

#define VALUE_OF(...)                                                                              \
    STEP(0, DW_CFA_val_expression, FP, (uint8_t)BYTES(__VA_ARGS__).size, __VA_ARGS__).cursor
#define assert_gives(value, ...)                                                                   \
    assert_int_equal(VALUE_OF(__VA_ARGS__).values[FP], (uint64_t)(value))
#define assert_fails(...) assert_false(VALUE_OF(__VA_ARGS__).known >> FP & 1)

TEST(expressions) {
    assert_gives(STACK + 16, DW_OP_nop);
    assert_gives(-3, DW_OP_const1s, 0xf9, DW_OP_lit2, DW_OP_div);
    assert_gives(1, DW_OP_const2u, 0xf9, 0, DW_OP_lit2, DW_OP_mod);
    assert_gives(-2, DW_OP_consts, 0x78, DW_OP_lit2, DW_OP_shra);
    assert_gives(2, DW_OP_constu, 8, DW_OP_lit2, DW_OP_shr);
    assert_gives(1, DW_OP_lit1, DW_OP_neg, DW_OP_lit1, DW_OP_lt);
    assert_gives(6, DW_OP_lit5, DW_OP_not, DW_OP_abs);
    assert_gives(4, DW_OP_lit1, DW_OP_lit5, DW_OP_swap, DW_OP_minus);
    assert_gives(-1, DW_OP_lit1, DW_OP_lit2, DW_OP_lit7, DW_OP_rot, DW_OP_minus);
    assert_gives(7, DW_OP_lit1, DW_OP_lit2, DW_OP_lit7, DW_OP_rot, DW_OP_pick, 2);
    assert_gives(15, DW_OP_lit3, DW_OP_lit5, DW_OP_over, DW_OP_mul);
    assert_gives(9, DW_OP_lit9, DW_OP_lit1, DW_OP_bra, 1, 0, DW_OP_drop);
    assert_gives(word_at(STACK) >> 16 & 0xffff, DW_OP_bregx, SP, 2, DW_OP_deref_size, 2);
    assert_fails(DW_OP_skip, 0xfd, 0xff);
    assert_fails(DW_OP_skip, 0, 0x80);
    assert_fails(DW_OP_dup, DW_OP_skip, 0xfc, 0xff);
    assert_fails(DW_OP_lit0, DW_OP_div);
    assert_fails(DW_OP_plus);
}

TEST(a_walk_goes_up_unless_it_passes_a_signal_frame) {
    written_entry down = {"zR",
                          BYTES(DW_EH_PE_udata2),
                          BYTES(0, 0x20, 9, 0, 0),
                          BYTES(DW_CFA_def_cfa_offset_sf, 2),
                          0,
                          0};
    assert_int_equal(step_by(down).outcome, UNWIND_LOST);
    down.letters = "zRS";
    stepped result = step_by(down);
    if (UNWIND_IS_ARM64) return; // whose signal frames go by no table
    assert_int_equal(result.cursor.values[SP], STACK - 16);
    assert_true(result.frame.is_signal_frame && !result.cursor.is_in_call);
}

TEST(a_walk_ends_with_the_stack) {
    // Each frame has 128 MB, and returns to this function again without reading anything.
    written_entry endless = {.program = BYTES(DW_CFA_def_cfa_offset, 0x80, 0x80, 0x80, 0x40,
                                              DW_CFA_val_expression, RA, 9, DW_OP_addr, 1, 0x20, 0,
                                              0, 0, 0, 0, 0),
                             .steps = 100};
    assert_int_equal(step_by(endless).outcome, UNWIND_OUT_OF_STACK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(rules_agree_with_libdw, 2),
        cmocka_unit_test(a_built_index_is_the_linkers),
        cmocka_unit_test(instructions_fill_their_functions),
        cmocka_unit_test(threads_share_a_cache_that_is_far_too_small),
        cmocka_unit_test(programs_are_told_from_libraries),
        PROPERTY(damaged_files_are_read_safely, 100),
        cmocka_unit_test(augmentations_and_pointers),
        cmocka_unit_test(rare_instructions),
        cmocka_unit_test(a_register_below_the_stack_pointer),
        cmocka_unit_test(expressions),
        cmocka_unit_test(a_walk_ends_with_the_stack),
        cmocka_unit_test(a_walk_goes_up_unless_it_passes_a_signal_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
