// The stubs through which x86-64 code calls functions of other files. They have no symbols.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_STUBS_H
#define JUDDER_RECORD_SYMBOLS_LINUX_STUBS_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

// It has one of the two.
typedef struct {
    const char *symbol; // lasts as long as the file
    uint64_t resolver;  // the address of the function that picks a version for the processor
} stub_target;

// Returns false unless the address lies in a stub that has yet to jump.
bool find_stub(Elf *code, uint64_t address, stub_target *target);

#endif
