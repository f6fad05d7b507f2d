// Turns stacks of addresses into stacks of the catalog, with functions, inlined calls and lines.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_NAMES_H
#define JUDDER_RECORD_SYMBOLS_LINUX_NAMES_H

#include "base/error.h"
#include "record/stacks/linux/stacks.h"
#include "record/symbols/better_names.h"
#include "record/symbols/linux/symbolizer.h"

typedef struct module_names module_names;

// Set the first two fields and zero the rest.
typedef struct {
    catalog *catalog;
    symbolizer *symbols;
    // Samples would be lost by waiting for DWARF, so the symbols have to do while it is being read.
    bool is_hurried;

    ARRAY(module_names *) modules; // by their ids
    ARRAY(uint32_t) locations;     // of the stack in hand, innermost first
    uint64_t stacks;               // so far
} stack_namer;

// Returns false while an address is being looked up, which can take seconds: ask again later. What
// calls main() or a thread's function is left out, and a stack that was cut short starts with
// "[unknown callers]". One with no frames is 0.
bool name_stack(stack_namer *namer, const call_stack *stack, uint32_t *id);
// Whether a file could not be read in the detail that was wanted.
bool stack_namer_has_failed(const stack_namer *namer);
// Reads the rest of the maps of generated code, for the addresses that had no name in time.
void find_late_names(stack_namer *namer, better_names *late);
// Adds diagnostics for the modules that lack names or have cut stacks short, and frees the namer.
// `warning` gets the first of the latter, unless it has another.
void stack_namer_finish(stack_namer *namer, jd_error *warning);

#endif
