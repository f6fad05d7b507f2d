#include "event/segment.h"

typedef struct {
    uint32_t first_id, count;
    uint32_t links; // added to an id to find its entry in `free_links`
} pool_shape;

static const pool_shape shapes[POOLS] = {
    [POOL_SMALL_BLOCKS] = {1, SMALL_BLOCKS, 0},
    [POOL_LARGE_BLOCKS] = {1 + SMALL_BLOCKS, LARGE_BLOCKS, 0},
    [POOL_STREAMS] = {1, SEGMENT_STREAMS, SEGMENT_BLOCKS},
};

static uint64_t changed_top(uint64_t top, uint32_t id) { return ((top >> 32) + 1) << 32 | id; }

uint32_t jd_pool_take(segment *shared, segment_pool pool) {
    const pool_shape *shape = &shapes[pool];
    free_list *list = &shared->header.free[pool];

    uint64_t top = atomic_load(&list->top);
    while ((uint32_t)top - shape->first_id < shape->count) {
        uint32_t below = atomic_load(&shared->free_links[shape->links + (uint32_t)top]);
        if (atomic_compare_exchange_weak(&list->top, &top, changed_top(top, below)))
            return (uint32_t)top;
    }

    uint32_t used = atomic_load(&list->used);
    while (used < shape->count)
        if (atomic_compare_exchange_weak(&list->used, &used, used + 1))
            return shape->first_id + used;
    return 0;
}

void jd_pool_give(segment *shared, segment_pool pool, uint32_t id) {
    free_list *list = &shared->header.free[pool];
    uint64_t top = atomic_load(&list->top);
    do
        atomic_store_explicit(&shared->free_links[shapes[pool].links + id], (uint32_t)top,
                              memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&list->top, &top, changed_top(top, id)));
}
