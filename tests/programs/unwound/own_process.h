// The running process as a target of the unwinder, read the way the recorder reads another.
#ifndef JUDDER_TESTS_OWN_PROCESS_H
#define JUDDER_TESTS_OWN_PROCESS_H

#include <ucontext.h>

#include "unwind/unwind.h"

typedef struct {
    uint64_t start, end;
} address_range;

// What may be read of a stack. It is a copy if `shift` is not 0, which is added to each address.
typedef struct {
    address_range range;
    uint64_t shift;
    address_range without_table; // this code is treated as a JIT's
} stack_view;

// Lists the mappings and reads their tables. Call it again once there are new ones.
void read_own_process(void);
unwind_target own_target(stack_view *view);
// From the stack pointer to the end of its mapping, as the kernel copies it for a sample.
stack_view stack_above(uint64_t sp);
unwind_cursor cursor_at(const ucontext_t *context);

#endif
