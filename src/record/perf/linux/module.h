// A module: a file of code that some process has mapped. It keeps, for each address that has been
// asked about, the call sites that are there and how to find their caller.
#ifndef JUDDER_RECORD_PERF_LINUX_MODULE_H
#define JUDDER_RECORD_PERF_LINUX_MODULE_H

#include "record/perf/linux/mapped_file.h"
#include "record/perf/linux/symbolizer.h"
#include "store/catalog.h"

typedef ARRAY(uint32_t) site_list;

typedef struct {
    frame_layout frame;
    uint32_t first_site, site_count; // in the module's `sites`; there is at least one
    bool is_provisional;             // there was no time to wait for DWARF
} code_point;

// What all modules share.
typedef struct {
    catalog *catalog;
    symbolizer *symbols;
    // Samples would be lost by waiting for DWARF, so the symbols have to do while it is being read.
    bool is_hurried;
} lookup_context;

typedef struct {
    char *path;
    const char *name;
    bool is_runtime; // the C library or the loader, whose frames start every stack
    bool is_program; // known once an address has been looked up
    // Stacks that began in it with a frame pointer, that began in it with none, and that were cut
    // short for its lack of one.
    uint64_t framed, frameless, cuts;
    site_list sites;

    // The rest is private.
    uint32_t id, pid;
    int file;
    file_identity identity;
    file_version version; // of `file`, when it was opened
    bool is_outdated;     // an address was wanted after the file had been written over
    bool is_missing;      // its file could not be opened
    detail_level detail;  // the most that has not failed; DETAIL_LEVELS if there is nothing to read
    jd_map point_places;  // from an offset in the file to 1 + an index
    ARRAY(code_point) points;
} module;

// `id` is small, and no other module's. The file is opened at once, since it may be replaced.
module *module_open(const mapped_file *mapped, uint32_t id);
// Another mapping of the same file, by which to open it if the earlier ones did not lead to it.
void module_retry(module *code, const mapped_file *mapped);
// A module with no names, for a mapping whose file has been written over since.
module *module_without_file(const mapped_file *mapped, uint32_t id);
// Whether its file still holds what it did when it was opened.
bool module_is_current(const module *code);
bool module_is_newer_than(const module *code, const mapped_file *mapped);
// Returns false while the address is being looked up, which can take seconds.
bool module_point(module *code, uint64_t offset, const lookup_context *context, code_point *point);
// Adds a diagnostic if samples in the module lack names that they should have. Then frees it.
void module_finish(module *code, catalog *all);

#endif
