// The executable and the libraries of this process.
#ifndef JUDDER_HOOKS_LINUX_MODULES_H
#define JUDDER_HOOKS_LINUX_MODULES_H

#include <link.h>

typedef int module_visitor(struct dl_phdr_info *module, size_t size, void *context);

// As dl_iterate_phdr(), but past the wrapper of a sanitizer, which may not have started yet.
void for_each_module(module_visitor *visit, void *context);

#endif
