// `new`, `delete` and the like, where an allocator such as jemalloc has its own, which do not call
// malloc(). Imports of those are pointed here. To define the names would take them from a plugin
// that brings its own, and would invent them in a program that has no C++.
#include <dlfcn.h>
#include <string.h>

#include "hooks/memory/linux/wrapping.h"
#include "hooks/memory/memory.h"

// Each form has a size or a block first, and then up to two more words.
typedef void *allocating_form(uintptr_t first, uintptr_t second, uintptr_t third);
typedef void freeing_form(void *block, uintptr_t second, uintptr_t third);
typedef void *moving_form(void *block, size_t size, int flags);

// clang-format off
#define ALLOCATING_FORMS(each)                                                                     \
    each(_Znwm, first) each(_ZnwmRKSt9nothrow_t, first) each(_ZnwmSt11align_val_t, first)          \
    each(_ZnwmSt11align_val_tRKSt9nothrow_t, first)                                                \
    each(_Znam, first) each(_ZnamRKSt9nothrow_t, first) each(_ZnamSt11align_val_t, first)          \
    each(_ZnamSt11align_val_tRKSt9nothrow_t, first)                                                \
    each(strdup, strlen(block) + 1) each(strndup, strlen(block) + 1) each(mallocx, first)
#define FREEING_FORMS(each)                                                                        \
    each(_ZdlPv) each(_ZdlPvm) each(_ZdlPvRKSt9nothrow_t) each(_ZdlPvSt11align_val_t)              \
    each(_ZdlPvmSt11align_val_t) each(_ZdlPvSt11align_val_tRKSt9nothrow_t)                         \
    each(_ZdaPv) each(_ZdaPvm) each(_ZdaPvRKSt9nothrow_t) each(_ZdaPvSt11align_val_t)              \
    each(_ZdaPvmSt11align_val_t) each(_ZdaPvSt11align_val_tRKSt9nothrow_t)                         \
    each(free_sized) each(free_aligned_sized) each(dallocx) each(sdallocx)

// An exception may leave the call, so the wrapper is entered only after it. If the allocator has
// called malloc() after all, that has recorded the block.
#define DEFINE_ALLOCATING(symbol, size)                                                            \
    static any_function *target_of##symbol;                                                        \
    static void *stand_in_of##symbol(uintptr_t first, uintptr_t second, uintptr_t third) {         \
        wrapping.last_allocated = NULL;                                                            \
        void *block = ((allocating_form *)target_of##symbol)(first, second, third);                \
        if (!block || block == wrapping.last_allocated || !enter_wrapper()) return block;          \
        return leave_with_block(block, size);                                                      \
    }
#define DEFINE_FREEING(symbol)                                                                     \
    static any_function *target_of##symbol;                                                        \
    static void stand_in_of##symbol(void *block, uintptr_t second, uintptr_t third) {              \
        bool records = enter_wrapper();                                                            \
        if (records) record_free(block);                                                           \
        ((freeing_form *)target_of##symbol)(block, second, third);                                 \
        if (records) leave_wrapper();                                                              \
    }
#define ROW(symbol) {#symbol, (any_function *)stand_in_of##symbol, &target_of##symbol},
#define SIZED_ROW(symbol, size) ROW(symbol)

ALLOCATING_FORMS(DEFINE_ALLOCATING)
FREEING_FORMS(DEFINE_FREEING)

static any_function *target_ofrallocx;

static void *stand_in_ofrallocx(void *block, size_t size, int flags) {
    moving_form *move = (moving_form *)target_ofrallocx;
    if (!enter_wrapper()) return move(block, size, flags);
    uint32_t pool = record_moving(block, size);
    return leave_with_moved(move(block, size, flags), size, pool);
}

static const struct {
    const char *name;
    any_function *stand_in, **target;
} forms[] = {ALLOCATING_FORMS(SIZED_ROW) FREEING_FORMS(ROW) ROW(rallocx)};
// clang-format on

static bool has_any_form;

// The C library's sized frees, which are new, do not call free() either.
void find_allocator_forms(void) {
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        void *found = dlsym(RTLD_DEFAULT, forms[i].name);
        bool is_sized_free = strncmp(forms[i].name, "free_", strlen("free_")) == 0;
        if (!found || !(is_sized_free || is_in_other_allocator((uintptr_t)found))) continue;
        *forms[i].target = __extension__(any_function *) found;
        has_any_form = true;
    }
    // The first call makes the message, and the second frees it: not in the program's name later.
    dlerror();
    dlerror();
}

uintptr_t stand_in_for_allocator(const char *name, uintptr_t *target) {
    for (size_t i = 0; has_any_form && i < COUNT_OF(forms); i++) {
        if (!*forms[i].target || strcmp(name, forms[i].name) != 0) continue;
        *target = (uintptr_t)*forms[i].target;
        return (uintptr_t)forms[i].stand_in;
    }
    return 0;
}
