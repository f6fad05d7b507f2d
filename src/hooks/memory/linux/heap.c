// The functions of the C library's allocator, or of whichever has taken its place.
#include <errno.h>
#include <malloc.h>
#include <stdalign.h>
#include <stdlib.h>

#include "hooks/memory/linux/wrapping.h"

DECLARE_NEXT(malloc);
DECLARE_NEXT(calloc);
DECLARE_NEXT(realloc);
DECLARE_NEXT(reallocarray);
DECLARE_NEXT(free);
DECLARE_NEXT(posix_memalign);

// dlsym() itself frees its last error, and before glibc 2.34 calls calloc(). It can do without
// both. Returns false for such a call.
static NEVER_INLINE bool find_early(next_function *wanted) {
    static PER_THREAD bool is_looking;
    if (is_looking) return false;
    is_looking = true;
    find_next_function(wanted);
    is_looking = false;
    return true;
}

WRAPPER void *malloc(size_t size) {
    if (!enter_wrapper()) return NEXT(malloc)(size);
    return leave_with_block(NEXT(malloc)(size), size);
}

WRAPPER void *calloc(size_t count, size_t size) {
    if (UNLIKELY(!next_calloc.found) && !find_early(&next_calloc)) return NULL;
    if (!enter_wrapper()) return NEXT(calloc)(count, size);
    return leave_with_block(NEXT(calloc)(count, size), count * size);
}

WRAPPER void free(void *block) {
    if (!block || (UNLIKELY(!next_free.found) && !find_early(&next_free))) return;
    bool records = enter_wrapper();
    if (records) record_free(block);
    NEXT(free)(block);
    if (records) leave_wrapper();
}

// ---- Moving a block

WRAPPER void *realloc(void *block, size_t size) {
    if (!enter_wrapper()) return NEXT(realloc)(block, size);
    uint32_t pool = record_moving(block, size);
    return leave_with_moved(NEXT(realloc)(block, size), size, pool);
}

WRAPPER void *reallocarray(void *block, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || !enter_wrapper())
        return NEXT(reallocarray)(block, count, size);
    uint32_t pool = record_moving(block, bytes);
    return leave_with_moved(NEXT(reallocarray)(block, count, size), bytes, pool);
}

// ---- Aligned blocks

WRAPPER int posix_memalign(void **block, size_t alignment, size_t size) {
    if (!enter_wrapper()) return NEXT(posix_memalign)(block, alignment, size);
    int failure = NEXT(posix_memalign)(block, alignment, size);
    leave_with_block(failure ? NULL : *block, size);
    return failure;
}

#define WRAP_ALIGNED(function, parameters, ...)                                                    \
    DECLARE_NEXT(function);                                                                        \
    WRAPPER void *function parameters {                                                            \
        if (!enter_wrapper()) return NEXT(function)(__VA_ARGS__);                                  \
        return leave_with_block(NEXT(function)(__VA_ARGS__), size);                                \
    }

WRAP_ALIGNED(aligned_alloc, (size_t alignment, size_t size), alignment, size)
WRAP_ALIGNED(memalign, (size_t alignment, size_t size), alignment, size)
WRAP_ALIGNED(valloc, (size_t size), size)
WRAP_ALIGNED(pvalloc, (size_t size), size)
