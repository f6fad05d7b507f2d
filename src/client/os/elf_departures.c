// Gives the library a moment before the process calls exec or _exit, which run no handler of any
// kind and would end its thread with events still unwritten.
//
// The modules that are loaded have their imports of those functions pointed here. To define the
// names instead would change every program that links the library, captured or not.
#include <link.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/os.h"
#include "client/runtime.h"

typedef void any_function(void);
typedef int exec_function(const char *path, char *const *arguments);
typedef int exec_with_environment(const char *path, char *const *arguments, char *const *variables);

static departure_watcher watcher;

// Volatile, or the compiler would call them by name, and so come back here.
static volatile struct {
    exec_function *execv, *execvp;
    exec_with_environment *execve, *execvpe;
    int (*fexecve)(int file, char *const *arguments, char *const *variables);
    void (*exit_at_once)(int status), (*quick_exit)(int status);
    int (*daemon)(int keeps_directory, int keeps_streams);
} original = {execv, execvp, execve, execvpe, fexecve, _exit, quick_exit, daemon};

// ---- What stands in for the functions

static int exec_has_failed(int result) {
    watcher.after_failed_exec();
    return result;
}

static int watched_execv(const char *path, char *const *arguments) {
    watcher.before_exec();
    return exec_has_failed(original.execv(path, arguments));
}

static int watched_execvp(const char *name, char *const *arguments) {
    watcher.before_exec();
    return exec_has_failed(original.execvp(name, arguments));
}

static int watched_execve(const char *path, char *const *arguments, char *const *variables) {
    watcher.before_exec();
    return exec_has_failed(original.execve(path, arguments, variables));
}

static int watched_execvpe(const char *name, char *const *arguments, char *const *variables) {
    watcher.before_exec();
    return exec_has_failed(original.execvpe(name, arguments, variables));
}

static int watched_fexecve(int file, char *const *arguments, char *const *variables) {
    watcher.before_exec();
    return exec_has_failed(original.fexecve(file, arguments, variables));
}

typedef enum { LIKE_EXECL, LIKE_EXECLP, LIKE_EXECLE } list_form;

static int exec_list(list_form form, const char *path, char *first, va_list rest) {
    size_t count = 1; // with the NULL at the end
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, char *)) count++;
    va_end(counted);

    char **arguments = __builtin_alloca(count * sizeof *arguments);
    arguments[0] = first;
    for (size_t i = 1; i < count; i++) arguments[i] = va_arg(rest, char *);
    if (form == LIKE_EXECLE) return watched_execve(path, arguments, va_arg(rest, char **));
    return form == LIKE_EXECLP ? watched_execvp(path, arguments) : watched_execv(path, arguments);
}

#define DEFINE_LIST_FORM(name, form)                                                               \
    static int name(const char *path, char *first, ...) {                                          \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(form, path, first, rest);                                           \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_LIST_FORM(watched_execl, LIKE_EXECL)
DEFINE_LIST_FORM(watched_execlp, LIKE_EXECLP)
DEFINE_LIST_FORM(watched_execle, LIKE_EXECLE)

static void watched_exit(int status) {
    watcher.before_exit(status);
    original.exit_at_once(status);
}

static void watched_quick_exit(int status) {
    watcher.before_exit(status);
    original.quick_exit(status);
}

// It forks, and the parent calls _exit from inside the C library.
static int watched_daemon(int keeps_directory, int keeps_streams) {
    watcher.before_exit(0);
    return original.daemon(keeps_directory, keeps_streams);
}

typedef struct {
    const char *name;
    any_function *stand_in;
    any_function *callee; // what the stand-in calls in the end
} watched_import;

// ---- Modules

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

#define IMPORT(name, stand_in, callee)                                                             \
    { name, (any_function *)(stand_in), (any_function *)original.callee }

// Another thread could be inside dlopen(), and writing to a page that this protects.
void jd_os_watch_departures(const departure_watcher *wanted) {
    if (watcher.before_exec || !jd_os_is_single_threaded()) return;
    watcher = *wanted;
    if (jd_os_resident_runtime() != &jd_own_runtime) return;
    watched_import imports[] = {
        IMPORT("execv", watched_execv, execv),
        IMPORT("execvp", watched_execvp, execvp),
        IMPORT("execve", watched_execve, execve),
        IMPORT("execvpe", watched_execvpe, execvpe),
        IMPORT("fexecve", watched_fexecve, fexecve),
        IMPORT("execl", watched_execl, execv),
        IMPORT("execlp", watched_execlp, execvp),
        IMPORT("execle", watched_execle, execve),
        IMPORT("_exit", watched_exit, exit_at_once),
        IMPORT("_Exit", watched_exit, exit_at_once),
        IMPORT("quick_exit", watched_quick_exit, quick_exit),
        IMPORT("daemon", watched_daemon, daemon),
        {0},
    };
    dl_iterate_phdr(drop_those_in_executable, imports);
    dl_iterate_phdr(redirect_module, imports);
}
