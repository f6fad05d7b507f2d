#include "client/os/elf_imports.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/os.h"
#include "client/os/elf_modules.h"
#include "client/runtime.h"

static void redirect(const struct dl_phdr_info *module, any_function **slot, any_function *to) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    char *page = (char *)slot - (uintptr_t)slot % page_size;
    bool is_protected = is_relro_page(module, (uintptr_t)page, page_size);
    if (!is_writable_part(module, slot)) return;
    if (mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return;
    *slot = to;
    if (is_protected) mprotect(page, page_size, PROT_READ);
}

static void redirect_table(const struct dl_phdr_info *module, const watched_import *imports,
                           int64_t table_tag, int64_t size_tag) {
    const ElfW(Rela) *table = dynamic_table(module, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    size_t count = table ? dynamic_entry(module, size_tag) / sizeof *table : 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_import_slot(&table[i])) continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM((uint64_t)table[i].r_info)];
        if (symbol->st_shndx != SHN_UNDEF) continue;
        for (const watched_import *one = imports; one->name; one++)
            if (one->callee && strcmp(names + symbol->st_name, one->name) == 0)
                redirect(module, address_in(module, table[i].r_offset), one->stand_in);
    }
}

static int redirect_module(struct dl_phdr_info *module, size_t size, void *imports) {
    (void)size;
    redirect_table(module, imports, DT_JMPREL, DT_PLTRELSZ);
    redirect_table(module, imports, DT_RELA, DT_RELASZ);
    return 0;
}

// Where an executable is not position-independent, the address of a function may be that of a stub
// of its own, which jumps through the very slot that is to be changed.
static int drop_those_in_executable(struct dl_phdr_info *executable, size_t size, void *imports) {
    (void)size;
    for (watched_import *one = imports; one->name; one++)
        if (part_with(executable, PT_LOAD, (uintptr_t)one->callee)) one->callee = NULL;
    return 1;
}

void jd_redirect_imports(watched_import *imports) {
    if (jd_os_resident_runtime() != &jd_own_runtime) return;
    dl_iterate_phdr(drop_those_in_executable, imports);
    dl_iterate_phdr(redirect_module, imports);
}
