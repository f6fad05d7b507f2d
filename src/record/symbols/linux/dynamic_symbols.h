// The exported symbols of an ELF file that has no section headers, found as the loader finds them.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_DYNAMIC_SYMBOLS_H
#define JUDDER_RECORD_SYMBOLS_LINUX_DYNAMIC_SYMBOLS_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

// Both last as long as the file.
typedef struct {
    Elf_Data *symbols, *names;
} dynamic_symbols;

bool find_dynamic_symbols(Elf *code, dynamic_symbols *found);

// Makes a copy of what a process has mapped of a file, from the address `start` on, such a file.
// The section headers are not mapped, and the loader has moved the addresses that lead to symbols.
void restore_copied_headers(int copy, uint64_t start);

#endif
