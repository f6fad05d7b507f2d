// Anonymous mappings. Those that the allocator makes are left out, since its pool has what the
// program takes of them.
#include <stdarg.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "hooks/memory/linux/wrapping.h"

static judder_pool mapping_pool = JUDDER_POOL_INITIALIZER("mmap");

DECLARE_NEXT(mmap);
DECLARE_NEXT(munmap);
DECLARE_NEXT(mremap);

static int64_t whole_pages(size_t size) {
    size_t page = getauxval(AT_PAGESZ);
    return (int64_t)((size + page - 1) / page * page);
}

static inline ALWAYS_INLINE bool enter_mapping_wrapper(void) {
    return !is_in_other_allocator((uintptr_t)CALLERS_CODE()) && enter_wrapper();
}

static inline ALWAYS_INLINE void record_mapping(void *start, size_t size, allocation_flags flags) {
    uint32_t pool = jd_pool_to_allocate(&mapping_pool);
    if (!pool) return;
    int64_t values[] = {(intptr_t)start, whole_pages(size), jd_callers_stack(),
                        flags | ALLOCATION_IS_RANGE};
    jd_write_memory(RECORD_ALLOCATION, pool, values, 4);
}

// Returns the pool's string if it was recorded.
static uint32_t record_unmapping(void *start, size_t size) {
    uint32_t pool = jd_pool_to_free(&mapping_pool);
    if (pool)
        jd_write_memory(RECORD_FREE_RANGE, pool, (int64_t[]){(intptr_t)start, whole_pages(size)},
                        2);
    return pool;
}

static void undo_unmapping(uint32_t pool) {
    if (pool) jd_write_memory_slowly(RECORD_FREE_UNDONE, pool, NULL, 0);
}

// The recorder holds a free back until the thread's next event, so this frees an empty range.
static void confirm_unmapping(uint32_t pool) {
    if (pool) jd_write_memory(RECORD_FREE_RANGE, pool, (int64_t[]){0, 0}, 2);
}

WRAPPER void *mmap(void *wanted, size_t size, int access, int flags, int file, off_t offset) {
    void *start = NEXT(mmap)(wanted, size, access, flags, file, offset);
    if (start == MAP_FAILED || !enter_mapping_wrapper()) return start;
    if (flags & MAP_ANONYMOUS) record_mapping(start, size, 0);
    else if (flags & MAP_FIXED) confirm_unmapping(record_unmapping(start, size));
    leave_wrapper();
    return start;
}

WRAPPER __typeof__(mmap) mmap64 __attribute__((alias("mmap")));

WRAPPER int munmap(void *start, size_t size) {
    if (!enter_mapping_wrapper()) return NEXT(munmap)(start, size);
    uint32_t pool = record_unmapping(start, size);
    int failure = NEXT(munmap)(start, size);
    if (failure) undo_unmapping(pool);
    else confirm_unmapping(pool);
    leave_wrapper();
    return failure;
}

WRAPPER void *mremap(void *start, size_t size, size_t new_size, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *wanted = va_arg(rest, void *);
    va_end(rest);
    if (!enter_mapping_wrapper()) return NEXT(mremap)(start, size, new_size, flags, wanted);
    uint32_t pool = record_unmapping(start, size);
    void *moved = NEXT(mremap)(start, size, new_size, flags, wanted);
    if (moved != MAP_FAILED) record_mapping(moved, new_size, ALLOCATION_IS_MOVE);
    else undo_unmapping(pool);
    leave_wrapper();
    return moved;
}
