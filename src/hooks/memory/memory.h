// `record --memory`: the marks library is then preloaded too, and wraps the allocator.
#ifndef JUDDER_HOOKS_MEMORY_MEMORY_H
#define JUDDER_HOOKS_MEMORY_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#include "hooks/link.h"

// As in marks_services.
void start_memory(hooks_link *link, char **arguments, char **variables);
uintptr_t stand_in_for_allocator(const char *name, uintptr_t *target);
void open_thread_for_memory(void);
void stop_memory(void);

bool records_memory(void);

#endif
