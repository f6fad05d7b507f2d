// An input is an ELF file. Its bytes also stand for the code and the stack of a process.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "fuzz.h"
#include "record/stacks/linux/code_image.h"
#include "unwind/table.h"

enum { WALKS = 16, STEPS = 200 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    unwind_table *table;
} process;

static bool find_code(void *context, uint64_t address, unwind_table **table, uint64_t *bias) {
    const process *input = context;
    *table = input->table;
    *bias = 0;
    return address < input->size;
}

static bool read_code(void *context, uint64_t address, void *bytes, size_t size) {
    const process *input = context;
    if (address > input->size || size > input->size - address) return false;
    memcpy(bytes, input->bytes + address, size);
    return true;
}

// Few words would be addresses as they are.
static bool read_word(void *context, uint64_t address, uint64_t *word) {
    const process *input = context;
    if (!read_code(context, address, word, sizeof *word)) return false;
    *word %= input->size + 8;
    return true;
}

static void walk(process *input, uint64_t luck) {
    unwind_target target = {input, find_code, read_word, luck % 8 ? read_code : NULL};
    unwind_cursor cursor = {.pc = (luck >> 8) % input->size, .known = (uint32_t)(luck >> 32)};
    for (size_t i = 0; i < UNWIND_REGISTERS; i++)
        cursor.values[i] = jd_hash_word(luck + i) % input->size / 8 * 8;
    cursor.known |= 1u << UNWIND_SP;
    for (int steps = 0; steps < STEPS; steps++) {
        unwind_cursor before = cursor;
        unwind_outcome outcome = jd_unwind_step(&cursor, &target, &(unwound_frame){0});
        if (outcome == UNWIND_LACKS_REGISTER && jd_unwind_complete(&cursor, &target)) {
            expect(cursor.known != before.known, "a register is completed", "");
            continue;
        }
        if (outcome != UNWIND_STEPPED) return;
        expect(cursor.values[UNWIND_SP] > before.values[UNWIND_SP] ||
                   cursor.signal_frames > before.signal_frames ||
                   (cursor.is_in_call && !before.is_in_call),
               "a step makes progress", "");
    }
}

void run_unwind(const uint8_t *data, size_t size) {
    int file = memfd_create("input", MFD_CLOEXEC);
    expect(write(file, data, size) == (ssize_t)size, "the input can be stored", "");
    code_image *image = code_image_read(file);
    process input = {data, size, image ? code_image_table(image, file) : NULL};
    if (image) code_image_address(image, size / 2, &(uint64_t){0});
    for (uint64_t i = 0; size && i < WALKS; i++) walk(&input, jd_hash_word(size + i));
    code_image_free(image);
    close(file);
}
