#include "hooks/linux/copies.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

#include "base/macros.h"
#include "hooks/linux/machine.h"

// Nothing says where the stack of a fiber ends, and what lies behind it costs time at every tick.
enum { FIBER_BYTES = 128 << 10 };

static PER_THREAD stack_t thread_stack;

void set_thread_stack(uintptr_t top, size_t size) {
    thread_stack = (stack_t){.ss_sp = as_pointer(top - size), .ss_size = size};
}

// The kernel reads the set before it looks at the operation, and this one does not exist.
bool is_readable(uintptr_t address) {
    return KERNEL(rt_sigprocmask, -1, address & ~(uintptr_t)7, NULL, sizeof(uint64_t)) == -EINVAL;
}

static uintptr_t next_page(uintptr_t address) { return (address | (SMALLEST_PAGE - 1)) + 1; }

// 0 for a stack that the program has made itself.
static uintptr_t top_of_stack(const ucontext_t *context, uintptr_t inside) {
    const stack_t *known[] = {&context->uc_stack, &thread_stack};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (is_on_stack(known[i], inside)) return (uintptr_t)known[i]->ss_sp + known[i]->ss_size;
    return 0;
}

// A function that is returning still has its caller's registers in the red zone. After an overflow
// the stack pointer lies beyond the stack, by as much as a frame. Returns 0 if there is no stack.
static uintptr_t first_readable(uintptr_t pointer) {
    uintptr_t start = (pointer - RED_ZONE) & ~(uintptr_t)7;
    for (uintptr_t at = start; at - start < COPY_BYTES; at = next_page(at))
        if (is_readable(at)) return at;
    return 0;
}

// For where process_vm_readv is refused. Only the thread's own stack is sure to stay mapped between
// the test and the copy.
static size_t copy_tested_pages(void *into, uintptr_t start, size_t size) {
    uintptr_t end = next_page(start);
    while (end < start + size && is_readable(end)) end += SMALLEST_PAGE;
    size = LESSER(size, end - start);
    memcpy(into, as_pointer(start), size);
    return size;
}

void copy_context(stack_copy *copy, const ucontext_t *context) {
    copy->pc = program_counter_of(context);
    copy_registers(copy, context);
    uintptr_t pointer = stack_pointer_of(context);
    uintptr_t start = first_readable(pointer);
    copy->stack_start = start;
    if (!start) return;

    uintptr_t inside = GREATER(start, pointer);
    uintptr_t top = top_of_stack(context, inside);
    size_t size = copy->reason == COPY_TIMER ? FIBER_BYTES : COPY_BYTES;
    if (top) size = LESSER(top - start, COPY_BYTES);
    // It stops at the first page that cannot be read. Even a thread's stack may have one.
    struct iovec into = {copy->words, size}, from = {as_pointer(start), size};
    long copied = KERNEL(process_vm_readv, copy->tid, &into, 1, &from, 1);
    if (copied < 0) {
        if (!top) size = next_page(inside) - start;
        copied = (long)copy_tested_pages(copy->words, start, size);
    }
    copy->word_count = (uint64_t)copied / sizeof *copy->words;
}
