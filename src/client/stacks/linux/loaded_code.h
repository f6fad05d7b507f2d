// The modules of this process, for a walk of its own stack. Ask only about code that is on the
// calling thread's stack, which nobody can unload meanwhile.
#ifndef JUDDER_CLIENT_STACKS_LINUX_LOADED_CODE_H
#define JUDDER_CLIENT_STACKS_LINUX_LOADED_CODE_H

#include <link.h>

#include "unwind/table.h"

typedef struct {
    struct dl_phdr_info headers;
    uint64_t start, end;
    jd_reader build_id;
    bool may_be_unloaded;
} loaded_module;

// Returns false for an address in no module.
bool jd_find_loaded_module(uint64_t address, loaded_module *module);
// The string that stands for it, or 0. Sets `has_replaced` if another module has been known in its
// place, so that what was learnt of addresses there is stale.
uint32_t jd_name_loaded_module(const loaded_module *module, bool *has_replaced);
// If so it is still the one that it was. This takes little stack, unlike naming it.
bool jd_is_module_named(const loaded_module *module);
// Leaves the cache to the caller. Returns false if the module has no table.
bool jd_read_loaded_table(const loaded_module *module, unwind_table *table);

// Writes a number and a space, as event/stack_strings.h has them. Returns their end.
char *jd_put_stack_number(char *text, uint64_t number);

#endif
