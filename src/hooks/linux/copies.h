// Copies the registers and the stack of the code that a signal has interrupted, and never faults.
#ifndef JUDDER_HOOKS_LINUX_COPIES_H
#define JUDDER_HOOKS_LINUX_COPIES_H

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

#include "event/stack_copies.h"

// The calling thread's frames lie below `top`, and at most `size` bytes below.
void set_thread_stack(uintptr_t top, size_t size);
void copy_context(stack_copy *copy, const ucontext_t *context);

// Of the word that holds this address.
bool is_readable(uintptr_t address);

static inline bool is_on_stack(const stack_t *stack, uintptr_t address) {
    return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

#endif
