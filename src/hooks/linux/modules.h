// The executable and the libraries of this process.
#ifndef JUDDER_HOOKS_LINUX_MODULES_H
#define JUDDER_HOOKS_LINUX_MODULES_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

// For every process, whether or not it uses the area.
void modules_start(void);
// False in the child of a fork, if a thread that is no longer there may hold the loader's lock.
bool may_ask_loader(void);

typedef int module_visitor(struct dl_phdr_info *module, size_t size, void *context);

// As dl_iterate_phdr(), but past the wrapper of a sanitizer, which may not have started yet.
void for_each_module(module_visitor *visit, void *context);
size_t count_modules(void);
// Of all that the process has ever had.
uint64_t count_loads(void);

typedef struct {
    size_t number; // in the order of loading, from 1; or 0 for an address in no module
    bool is_from_start;
    bool is_code;
    const char *path;
} module_place;

module_place place_of(uintptr_t address);
static inline bool is_code(uintptr_t address) { return place_of(address).is_code; }

#endif
