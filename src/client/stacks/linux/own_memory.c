#include "client/stacks/linux/own_memory.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macros.h"
#include "client/os/elf_modules.h"
#include "client/stacks/linux/loaded_code.h"
#include "client/stacks/own_stack.h"

#ifdef JD_HAS_OWN_STACKS

enum { READABLE_PAGE_BITS = 12, TABLES_IN_STEP = 3 };

static _Atomic uint64_t readable_pages[1 << READABLE_PAGE_BITS];

// The kernel reads the mask before it refuses the way to apply it.
static NEVER_INLINE bool probe_page(uint64_t page) {
    int saved = errno;
    syscall(SYS_rt_sigprocmask, -1, page * PROBED_PAGE_BYTES, NULL, sizeof(uint64_t));
    bool is_readable = errno == EINVAL;
    errno = saved;
    return is_readable;
}

bool jd_is_stack_readable(uint64_t address) {
    uint64_t page = address / PROBED_PAGE_BYTES;
    _Atomic uint64_t *known =
        &readable_pages[page * UINT64_C(0x9E3779B97F4A7C15) >> (64 - READABLE_PAGE_BITS)];
    if (!page) return false;
    if (atomic_load_explicit(known, memory_order_relaxed) == page) return true;
    if (!probe_page(page)) return false;
    atomic_store_explicit(known, page, memory_order_relaxed);
    return true;
}

// ---- One step

typedef struct {
    size_t count;
    struct {
        uint64_t module_start;
        unwind_table table;
        unwind_cache_slot cache;
    } tables[TABLES_IN_STEP];
} step_tables;

// What lies in no module is taken for generated code.
static bool find_own_code(void *context, uint64_t address, unwind_table **table, uint64_t *bias) {
    step_tables *held = context;
    loaded_module module;
    *table = NULL;
    *bias = 0;
    if (!jd_find_loaded_module(address, &module)) return jd_is_stack_readable(address);
    const ElfW(Phdr) *part = part_with(&module.headers, PT_LOAD, address);
    if (!part || !(part->p_flags & PF_X)) return false;
    *bias = module.headers.dlpi_addr;
    size_t i = 0;
    while (i < held->count && held->tables[i].module_start != module.start) i++;
    if (i == TABLES_IN_STEP) return true;
    if (i == held->count) {
        if (!jd_read_loaded_table(&module, &held->tables[i].table)) return true;
        held->tables[i].module_start = module.start;
        held->tables[i].table.cache = &held->tables[i].cache;
        held->tables[i].table.cache_slots = 1;
        held->count++;
    }
    *table = &held->tables[i].table;
    return true;
}

static MAY_READ_ANY_FRAME bool read_own_word(void *context, uint64_t address, uint64_t *word) {
    (void)context;
    if (address % sizeof *word || !jd_is_stack_readable(address)) return false;
    *word = *(const uint64_t *)address; // NOLINT(*-int-to-ptr)
    return true;
}

// Generated code may be unmapped at any moment, so only that of modules is read.
static bool read_own_code(void *context, uint64_t address, void *bytes, size_t size) {
    (void)context;
    loaded_module module;
    if (!jd_find_loaded_module(address, &module)) return false;
    const ElfW(Phdr) *part = part_with(&module.headers, PT_LOAD, address);
    if (!part || !(part->p_flags & PF_R) ||
        part != part_with(&module.headers, PT_LOAD, address + size - 1))
        return false;
    memcpy(bytes, (const void *)address, size); // NOLINT(*-int-to-ptr)
    return true;
}

// To read ahead through code is too slow for every allocation, so it serves only to know the start
// of a fiber or a signal's frame. Other code that has no rule is left by its frame pointer.
unwind_outcome jd_step_own_frame(unwind_cursor *cursor) {
    step_tables held = {0};
    unwind_target target = {&held, find_own_code, read_own_word, NULL};
    unwind_table *table;
    uint64_t bias;
    frame_entry entry;
    if (find_own_code(&held, cursor->pc, &table, &bias) && table &&
        jd_unwind_find_entry(table, cursor->pc - bias, &entry))
        target.read_code = read_own_code;
    unwound_frame frame;
    return jd_unwind_step(cursor, &target, &frame);
}

#endif
