#include "own_process.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "record/stacks/linux/code_image.h"

typedef struct {
    address_range range;
    bool is_code;
    code_image *image;
    unwind_table *table;
    uint64_t bias;
} mapping;

static mapping mappings[1024];
static size_t mapping_count;

static void read_image(mapping *code, const char *path, uint64_t offset) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    code->image = strcmp(path, "[vdso]") == 0 ? code_image_of_vdso() : code_image_read(file);
    uint64_t address;
    if (code->image && code_image_address(code->image, offset, &address)) {
        code->table = code_image_table(code->image, file);
        code->bias = code->range.start - address;
    }
    if (file >= 0) close(file);
}

void read_own_process(void) {
    while (mapping_count) code_image_free(mappings[--mapping_count].image);
    FILE *list = fopen("/proc/self/maps", "r");
    if (!list) abort();
    for (char line[4096]; mapping_count < COUNT_OF(mappings) && fgets(line, sizeof line, list);) {
        line[strcspn(line, "\n")] = '\0';
        char *rest;
        mapping found = {.range.start = strtoull(line, &rest, 16)};
        found.range.end = strtoull(rest + 1, &rest, 16);
        if (rest[1] != 'r') continue;
        found.is_code = rest[3] == 'x';
        const char *path = strpbrk(line, "/[");
        if (found.is_code && path) read_image(&found, path, strtoull(rest + 5, NULL, 16));
        mappings[mapping_count++] = found;
    }
    fclose(list);
}

static bool holds(address_range range, uint64_t address, uint64_t size) {
    return address >= range.start && address < range.end && size <= range.end - address;
}

static const mapping *mapping_at(uint64_t address) {
    static _Thread_local size_t at;
    if (at >= mapping_count || !holds(mappings[at].range, address, 1))
        BISECT(at, mapping_count, mappings[at].range.end <= address);
    return at < mapping_count && mappings[at].range.start <= address ? &mappings[at] : NULL;
}

static bool find_code(void *context, uint64_t address, unwind_table **table, uint64_t *bias) {
    const stack_view *view = context;
    const mapping *found = mapping_at(address);
    if (!found || !found->is_code) return false;
    *table = holds(view->without_table, address, 1) ? NULL : found->table;
    *bias = found->bias;
    return true;
}

static bool read_word(void *context, uint64_t address, uint64_t *word) {
    const stack_view *view = context;
    if (!holds(view->range, address, sizeof *word)) return false;
    memcpy(word, (void *)(address + view->shift), sizeof *word); // NOLINT(*-no-int-to-ptr)
    return true;
}

static bool read_code(void *context, uint64_t address, void *bytes, size_t size) {
    (void)context;
    const mapping *found = mapping_at(address);
    if (!found || !holds(found->range, address, size)) return false;
    memcpy(bytes, (void *)address, size); // NOLINT(*-no-int-to-ptr)
    return true;
}

unwind_target own_target(stack_view *view) {
    return (unwind_target){view, find_code, read_word, read_code};
}

stack_view stack_above(uint64_t sp) {
    const mapping *found = mapping_at(sp);
    return (stack_view){.range = {sp, found ? found->range.end : sp}};
}

#ifdef __aarch64__

unwind_cursor cursor_at(const ucontext_t *context) {
    unwind_cursor cursor = {.pc = context->uc_mcontext.pc, .known = UINT32_MAX};
    for (size_t i = 0; i < UNWIND_SP; i++) cursor.values[i] = context->uc_mcontext.regs[i];
    cursor.values[UNWIND_SP] = context->uc_mcontext.sp;
    return cursor;
}

#else

unwind_cursor cursor_at(const ucontext_t *context) {
    static const int places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15};
    const greg_t *registers = context->uc_mcontext.gregs;
    unwind_cursor cursor = {.pc = (uint64_t)registers[REG_RIP]};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        cursor.values[i] = (uint64_t)registers[places[i]];
        cursor.known |= 1u << i;
    }
    return cursor;
}

#endif
