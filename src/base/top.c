#include "base/top.h"

static void swap(char *a, char *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

// The items are a heap, with the last in order at its root.
size_t jd_keep_top(void *items, size_t count, size_t size, size_t most,
                   int (*compare)(const void *, const void *)) {
    char *heap = items;
    if (count <= most) {
        for (size_t at = count - 1; at; at = (at - 1) / 2) {
            char *parent = heap + (at - 1) / 2 * size;
            if (compare(parent, heap + at * size) >= 0) break;
            swap(parent, heap + at * size, size);
        }
        return count;
    }
    if (compare(heap + most * size, heap) >= 0) return most;
    swap(heap, heap + most * size, size);
    for (size_t at = 0, child = 1; child < most; at = child, child = 2 * at + 1) {
        if (child + 1 < most && compare(heap + (child + 1) * size, heap + child * size) > 0)
            child++;
        if (compare(heap + at * size, heap + child * size) >= 0) break;
        swap(heap + at * size, heap + child * size, size);
    }
    return most;
}
