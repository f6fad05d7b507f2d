// Finds the runtime among the modules of a process, and has it told of the exit.
//
// A plugin may carry its own copy of the library, and an executable exports no symbols unless it
// is linked with -rdynamic. So each copy advertises its runtime in an ELF note, which any module
// can find through the program headers.
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "client/os.h"
#include "client/os/elf_note.h"

__asm__(".pushsection .note.judder, \"a\", %note\n"
        ".balign 4\n"
        ".long 8, 4, 1\n"
        ".ascii \"Judder\\0\\0\"\n"
        ".long jd_own_runtime - .\n"
        ".popsection");

typedef struct {
    bool past_executable; // the first module is the executable
    const runtime *found;
} search;

static int look_in_module(struct dl_phdr_info *module, size_t size, void *argument) {
    (void)size;
    search *state = argument;
    const runtime *found = runtime_of_module(module);
    if (found && jd_can_serve(found) && (!state->past_executable || found->never_unloaded)) {
        state->found = found;
        return 1;
    }
    state->past_executable = true;
    return 0;
}

const runtime *jd_os_resident_runtime(void) {
    search state = {0};
    dl_iterate_phdr(look_in_module, &state);
    return state.found;
}

#ifdef __GLIBC__

static void (*status_watcher)(int status);

static void tell_status(int status, void *unused) {
    (void)unused;
    status_watcher(status);
}

// What dlmopen() has loaded has a C library of its own, whose list of handlers is never run.
static int is_real_executable(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size;
    (void)unused;
    return (uintptr_t)module->dlpi_phdr == getauxval(AT_PHDR);
}

bool jd_os_watch_exit(void (*on_status)(int status)) {
    status_watcher = on_status;
    return dl_iterate_phdr(is_real_executable, NULL) && on_exit(tell_status, NULL) == 0;
}

#else

bool jd_os_watch_exit(void (*on_status)(int status)) {
    (void)on_status;
    return false;
}

#endif
