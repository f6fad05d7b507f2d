// Modules, which are the files of code that the recorded processes have mapped, and where each
// process has them.
#ifndef JUDDER_RECORD_STACKS_LINUX_MODULES_H
#define JUDDER_RECORD_STACKS_LINUX_MODULES_H

#include "base/map.h"
#include "base/memory.h"
#include "record/stacks/linux/code_image.h"
#include "record/stacks/linux/mapped_file.h"
#include "record/symbols/linux/perf_map.h"

typedef enum {
    MODULE_IN_FILE,
    MODULE_IN_MEMORY, // its file was out of reach, so `file` is a copy of what the process has
    MODULE_MISSING,   // and that could not be made either
    MODULE_VDSO,
    MODULE_GENERATED // by the process `pid`, as a JIT compiler does
} module_origin;

// Nothing in it changes once it is made, so any thread may read it. But `image` is the unwinder's.
typedef struct {
    uint32_t id;  // small, and no other module's
    uint32_t pid; // of a process that has had it
    char *path;
    const char *name;
    char *build_id; // in hexadecimal, or empty
    module_origin origin;
    bool is_program;
    bool is_runtime; // the C library, the loader or our own hooks, whose frames start every stack
    bool is_hooks;
    int file; // or -1
    file_identity identity;
    file_version version;    // of `file`, when it was opened
    code_image *image;       // or NULL
    perf_map_place map;      // of generated code
    const char *shared_path; // as code_file_open() takes it, or NULL
    bool has_checked_table, has_table;
    bool has_linked_addresses; // even without `image`, since the program itself has given them
} module;

// A zeroed one is empty.
typedef struct {
    ARRAY(module *) all;
    jd_map places; // from a file's identity to 1 + an index
} module_list;

typedef struct {
    uint64_t start, end;
    uint64_t bias; // an address less this is the one that the linker gave
    module *code;
} code_mapping;

// The code of one process, in order of address. A zeroed one is empty.
typedef ARRAY(code_mapping) address_space;

// The file is opened at once, since it may be replaced. Its range may be empty.
module *module_of_file(module_list *modules, const mapped_file *mapped);
// Puts a file's code in the place of whatever lay there. The file is opened at once, since it may
// be replaced.
void map_code(module_list *modules, address_space *space, const mapped_file *mapped);
// Makes the space what /proc says that it is now. It stays as it is if the process is gone.
void map_present_code(module_list *modules, address_space *space, uint32_t pid);
const code_mapping *find_mapping(const address_space *space, uint64_t address);
// NULL if it has none.
unwind_table *module_unwind_table(module *code);
// Whether its file still holds what it did when it was opened.
bool module_is_current(const module *code);
// False for code in a memfd, which never had one.
bool module_has_path(const module *code);
// By the name of its file; see `is_runtime`.
bool is_runtime_library(const char *name);
void modules_free(module_list *modules);

#endif
