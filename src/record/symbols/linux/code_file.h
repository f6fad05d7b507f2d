// Reads one ELF file of code: which functions and lines are at an address.
//
// libelf, libdw and the demangler may crash or never return on an odd file. So this runs only in
// the processes of symbolizer.h.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_CODE_FILE_H
#define JUDDER_RECORD_SYMBOLS_LINUX_CODE_FILE_H

#include "record/symbols/linux/symbols.h"

// Each level reads less of the file than the one before, and so has less to trip over.
typedef enum {
    DETAIL_DWARF,
    DETAIL_SYMBOLS,     // no source files, lines or inlined calls
    DETAIL_RAW_SYMBOLS, // nor separate debug files or demangling
    DETAIL_LEVELS
} detail_level;

typedef struct code_file code_file;

// Takes over `file`, which is -1 for the vDSO. Separate debug files are looked for by `path`, as
// process `pid` sees the file system and as this one does. If `file` is one itself, `path` may lead
// to its code. `shared_path` is the file into which dwz has moved a part of its DWARF. If that is
// empty, libdw looks for it.
code_file *code_file_open(int file, const char *path, const char *shared_path, uint32_t pid,
                          detail_level detail);
// Empty if nothing is known. The caller frees the result with functions_free().
function_list code_file_describe(code_file *code, uint64_t address);

#endif
