// Allocation and growable arrays for the `judder` executable.
//
// These end the process when memory runs out, so the client must not use them.
#ifndef JUDDER_BASE_MEMORY_H
#define JUDDER_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#include "base/macros.h"

_Noreturn void jd_out_of_memory(void);
// Returns zeroed memory.
void *jd_alloc(size_t count, size_t size);
void *jd_alloc_uncleared(size_t size);
char *jd_copy_text(const char *text);
// Returns `items` with room for `needed` of them. New room is not cleared.
void *jd_grow(void *items, size_t *capacity, size_t needed, size_t size);
// Returns `items` lengthened with zeroed ones until `*count` is `needed`.
void *jd_extend(void *items, size_t *count, size_t *capacity, size_t needed, size_t size);
// qsort, which also accepts the null pointer of an empty array.
void jd_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

// A zeroed array is empty. The macros evaluate `array` and counts more than once.
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define ARRAY_RESERVE(array, needed)                                                               \
    ((needed) > (array).capacity                                                                   \
         ? (void)((array).items =                                                                  \
                      jd_grow((array).items, &(array).capacity, (needed), sizeof *(array).items))  \
         : (void)0)
#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, (array).count + 1), (array).items[(array).count] = (__VA_ARGS__),        \
     (void)(array).count++)
// Makes `index` valid, by adding zeroed items if need be.
#define ARRAY_COVER(array, index)                                                                  \
    ((size_t)(index) >= (array).count                                                              \
         ? (void)((array).items = jd_extend((array).items, &(array).count, &(array).capacity,      \
                                            (size_t)(index) + 1, sizeof *(array).items))           \
         : (void)0)
#define ARRAY_LAST(array) ((array).items[(array).count - 1])
#define ARRAY_SORT(array, compare)                                                                 \
    jd_sort((array).items, (array).count, sizeof *(array).items, compare)
#define ARRAY_FREE(array)                                                                          \
    (free((array).items), (array).items = NULL, (void)((array).count = (array).capacity = 0))

#endif
