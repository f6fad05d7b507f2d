// Names the code of one ELF file, from its symbols and its DWARF.
//
// It uses libdw's lower half alone, which reads the files it is given and never asks a server.
#ifndef JUDDER_RECORD_PERF_SYMBOLS_H
#define JUDDER_RECORD_PERF_SYMBOLS_H

#include <elfutils/libdw.h>

#include "record/perf/stubs.h"
#include "store/catalog.h"

typedef struct symbols symbols;
typedef ARRAY(uint32_t) site_list;

// `debug` is the file with what was stripped from `code`, or NULL. Both have to outlast the result.
// Without `wants_lines`, which can take long to load, there are only the names of symbols.
symbols *symbols_load(Elf *code, Elf *debug, bool wants_lines);
// Adds a site of that system for the function at an address of the file, and then one for each call
// that was inlined there, outermost first. Adds none if the function is not known.
void symbols_find(symbols *names, uint64_t address, catalog *all, uint32_t system, site_list *out);
// Adds a site such as "memcpy@plt", or none if the target is not known.
void symbols_name_stub(const symbols *names, stub_target target, catalog *all, uint32_t system,
                       site_list *out);
void symbols_free(symbols *names);

// Cuts a demangled name down to what a programmer calls the function: no return type, parameters or
// qualifiers. Returns where in `signature` that starts.
char *shorten_signature(char *signature);

#endif
