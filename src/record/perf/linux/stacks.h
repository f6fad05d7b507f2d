// Turns sampled stacks into call sites.
//
// The kernel follows frame pointers, and so skips the caller of each function that has none: a
// leaf, or most of a system library. So the top of the stack, which comes with each sample, is
// unwound by the modules' own tables, and the kernel's chain takes over below it.
#ifndef JUDDER_RECORD_PERF_LINUX_STACKS_H
#define JUDDER_RECORD_PERF_LINUX_STACKS_H

#include "record/perf/linux/module.h"
#include "record/perf/linux/rings.h"

typedef struct {
    code_range range;
    module *code;
} code_mapping;

// The code of one process, in order of address. A zeroed one is empty.
typedef ARRAY(code_mapping) address_space;

typedef struct {
    module *code;
    code_point point;
} stack_frame;

// Set `lookup` and zero the rest.
typedef struct {
    lookup_context lookup;
    ARRAY(module *) modules;
    jd_map module_places; // from a file's identity to 1 + an index
    uint64_t samples;
    ARRAY(stack_frame) frames;
    site_list sites;
} stack_reader;

// Opens a file for a later stacks_map(), by when it may be out of reach.
void stacks_open(stack_reader *reader, const mapped_file *mapped);
// Puts a file's code in the place of whatever lay there.
void stacks_map(stack_reader *reader, address_space *space, const mapped_file *mapped);
// The sites of a stack, outermost first. They last until the next call. NULL means that an address
// is being looked up: ask again later.
const site_list *stacks_read(stack_reader *reader, const address_space *space,
                             const raw_stack *stack);
// Adds diagnostics for modules that lack names or frame pointers, and frees the reader. `warning`
// gets the first about frame pointers.
void stacks_finish(stack_reader *reader, jd_error *warning);

#endif
