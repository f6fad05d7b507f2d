#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/assert.h"

void jd_out_of_memory(void) {
    fputs("judder: out of memory\n", stderr);
    _Exit(2);
}

static void *or_exit(void *memory) {
    if (!memory) jd_out_of_memory();
    return memory;
}

void *jd_alloc(size_t count, size_t size) { return or_exit(calloc(GREATER(count, 1), size)); }

void *jd_alloc_uncleared(size_t size) { return or_exit(malloc(size)); }

char *jd_copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(jd_alloc(size, 1), text, size);
}

void *jd_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    if (needed > SIZE_MAX / 2 / size) return or_exit(NULL);
    *capacity = GREATER(GREATER(needed, *capacity + *capacity / 2), 4);
    return or_exit(realloc(items, *capacity * size));
}

void *jd_extend(void *items, size_t *count, size_t *capacity, size_t needed, size_t size) {
    JD_ASSERT(needed >= *count);
    if (needed > *capacity) items = jd_grow(items, capacity, needed, size);
    memset((char *)items + *count * size, 0, (needed - *count) * size);
    *count = needed;
    return items;
}

void jd_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1) qsort(items, count, size, compare);
}
