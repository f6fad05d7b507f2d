// Finds the runtime among the modules of a process, and has it told of the exit.
//
// A plugin may carry its own copy of the library, and an executable exports no symbols unless it
// is linked with -rdynamic. So each copy advertises its runtime in an ELF note, which any module
// can find through the program headers.
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "client/os.h"
#include "client/runtime.h"

#define NOTE_OWNER "Judder\0"

typedef struct {
    uint32_t owner_size, value_size, type;
    char owner[sizeof NOTE_OWNER];
    int32_t distance; // from this field to the runtime
} runtime_note;

__asm__(".pushsection .note.judder, \"a\", %note\n"
        ".balign 4\n"
        ".long 8, 4, 1\n"
        ".ascii \"Judder\\0\\0\"\n"
        ".long jd_own_runtime - .\n"
        ".popsection");

static size_t padded(size_t size) { return (size + 3) & ~(size_t)3; }

static const runtime *runtime_in_notes(const char *notes, size_t size) {
    for (size_t at = 0; at + sizeof(runtime_note) <= size;) {
        runtime_note note;
        memcpy(&note, notes + at, sizeof note);
        if (note.owner_size == sizeof note.owner &&
            memcmp(note.owner, NOTE_OWNER, sizeof note.owner) == 0)
            return (const void *)(notes + at + offsetof(runtime_note, distance) + note.distance);
        at += offsetof(runtime_note, owner) + padded(note.owner_size) + padded(note.value_size);
    }
    return NULL;
}

typedef struct {
    bool past_executable; // the first module is the executable
    const runtime *found;
} search;

static int look_in_module(struct dl_phdr_info *module, size_t size, void *argument) {
    (void)size;
    search *state = argument;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &module->dlpi_phdr[i];
        if (header->p_type != PT_NOTE || header->p_align > 4) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const char *notes = (const char *)(module->dlpi_addr + header->p_vaddr);
        const runtime *found = runtime_in_notes(notes, header->p_memsz);
        if (found && jd_can_serve(found) && (!state->past_executable || found->never_unloaded)) {
            state->found = found;
            return 1;
        }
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
