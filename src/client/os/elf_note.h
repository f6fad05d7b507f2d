// The ELF note in which each copy of the library advertises its runtime.
#ifndef JUDDER_CLIENT_OS_ELF_NOTE_H
#define JUDDER_CLIENT_OS_ELF_NOTE_H

#include <link.h>
#include <stddef.h>
#include <stdint.h>

#include "client/runtime.h"

typedef struct {
    uint32_t owner_size, value_size, type;
    char owner[8];
    int32_t distance; // from this field to the runtime
} runtime_note;

static inline size_t padded_in_note(size_t size) { return (size + 3) & ~(size_t)3; }

// It calls nothing, since the hook library looks before a sanitizer has started.
static inline bool is_runtime_note(const runtime_note *note) {
    static const char owner[sizeof note->owner] = "Judder";
    size_t same = 0;
    while (same < sizeof owner && note->owner[same] == owner[same]) same++;
    return note->owner_size == sizeof owner && same == sizeof owner;
}

static inline const runtime *runtime_in_notes(const char *notes, size_t size) {
    for (size_t at = 0; at + sizeof(runtime_note) <= size;) {
        const runtime_note *note = (const void *)(notes + at);
        if (is_runtime_note(note))
            return (const void *)(notes + at + offsetof(runtime_note, distance) + note->distance);
        at += offsetof(runtime_note, owner) + padded_in_note(note->owner_size) +
              padded_in_note(note->value_size);
    }
    return NULL;
}

// NULL if the module has no copy of the library.
static inline const runtime *runtime_of_module(const struct dl_phdr_info *module) {
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &module->dlpi_phdr[i];
        if (header->p_type != PT_NOTE || header->p_align > 4) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const char *notes = (const char *)(module->dlpi_addr + header->p_vaddr);
        const runtime *found = runtime_in_notes(notes, header->p_memsz);
        if (found) return found;
    }
    return NULL;
}

#endif
