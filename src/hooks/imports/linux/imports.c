#include "hooks/imports/linux/imports.h"

#include <dlfcn.h>

#include "base/macros.h"
#include "client/os/elf_modules.h"
#include "hooks/imports/linux/frame_function.h"
#include "hooks/imports/linux/slots.h"
#include "hooks/imports/linux/stand_ins.h"
#include "hooks/linux/machine.h"
#include "hooks/linux/marking.h"
#include "hooks/linux/modules.h"

typedef struct {
    uint64_t loads; // the loader's count when this began
    bool may_write;
    bool has_found; // an import that is still to be hooked
    size_t index, first_new;
} survey;

static _Atomic uint64_t hooked_loads;

// ---- One module

static void hook_slot(const struct dl_phdr_info *module, const hooked_function *function,
                      uintptr_t *slot, bool is_call, size_t index) {
    // Not a weak symbol that is missing, and not a variable that has a function's name.
    if (!is_code(*slot)) return;
    if (!part_with(module, PT_LOAD, *slot)) write_slot(module, slot, stand_in_for(function, *slot));
    else if (is_call) write_slot(module, slot, stand_in_for_lazy_slot(function, slot, index));
}

// A slot that has not been bound yet leads into its own module.
static void survey_allocator_import(survey *state, const struct dl_phdr_info *module,
                                    uintptr_t *slot, const char *name) {
    uintptr_t target, stand_in = marking.started->stand_in_for_allocator(name, &target);
    if (!stand_in || !is_writable_part(module, slot) ||
        (*slot != target && !part_with(module, PT_LOAD, *slot)))
        return;
    state->has_found = true;
    if (state->may_write) write_slot(module, slot, stand_in);
}

static void survey_table(survey *state, const struct dl_phdr_info *module, int64_t table_tag,
                         int64_t size_tag) {
    const ElfW(Rela) *table = dynamic_table(module, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    size_t count = table ? dynamic_entry(module, size_tag) / sizeof *table : 0;
    // Those that have no symbol come first, and are most of them.
    size_t first = table_tag == DT_RELA ? dynamic_entry(module, DT_RELACOUNT) : 0;
    for (size_t i = first; i < count; i++) {
        uint64_t type = ELF64_R_TYPE(table[i].r_info);
        if (!is_import_slot(&table[i]) && type != POINTER_IN_DATA) continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        const char *name = names + symbol->st_name;
        if (table[i].r_addend || table[i].r_offset % sizeof(uintptr_t)) continue;
        if (marking.frame_function && is_frame_import(name)) {
            state->has_found = true;
            if (state->may_write) hook_frame_import(module, &table[i], symbol, name);
        }
        if (marking.records_memory)
            survey_allocator_import(state, module, address_in(module, table[i].r_offset), name);
        const hooked_function *function =
            symbol->st_shndx == SHN_UNDEF ? find_hooked_function(name) : NULL;
        if (!function) continue;
        uintptr_t *slot = address_in(module, table[i].r_offset);
        if (!is_writable_part(module, slot) || is_stand_in(*slot)) continue;
        state->has_found = true;
        if (state->may_write) hook_slot(module, function, slot, type == CALL_SLOT, i);
    }
}

// ---- All that are new

// New modules come last, and are no more than the loads since the last survey.
static int survey_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    survey *state = context;
    if (module->dlpi_adds != state->loads) {
        state->loads = 0;
        return 1;
    }
    if (state->index == 0) {
        size_t count = count_modules();
        state->first_new = count - LESSER(count, state->loads - hooked_loads);
    }
    if (state->index++ < state->first_new) return 0;
    survey_table(state, module, DT_JMPREL, DT_PLTRELSZ);
    survey_table(state, module, DT_RELA, DT_RELASZ);
    return 0;
}

// Returns false if there is more to do, or if another module has come meanwhile.
static bool survey_modules(uint64_t loads, bool may_write) {
    survey state = {.loads = loads, .may_write = may_write};
    for_each_module(survey_module, &state);
    if (state.loads != loads || (state.has_found && !may_write)) return false;
    hooked_loads = loads;
    return true;
}

// An earlier survey, from a lookup on the way here, did not know yet what is wanted.
void imports_start(void) {
    hooked_loads = 0;
    if (may_be_marked()) survey_modules(count_loads(), true);
}

void hook_new_modules(void) {
    for (uint64_t loads; may_be_marked() && (loads = count_loads()) != hooked_loads;) {
        if (survey_modules(loads, false)) return;
        // A module is listed while another thread still relocates it. This call takes the lock of
        // dlopen(), and so waits for that.
        Dl_info unused;
        dladdr(&hooked_loads, &unused);
        survey_modules(loads, true);
    }
}
