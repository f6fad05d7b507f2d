#include "client/os/elf_imports.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/os.h"
#include "client/runtime.h"

static void *address_in(const struct dl_phdr_info *module, uintptr_t offset) {
    return (void *)(module->dlpi_addr + offset); // NOLINT(performance-no-int-to-ptr)
}

static const ElfW(Phdr) *
    part_with(const struct dl_phdr_info *module, uint32_t type, uintptr_t at) {
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        if (part->p_type == type && at - module->dlpi_addr - part->p_vaddr < part->p_memsz)
            return part;
    }
    return NULL;
}

// 0 if there is no such entry.
static uintptr_t dynamic_entry(const struct dl_phdr_info *module, int64_t tag) {
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
        const ElfW(Dyn) *entry = address_in(module, module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
}

// glibc has made these entries absolute, and musl has not.
static const void *dynamic_table(const struct dl_phdr_info *module, int64_t tag) {
    uintptr_t at = dynamic_entry(module, tag);
    if (!at) return NULL;
    return address_in(module, part_with(module, PT_LOAD, at) ? at - module->dlpi_addr : at);
}

// The loader has protected those pages of PT_GNU_RELRO whose ends lie in it.
static void redirect(const struct dl_phdr_info *module, any_function **slot, any_function *to) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    char *page = (char *)slot - (uintptr_t)slot % page_size;
    bool is_protected = part_with(module, PT_GNU_RELRO, (uintptr_t)page + page_size - 1);
    const ElfW(Phdr) *home = part_with(module, PT_LOAD, (uintptr_t)slot);
    if (!home || !(home->p_flags & PF_W)) return;
    if (mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return;
    *slot = to;
    if (is_protected) mprotect(page, page_size, PROT_READ);
}

static bool is_import_slot(const ElfW(Rela) * relocation) {
    uint64_t type = ELF64_R_TYPE((uint64_t)relocation->r_info);
#if defined __x86_64__
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#elif defined __aarch64__
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#else
    (void)type;
    return false;
#endif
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
