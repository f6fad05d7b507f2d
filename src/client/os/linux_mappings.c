// Gives back the memory of the copies of the library that were unloaded with their plugins.
//
// A copy cannot do that itself: its destructor runs at exit just as at dlclose(), and at exit other
// threads may still be writing events. So it keeps a list of its mappings, under a name by which
// the next copy finds it in /proc/self/maps, and that one unmaps them once the code is gone.
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macros.h"
#include "client/os.h"
#include "client/os/posix_io.h"

// The number stands for the layout below.
#define LIST_NAME "judder-mappings-1"

enum { LISTED_LIMIT = 4094 }; // further ones stay mapped

typedef struct mapping_list {
    struct mapping_list **owner; // its copy's `own_list`; NULL until that copy's destructor has run
    _Atomic uint32_t *is_abandoned; // in the segment, or NULL
    _Atomic uint64_t used;
    struct {
        _Atomic(void *) memory;
        _Atomic size_t size;
    } entries[LISTED_LIMIT];
} mapping_list;

static mapping_list *own_list; // NULL in a copy that is never unloaded

// ---- This copy's list

void jd_os_note_mapping(void *memory, size_t size) {
    for (uint64_t i = 0; own_list && i < LISTED_LIMIT; i++) {
        void *vacant = NULL;
        if (!atomic_compare_exchange_strong(&own_list->entries[i].memory, &vacant, memory))
            continue;
        own_list->entries[i].size = size;
        uint64_t used = own_list->used;
        while (used <= i && !atomic_compare_exchange_weak(&own_list->used, &used, i + 1)) continue;
        return;
    }
}

void jd_os_forget_mapping(void *memory) {
    for (uint64_t i = 0; own_list && i < own_list->used; i++) {
        if (own_list->entries[i].memory != memory) continue;
        own_list->entries[i].size = 0;
        own_list->entries[i].memory = NULL;
        return;
    }
}

// The mapping is private, so that the child of a fork has a list of its own.
static mapping_list *make_list(void) {
    if (!jd_os_allows_file_size(sizeof(mapping_list))) return NULL;
    int file = memfd_create(LIST_NAME, MFD_CLOEXEC);
    if (file < 0) return NULL;
    void *memory = MAP_FAILED;
    if (ftruncate(file, sizeof(mapping_list)) == 0)
        memory = mmap(NULL, sizeof(mapping_list), PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

void jd_os_leave_mappings(segment *shared) {
    if (!own_list) return;
    own_list->is_abandoned = shared ? &shared->header.is_abandoned : NULL;
    own_list->owner = &own_list;
}

// ---- The lists of others

// Another module may have been loaded where the owner was, but it does not point at this list.
static int holds_owner(struct dl_phdr_info *module, size_t size, void *argument) {
    (void)size;
    const mapping_list *list = argument;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)list->owner - (module->dlpi_addr + part->p_vaddr);
        if (part->p_type == PT_LOAD && (part->p_flags & PF_W) && offset < part->p_memsz)
            return *list->owner == list;
    }
    return 0;
}

static void unmap_if_abandoned(mapping_list *list) {
    if (!list->owner || dl_iterate_phdr(holds_owner, list)) return;
    if (list->is_abandoned) *list->is_abandoned = true;
    for (uint64_t i = 0; i < list->used; i++)
        if (list->entries[i].size) munmap(list->entries[i].memory, list->entries[i].size);
    munmap(list, sizeof *list);
}

// This runs in a constructor, so the loader's lock keeps any other copy from doing the same.
static void unmap_abandoned_lists(void) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0;) {
        if (!strstr(line, " 00000000 ") || !strstr(line, "/memfd:" LIST_NAME " ")) continue;
        uintptr_t address = (uintptr_t)strtoull(line, NULL, 16);
        unmap_if_abandoned((mapping_list *)address); // NOLINT(performance-no-int-to-ptr)
    }
    free(line);
    fclose(maps);
}

void jd_os_start_mappings(void) {
    unmap_abandoned_lists();
    own_list = make_list();
}
