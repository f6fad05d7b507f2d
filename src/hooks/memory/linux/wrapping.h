// What the wrappers of the allocator share.
//
// A free is recorded before it is passed on, and an allocation after, so that the records of one
// address are in order whichever threads make them.
#ifndef JUDDER_HOOKS_MEMORY_LINUX_WRAPPING_H
#define JUDDER_HOOKS_MEMORY_LINUX_WRAPPING_H

#include "client/memory/records.h"
#include "client/stacks/own_stack.h"
#include "hooks/linux/machine.h"

#pragma GCC visibility push(hidden)

typedef struct {
    bool
        is_inside; // a wrapper, so that what the allocator or the client does there is not recorded
    const void *last_allocated;
} wrapping_state;

extern PER_THREAD wrapping_state wrapping;
// It reads false in the child of a raw clone(), which would write into its parent's streams.
extern const volatile bool *is_wrapping;
extern judder_pool heap_pool;

extern const char own_start[] __asm__("__ehdr_start"), own_code_end[] __asm__("etext");

// Whether an address lies in the library that has malloc(), if that is not the C library.
bool is_in_other_allocator(uintptr_t address);
// For operators.c, once that is known.
void find_allocator_forms(void);

#pragma GCC visibility pop

// This library's own memory is none of the program's.
static inline ALWAYS_INLINE bool is_to_record(const void *caller) {
    return *is_wrapping && !wrapping.is_inside &&
           (uintptr_t)caller - (uintptr_t)own_start >= (uintptr_t)(own_code_end - own_start);
}

// Returns false if the call is only to be passed on. Otherwise leave_wrapper() follows.
static inline ALWAYS_INLINE bool enter_wrapper(void) {
    if (!is_to_record(CALLERS_CODE())) return false;
    wrapping.is_inside = true;
    return true;
}

static inline ALWAYS_INLINE void leave_wrapper(void) { wrapping.is_inside = false; }

// With the stack of the wrapper's caller. It leaves the wrapper, and returns `block`.
static inline ALWAYS_INLINE void *leave_with_block(void *block, size_t size) {
    uint32_t pool = block ? jd_pool_to_allocate(&heap_pool) : 0;
    if (LIKELY(pool)) {
        int64_t values[] = {(intptr_t)block, (int64_t)size, jd_callers_stack()};
        jd_write_memory(RECORD_ALLOCATION, pool, values, 3);
    }
    wrapping.last_allocated = block;
    leave_wrapper();
    return block;
}

static inline ALWAYS_INLINE void record_free(const void *block) {
    uint32_t pool = block ? jd_pool_to_free(&heap_pool) : 0;
    if (LIKELY(pool)) jd_write_memory(RECORD_FREE, pool, &(int64_t){(intptr_t)block}, 1);
}

// Returns the pool's string if it was recorded. leave_with_moved() follows.
static inline ALWAYS_INLINE uint32_t record_moving(const void *block, size_t size) {
    uint32_t pool = block ? jd_pool_to_free(&heap_pool) : 0;
    if (LIKELY(pool))
        jd_write_memory(RECORD_FREE, pool, (int64_t[]){(intptr_t)block, (int64_t)size}, 2);
    return pool;
}

// With a size of 0, NULL means that the block was freed.
static inline ALWAYS_INLINE void *leave_with_moved(void *moved, size_t size, uint32_t pool) {
    if (UNLIKELY(!moved && size && pool)) jd_write_memory_slowly(RECORD_FREE_UNDONE, pool, NULL, 0);
    return leave_with_block(moved, size);
}

#endif
