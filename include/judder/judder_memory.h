// Memory: what a program's own allocators give out and take back. <judder/judder.h> includes this.
//
// These calls only mark, and allocate nothing. All belong to the system "memory". malloc() and new
// need none of them, since `judder record --memory` sees those by itself.
#ifndef JUDDER_JUDDER_MEMORY_H
#define JUDDER_JUDDER_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#include "judder_base.h"

// A pool is a name: those of one name in a process are one pool. Addresses of different pools may
// be the same, as when an arena lies in a block of another. It needs no cleaning up.
typedef struct judder_pool {
    const char *literal_;
    uint32_t name_, used_name_;
} judder_pool;

// A constant initialiser. `name` is a string literal.
#define JUDDER_POOL_INITIALIZER(name)                                                              \
    { "" name "", 0, 0 }

#ifdef __cplusplus
extern "C" {
#endif

// The same for a name that is made at run time.
JUDDER_API_ judder_pool judder_pool_create(const char *name);

// The pool has given out so many bytes. Call this once the allocator has them, and before another
// thread can free them. An address is never read, and NULL is ignored.
JUDDER_API_ void judder_allocated(judder_pool *pool, const void *address, size_t size);
// The same with the caller's stack. That needs Linux, on x86-64 or arm64.
JUDDER_API_ void judder_allocated_with_stack(judder_pool *pool, const void *address, size_t size);
// They are about to be freed, on any thread. Call this before the allocator can give them out
// again.
JUDDER_API_ void judder_freeing(judder_pool *pool, const void *address);
// All that the pool has given out is about to be freed at once, as when an arena is reset.
JUDDER_API_ void judder_freeing_all(judder_pool *pool);

#ifdef __cplusplus
}
#endif

#ifdef JUDDER_DISABLE
JUDDER_UNUSED_ static inline judder_pool judder_no_pool_(void) {
    judder_pool none = {JUDDER_NULL_, 0, 0};
    return none;
}

#define judder_pool_create(...) (JUDDER_SKIP_(judder_pool_create(__VA_ARGS__)), judder_no_pool_())
#define judder_allocated(...) JUDDER_SKIP_(judder_allocated(__VA_ARGS__))
#define judder_allocated_with_stack(...) JUDDER_SKIP_(judder_allocated_with_stack(__VA_ARGS__))
#define judder_freeing(...) JUDDER_SKIP_(judder_freeing(__VA_ARGS__))
#define judder_freeing_all(...) JUDDER_SKIP_(judder_freeing_all(__VA_ARGS__))
#endif

#endif
