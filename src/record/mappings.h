// What a running process has mapped, by /proc.
#ifndef JUDDER_RECORD_MAPPINGS_H
#define JUDDER_RECORD_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

typedef struct {
    uint64_t start, end, offset;
    uint64_t device, inode; // of its file
    bool is_code;
    char *path; // or a name such as "[stack]", or empty
} mapping;

typedef ARRAY(mapping) mapping_array;

// In order of address. It is empty if the process cannot be looked into.
mapping_array read_mappings(uint32_t pid);
void mappings_free(mapping_array *all);
// Whether a file of that name is among them.
bool has_mapped(uint32_t pid, const char *name);

#endif
