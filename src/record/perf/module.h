// A module: a file of code that some process has mapped. It says of each address which functions
// are there, and how to find their caller.
#ifndef JUDDER_RECORD_PERF_MODULE_H
#define JUDDER_RECORD_PERF_MODULE_H

#include <pthread.h>
#include <stdatomic.h>

#include "record/perf/symbols.h"

// Where a function's frame ends. Its return address is the last word of it.
typedef enum {
    FRAME_UNKNOWN,
    FRAME_FROM_FP, // the frame pointer is set up
    FRAME_FROM_SP, // `frame_size` above the stack pointer
    FRAME_OUTERMOST
} frame_rule;

typedef struct {
    frame_rule rule;
    uint32_t frame_size;
    uint32_t
        saved_fp; // how far below the end the caller's frame pointer lies; 0 if it is unchanged
    uint32_t first_site, site_count; // in the module's `sites`; there is at least one
} code_point;

typedef struct {
    char *path;
    const char *name;
    bool is_runtime; // the C library or the loader, whose frames start every stack
    bool is_program;
    // Stacks that began in it with a frame pointer, that began in it with none, and that were cut
    // short for its lack of one.
    uint64_t framed, frameless, cuts;
    site_list sites;

    // The rest is private.
    pthread_t loader;
    bool has_loader;
    atomic_bool is_loaded;
    int file, debug_file;
    Elf *elf, *debug;
    void *image; // what `elf` reads, if there is no file
    Dwarf_CFI *frames;
    symbols *names;
    jd_map point_places; // from an offset in the file to 1 + an index
    ARRAY(code_point) points;
} module;

// `path` is as the kernel gives it, and need not be of a file. The file is opened at once, since it
// may be replaced.
module *module_open(const char *path);
// Reading it can take seconds, so the first call starts that on a thread of its own. No other
// module may be opened or asked until this gives true.
bool module_is_ready(module *code);
code_point module_point(module *code, uint64_t offset, catalog *all);
void module_free(module *code);

#endif
