// Times dlopen(), and tells the recorder of dlclose().
//
// The loader takes the module that dlopen() returns to for its caller, and goes by that module's
// directory and search path. So a call is made from here only if it means the same from here. One
// that means the same from the executable is made from a second mapping of our code, since the
// loader takes an address in no module for the executable's. Any other is passed on by a jump.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "client/os/elf_modules.h"
#include "hooks/files/linux/timed_calls.h"
#include "hooks/imports/linux/imports.h"
#include "hooks/linux/area.h"
#include "hooks/linux/machine.h"
#include "hooks/linux/modules.h"

DECLARE_NEXT(dlopen);

typedef void *opener(const char *name, int flags, __typeof__(&dlopen) next);

// It refers to nothing, so it runs at any address. The barrier keeps its call from being a jump.
static NEVER_INLINE __attribute__((aligned(64), no_stack_protector)) void *
open_library(const char *name, int flags, __typeof__(&dlopen) next) {
    void *library = next(name, flags);
    __asm__ volatile("" : "+r"(library));
    return library;
}

// ---- The second mapping
//
// It is of the file, so that the recorder has the rules for unwinding it.

static int map_again(struct dl_phdr_info *module, size_t size, void *copy) {
    (void)size;
    uintptr_t code = (uintptr_t)open_library;
    const ElfW(Phdr) *part = part_with(module, PT_LOAD, code);
    if (!part) return 0;
    size_t page_size = getauxval(AT_PAGESZ);
    uintptr_t offset = code - module->dlpi_addr - part->p_vaddr + part->p_offset;
    uintptr_t in_page = offset % page_size;
    long file = KERNEL(openat, AT_FDCWD, module->dlpi_name, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 1;
    // The file may have been replaced by that of another build.
    enum { CODE_BYTES = 64 };
    char stored[CODE_BYTES] = "";
    bool is_same = KERNEL(pread64, file, stored, sizeof stored, offset) == sizeof stored &&
                   memcmp(stored, as_pointer(code), sizeof stored) == 0;
    long page = is_same ? KERNEL(mmap, NULL, page_size, PROT_READ | PROT_EXEC, MAP_PRIVATE, file,
                                 offset - in_page)
                        : -1;
    KERNEL(close, file);
    if (page > 0) *(uintptr_t *)copy = (uintptr_t)page + in_page;
    return 1;
}

// NULL if it cannot be mapped.
static opener *opener_in_no_module(void) {
    static _Atomic uintptr_t known;
    uintptr_t copy = known;
    if (!copy) for_each_module(map_again, &copy);
    known = copy;
    return (opener *)copy; // NOLINT(performance-no-int-to-ptr)
}

// ---- Who may stand for the caller

static struct link_map *module_at(const void *address) {
    Dl_info unused;
    void *module = NULL;
    return dladdr1(address, &unused, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

typedef union {
    Dl_serinfo list;
    char room[4096];
} search_path;

static bool find_search_path(struct link_map *module, search_path *path) {
    return dlinfo(module, RTLD_DI_SERINFOSIZE, path) == 0 && path->list.dls_size <= sizeof *path &&
           dlinfo(module, RTLD_DI_SERINFO, path) == 0;
}

static bool search_alike(struct link_map *first, struct link_map *second) {
    search_path one, other;
    if (!find_search_path(first, &one) || !find_search_path(second, &other)) return false;
    if (one.list.dls_cnt != other.list.dls_cnt) return false;
    const Dl_serpath *ones = one.list.dls_serpath, *others = other.list.dls_serpath;
    for (unsigned i = 0; i < one.list.dls_cnt; i++)
        if (strcmp(ones[i].dls_name, others[i].dls_name) != 0) return false;
    return true;
}

// NULL if only the caller itself will do.
static NEVER_INLINE opener *choose_opener(const char *name, const void *code) {
    struct link_map *own = module_at(&next_dlopen);
    struct link_map *caller = module_at(code);
    if (!own) return NULL;
    struct link_map *executable = own;
    while (executable->l_prev) executable = executable->l_prev;
    if (!caller) caller = executable;

    if (strchr(name, '$')) return caller == executable ? opener_in_no_module() : NULL;
    if (strchr(name, '/') || search_alike(caller, own)) return open_library;
    return caller == executable ? opener_in_no_module() : NULL;
}

// ---- Wrappers

static NEVER_INLINE void *open_and_look(const char *name, int flags, opener *open_with) {
    static judder_site_ site = MARKS_SITE("loader", "dlopen");
    outer_call call = begin_outer_call();
    void *library = open_with(name, flags, NEXT(dlopen));
    int saved = errno;
    const struct link_map *module = library;
    end_outer_call(call, &site, module && *module->l_name ? module->l_name : name);
    if (library) hook_new_modules();
    errno = saved;
    return library;
}

WRAPPER void *dlopen(const char *name, int flags) {
    bool is_watched = (marking.started || marking.frame_function) && !marking.forbids_client;
    bool may_load = name && !(flags & RTLD_NOLOAD);
    opener *open_with = is_watched && may_load ? choose_opener(name, CALLERS_CODE()) : NULL;
    return open_with ? open_and_look(name, flags, open_with) : NEXT(dlopen)(name, flags);
}

DECLARE_NEXT(dlclose);
WRAPPER int dlclose(void *library) {
    if (!sampling_area && !marking.records_memory) return NEXT(dlclose)(library);
    size_t before = may_ask_loader() ? count_modules() : 0;
    int result = NEXT(dlclose)(library);
    if (before && count_modules() == before) return result;
    if (marking.records_memory) marking.started->forget_code();
    if (sampling_area && before) post_notice(COPY_CATCH_UP, 0, false);
    return result;
}
