// Names the code of one ELF file, from its symbols and its DWARF.
//
// It uses libdw's lower half alone, which reads the files it is given and never asks a server.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_SYMBOLS_H
#define JUDDER_RECORD_SYMBOLS_LINUX_SYMBOLS_H

#include <elfutils/libdw.h>

#include "base/memory.h"
#include "record/symbols/linux/stubs.h"

typedef struct {
    char *file;    // or empty
    uint32_t line; // or 0
} source_place;

// It owns its texts.
typedef struct {
    char *name, *signature;
    source_place start; // where it is defined
    source_place place; // where it is at the address: what runs, or the call of the next function
} named_function;

// The function at an address, and then each call that was inlined there, outermost first.
typedef ARRAY(named_function) function_list;

void functions_free(function_list *functions);

typedef struct symbols symbols;

typedef struct {
    bool reads_dwarf, demangles;
    Elf *shared; // into which dwz has moved a part of the DWARF, or NULL
} symbol_options;

// `debug` is the file with what was stripped from `code`, or NULL. Both have to outlast the result,
// which lasts as long as the process.
symbols *symbols_load(Elf *code, Elf *debug, symbol_options options);
// Adds nothing if the function is not known.
void symbols_find(symbols *names, uint64_t address, function_list *out);
// Adds a function such as "memcpy@plt", or none if the target is not known.
void symbols_name_stub(const symbols *names, stub_target target, function_list *out);

// Cuts a demangled name down to what a programmer calls the function: no return type, parameters,
// qualifiers or ABI tags. Returns where in `signature` that starts.
char *shorten_signature(char *signature);

#endif
