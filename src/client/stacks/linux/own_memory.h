// This process as the target of the unwinder, for the frames that have no plain rule.
#ifndef JUDDER_CLIENT_STACKS_LINUX_OWN_MEMORY_H
#define JUDDER_CLIENT_STACKS_LINUX_OWN_MEMORY_H

#include "unwind/unwind.h"

enum { PROBED_PAGE_BYTES = 4096 };

// A rule may be wrong, as in the assembly that starts a fiber, and lead past the end of a stack. So
// the kernel is asked about each page once.
bool jd_is_stack_readable(uint64_t address);

unwind_outcome jd_step_own_frame(unwind_cursor *cursor);

#endif
