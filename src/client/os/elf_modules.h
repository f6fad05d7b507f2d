// Reads the tables of a module that has been loaded.
#ifndef JUDDER_CLIENT_OS_ELF_MODULES_H
#define JUDDER_CLIENT_OS_ELF_MODULES_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline void *address_in(const struct dl_phdr_info *module, uintptr_t offset) {
    return (void *)(module->dlpi_addr + offset); // NOLINT(performance-no-int-to-ptr)
}

static inline const ElfW(Phdr) *
    part_with(const struct dl_phdr_info *module, uint32_t type, uintptr_t at) {
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        if (part->p_type == type && at - module->dlpi_addr - part->p_vaddr < part->p_memsz)
            return part;
    }
    return NULL;
}

// 0 if there is no such entry.
static inline uintptr_t dynamic_entry(const struct dl_phdr_info *module, int64_t tag) {
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
        const ElfW(Dyn) *entry = address_in(module, module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
}

// glibc has made these entries absolute, and musl has not.
static inline const void *dynamic_table(const struct dl_phdr_info *module, int64_t tag) {
    uintptr_t at = dynamic_entry(module, tag);
    if (!at) return NULL;
    return address_in(module, part_with(module, PT_LOAD, at) ? at - module->dlpi_addr : at);
}

static inline bool is_import_slot(const ElfW(Rela) * relocation) {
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

static inline bool is_writable_part(const struct dl_phdr_info *module, const void *address) {
    const ElfW(Phdr) *home = part_with(module, PT_LOAD, (uintptr_t)address);
    return home && home->p_flags & PF_W;
}

// The loader has protected those pages of PT_GNU_RELRO whose ends lie in it.
static inline bool is_relro_page(const struct dl_phdr_info *module, uintptr_t page, size_t size) {
    return part_with(module, PT_GNU_RELRO, page + size - 1) != NULL;
}

#endif
