// Reads one ELF file of code: which functions are at an address, and how to find their caller.
//
// libelf, libdw and the demangler may crash or never return on an odd file. So this runs only in
// the processes of symbolizer.h.
#ifndef JUDDER_RECORD_PERF_LINUX_CODE_FILE_H
#define JUDDER_RECORD_PERF_LINUX_CODE_FILE_H

#include "record/perf/linux/symbols.h"

// Where a function's frame ends. Its return address is the last word of it.
typedef enum {
    FRAME_UNKNOWN,
    FRAME_FROM_FP, // the frame pointer is set up
    FRAME_FROM_SP, // `size` above the stack pointer
    FRAME_OUTERMOST
} frame_rule;

typedef struct {
    frame_rule rule;
    uint32_t size;
    uint32_t saved_fp; // how far below the end the caller's frame pointer is; 0 if it is unchanged
} frame_layout;

typedef struct {
    frame_layout frame;
    function_list functions; // empty if nothing is known
    bool is_in_program;      // and not in a library
} code_description;

// Each level reads less of the file than the one before, and so has less to trip over.
typedef enum {
    DETAIL_DWARF,
    DETAIL_SYMBOLS,     // no source files, lines or inlined calls
    DETAIL_RAW_SYMBOLS, // nor frame layouts, separate debug files or demangling
    DETAIL_LEVELS
} detail_level;

typedef struct code_file code_file;

// Takes over `file`, which is -1 for the vDSO. Separate debug files are looked for by `path`, as
// process `pid` sees the file system and as this one does.
code_file *code_file_open(int file, const char *path, uint32_t pid, detail_level detail);
// Of an offset in the file. The caller frees the result with functions_free().
code_description code_file_describe(code_file *code, uint64_t offset);

#endif
