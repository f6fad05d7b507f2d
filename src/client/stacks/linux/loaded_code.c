#include "client/stacks/linux/loaded_code.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/strings.h"
#include "client/api.h"
#include "client/os.h"
#include "client/os/elf_modules.h"
#include "client/process.h"
#include "client/stacks/own_stack.h"

#ifdef JD_HAS_OWN_STACKS

enum { KNOWN_MODULE_LIMIT = 1024, BUILD_ID_BYTES = 20, MODULE_PATH_BYTES = 1024 };
enum { MODULE_FREE, MODULE_BEING_FILLED }; // in place of an identity

typedef struct {
    _Atomic uint64_t identity, start, end;
    _Atomic uint32_t name;
} known_module;

static known_module known_modules[KNOWN_MODULE_LIMIT];
static _Atomic size_t known_module_count;

char *jd_put_stack_number(char *text, uint64_t number) {
    int shift = 60;
    while (shift && !(number >> shift)) shift -= 4;
    for (; shift >= 0; shift -= 4) *text++ = "0123456789abcdef"[number >> shift & 15];
    *text++ = ' ';
    return text;
}

// ---- Finding a module

#ifdef DLFO_STRUCT_HAS_EH_DBASE

// It takes no lock, so it works in the child of a fork too.
static bool find_headers(uint64_t address, struct dl_phdr_info *headers) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0) return false; // NOLINT(*-int-to-ptr)
    *headers = (struct dl_phdr_info){.dlpi_addr = found.dlfo_link_map->l_addr,
                                     .dlpi_name = found.dlfo_link_map->l_name};
    if (!*headers->dlpi_name) {
        headers->dlpi_phdr = (const void *)getauxval(AT_PHDR); // NOLINT(*-int-to-ptr)
        headers->dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM);
        return true;
    }
    const ElfW(Ehdr) *file = found.dlfo_map_start;
    if (memcmp(file->e_ident, ELFMAG, SELFMAG) != 0) return false;
    headers->dlpi_phdr = (const void *)((const char *)file + file->e_phoff);
    headers->dlpi_phnum = file->e_phnum;
    return true;
}

#else

static int take_if_at_address(struct dl_phdr_info *module, size_t size, void *wanted) {
    (void)size;
    struct dl_phdr_info *headers = wanted;
    if (!part_with(module, PT_LOAD, headers->dlpi_addr)) return 0;
    *headers = (struct dl_phdr_info){.dlpi_addr = module->dlpi_addr,
                                     .dlpi_name = module->dlpi_name,
                                     .dlpi_phdr = module->dlpi_phdr,
                                     .dlpi_phnum = module->dlpi_phnum};
    return 1;
}

static bool find_headers(uint64_t address, struct dl_phdr_info *headers) {
    headers->dlpi_addr = address;
    return dl_iterate_phdr(take_if_at_address, headers) != 0;
}

#endif

static void find_build_id(const ElfW(Phdr) * part, loaded_module *module) {
    const uint8_t *at = address_in(&module->headers, part->p_vaddr), *end = at + part->p_memsz;
    size_t padding = part->p_align == 8 ? 7 : 3;
    for (ElfW(Nhdr) note; (size_t)(end - at) >= sizeof note;) {
        memcpy(&note, at, sizeof note);
        size_t body = (sizeof note + note.n_namesz + padding) & ~padding;
        size_t size = (body + note.n_descsz + padding) & ~padding;
        if (size > (size_t)(end - at)) return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
            note.n_descsz <= BUILD_ID_BYTES && memcmp(at + sizeof note, "GNU", 4) == 0)
            module->build_id = jd_read(at + body, note.n_descsz);
        at += size;
    }
}

bool jd_find_loaded_module(uint64_t address, loaded_module *module) {
    *module = (loaded_module){.start = UINT64_MAX};
    const struct dl_phdr_info *headers = &module->headers;
    if (!find_headers(address, &module->headers)) return false;
    for (int i = 0; i < headers->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &headers->dlpi_phdr[i];
        if (part->p_type == PT_NOTE) find_build_id(part, module);
        if (part->p_type != PT_LOAD) continue;
        module->start = LESSER(module->start, headers->dlpi_addr + part->p_vaddr);
        module->end = GREATER(module->end, headers->dlpi_addr + part->p_vaddr + part->p_memsz);
    }
    // Whatever this code needs stays for as long as this code does.
    module->may_be_unloaded = *headers->dlpi_name &&
                              !part_with(headers, PT_LOAD, (uintptr_t)known_modules) &&
                              !part_with(headers, PT_LOAD, (uintptr_t)getauxval);
    return true;
}

static unwind_section rest_of_part(const struct dl_phdr_info *headers, uint64_t linked) {
    const ElfW(Phdr) *part = part_with(headers, PT_LOAD, headers->dlpi_addr + linked);
    size_t size = part ? part->p_vaddr + part->p_memsz - linked : 0;
    return (unwind_section){address_in(headers, linked), LESSER(size, INT32_MAX), linked};
}

bool jd_read_loaded_table(const loaded_module *module, unwind_table *table) {
    const struct dl_phdr_info *headers = &module->headers;
    for (int i = 0; i < headers->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &headers->dlpi_phdr[i];
        if (part->p_type != PT_GNU_EH_FRAME) continue;
        uint64_t frames;
        if (!jd_unwind_read_header(rest_of_part(headers, part->p_vaddr), &frames, &table->index))
            return false;
        table->frames = rest_of_part(headers, frames);
        table->entry_point = *headers->dlpi_name ? 0 : getauxval(AT_ENTRY) - headers->dlpi_addr;
        return true;
    }
    return false;
}

// ---- Naming it

// The loader's name may be relative, or a link. These calls pass by whatever wraps the C library's.
static void find_module_file(const char *name, char path[MODULE_PATH_BYTES], struct stat *facts) {
    size_t length = jd_length_upto(name, MODULE_PATH_BYTES - 1);
    memcpy(path, name, length);
    path[length] = 0;
    if (jd_is_sandboxed()) return;
    long file = syscall(SYS_openat, AT_FDCWD, *name ? name : "/proc/self/exe", O_PATH | O_CLOEXEC);
    if (file < 0) return;
    char link[40];
    snprintf(link, sizeof link, "/proc/self/fd/%ld", file);
    long size = syscall(SYS_readlinkat, AT_FDCWD, link, path, MODULE_PATH_BYTES - 1);
    if (size > 0) path[size] = 0;
    syscall(SYS_fstat, file, facts);
    syscall(SYS_close, file);
}

static NEVER_INLINE uint32_t intern_module(const loaded_module *module) {
    char text[MODULE_PATH_BYTES + 2 * BUILD_ID_BYTES + 40], path[MODULE_PATH_BYTES];
    struct stat facts = {0};
    os_errors errors = jd_os_save_errors();
    find_module_file(module->headers.dlpi_name, path, &facts);
    jd_os_restore_errors(errors);
    char *at = jd_put_stack_number(jd_put_stack_number(text, facts.st_dev), facts.st_ino);
    if (!jd_left(&module->build_id)) *at++ = '-';
    for (const uint8_t *byte = module->build_id.at; byte != module->build_id.end; byte++) {
        *at++ = "0123456789abcdef"[*byte >> 4];
        *at++ = "0123456789abcdef"[*byte & 15];
    }
    *at++ = ' ';
    memcpy(at, path, strlen(path) + 1);
    return jd_host()->string(text);
}

static uint64_t identity_of_module(const loaded_module *module) {
    const char *name = module->headers.dlpi_name;
    uint64_t parts[] = {module->start, module->end, jd_hash_bytes(name, strlen(name)),
                        jd_hash_bytes(module->build_id.at, jd_left(&module->build_id))};
    return jd_hash_bytes(parts, sizeof parts) | 2;
}

// Returns false if there is no room.
static bool remember_module(const loaded_module *module, uint64_t identity, uint32_t name) {
    for (size_t i = 0; i < KNOWN_MODULE_LIMIT; i++) {
        known_module *place = &known_modules[i];
        uint64_t expected = MODULE_FREE;
        if (place->identity != MODULE_FREE ||
            !atomic_compare_exchange_strong(&place->identity, &expected, MODULE_BEING_FILLED))
            continue;
        place->start = module->start;
        place->end = module->end;
        place->name = name;
        place->identity = identity;
        size_t count = known_module_count;
        while (count <= i && !atomic_compare_exchange_weak(&known_module_count, &count, i + 1))
            continue;
        return true;
    }
    return false;
}

static const known_module *find_known_module(uint64_t identity) {
    for (size_t i = 0, count = known_module_count; i < count; i++)
        if (known_modules[i].identity == identity) return &known_modules[i];
    return NULL;
}

bool jd_is_module_named(const loaded_module *module) {
    return find_known_module(identity_of_module(module)) != NULL;
}

uint32_t jd_name_loaded_module(const loaded_module *module, bool *has_replaced) {
    uint64_t identity = identity_of_module(module);
    const known_module *known = find_known_module(identity);
    if (known) return known->name;
    size_t count = known_module_count;
    for (known_module *other = known_modules; other < known_modules + count; other++) {
        uint64_t stale = other->identity;
        if (stale > MODULE_BEING_FILLED && stale != identity && other->start < module->end &&
            module->start < other->end) {
            atomic_compare_exchange_strong(&other->identity, &stale, MODULE_FREE);
            *has_replaced = true;
        }
    }
    uint32_t name = intern_module(module);
    if (!remember_module(module, identity, name)) *has_replaced = true;
    return name;
}

#endif
