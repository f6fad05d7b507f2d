// The words of a module that hold the addresses of what it imports.
#ifndef JUDDER_HOOKS_IMPORTS_LINUX_SLOTS_H
#define JUDDER_HOOKS_IMPORTS_LINUX_SLOTS_H

#include <sys/auxv.h>
#include <sys/mman.h>

#include "client/os/elf_modules.h"
#include "hooks/linux/machine.h"

#ifdef __x86_64__
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, POINTER_IN_DATA = R_X86_64_64 };
#else
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, POINTER_IN_DATA = R_AARCH64_ABS64 };
#endif

static inline void write_slot(const struct dl_phdr_info *module, uintptr_t *slot, uintptr_t value) {
    size_t page_size = getauxval(AT_PAGESZ);
    uintptr_t page = (uintptr_t)slot - (uintptr_t)slot % page_size;
    bool is_protected = is_relro_page(module, page, page_size);
    if (is_protected && KERNEL(mprotect, page, page_size, PROT_READ | PROT_WRITE) != 0) return;
    *slot = value;
    if (is_protected) KERNEL(mprotect, page, page_size, PROT_READ);
}

#endif
