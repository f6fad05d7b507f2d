#include "event/segment.h"

#include "base/macros.h"
#include "base/os.h"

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

uint32_t jd_list_pop(free_list *list, _Atomic uint32_t *links, uint32_t first_id, uint32_t count) {
    uint64_t top = atomic_load(&list->top);
    while ((uint32_t)top - first_id < count) {
        uint32_t below = atomic_load(&links[(uint32_t)top]);
        if (atomic_compare_exchange_weak(&list->top, &top, changed_top(top, below)))
            return (uint32_t)top;
    }
    return 0;
}

void jd_list_push(free_list *list, _Atomic uint32_t *links, uint32_t id) {
    uint64_t top = atomic_load(&list->top);
    do atomic_store_explicit(&links[id], (uint32_t)top, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&list->top, &top, changed_top(top, id)));
}

uint32_t jd_pool_take(segment *shared, segment_pool pool) {
    const pool_shape *shape = &shapes[pool];
    free_list *list = &shared->header.free[pool];
    uint32_t id =
        jd_list_pop(list, shared->free_links + shape->links, shape->first_id, shape->count);
    if (id) return id;

    uint32_t used = atomic_load(&list->used);
    while (used < shape->count)
        if (atomic_compare_exchange_weak(&list->used, &used, used + 1))
            return shape->first_id + used;
    return 0;
}

void jd_pool_give(segment *shared, segment_pool pool, uint32_t id) {
    jd_list_push(&shared->header.free[pool], shared->free_links + shapes[pool].links, id);
}

void jd_free_block(segment *shared, uint32_t id) {
    // Clearing the seal also ends a chain that has been scribbled into a loop.
    atomic_store_explicit(&jd_segment_block(shared, id)->seal, 0, memory_order_relaxed);
    jd_pool_give(shared, id <= SMALL_BLOCKS ? POOL_SMALL_BLOCKS : POOL_LARGE_BLOCKS, id);
}

// Returns the block at which it stopped, or 0.
static uint32_t free_blocks_from(segment *shared, uint32_t id, bool spares_open) {
    for (int steps = 0; id && id <= SEGMENT_BLOCKS && steps < SEGMENT_BLOCKS; steps++) {
        uint32_t next = (uint32_t)(jd_segment_block(shared, id)->seal >> 32);
        if (!next && spares_open) return id;
        jd_free_block(shared, id);
        id = next;
    }
    return 0;
}

void jd_free_chain(segment *shared, segment_stream *stream) {
    free_blocks_from(shared, atomic_exchange(&stream->first_block, 0), false);
}

// A thread may let go of its chain at any moment. One that does so while the chain is borrowed
// finds no block, and leaves the open one to be freed here.
void jd_free_unread_blocks(segment *shared) {
    for (uint32_t i = 0; i < jd_streams_used(shared); i++) {
        _Atomic uint32_t *first_block = &shared->streams[i].first_block;
        uint32_t id = *first_block, borrowed = UINT32_MAX;
        if (!id || !atomic_compare_exchange_strong(first_block, &id, borrowed)) continue;
        id = free_blocks_from(shared, id, true);
        if (!atomic_compare_exchange_strong(first_block, &borrowed, id))
            free_blocks_from(shared, id, false);
    }
}

uint32_t jd_streams_used(const segment *shared) {
    uint32_t used = shared->header.free[POOL_STREAMS].used;
    return LESSER(used, SEGMENT_STREAMS);
}

void jd_end_session(segment *shared, uint32_t session) {
    uint64_t opened = shared->header.opened;
    while (opened >> 32 == session &&
           !atomic_compare_exchange_weak(&shared->header.opened, &opened, 0))
        continue;
}

void jd_divert_writers(segment *shared) {
    for (uint32_t i = 0; i < jd_streams_used(shared); i++)
        atomic_store(AS_ATOMIC(uint64_t, &shared->streams[i].writer.limit), 0);
}

void jd_beat(segment *shared, int sleepers) {
    shared->header.heartbeat++;
    if (sleepers && shared->header.sleepers) jd_futex_wake(&shared->header.heartbeat, sleepers);
}

stream_facts jd_stream_facts(const segment_stream *stream) {
    return (stream_facts){stream->opened_at, stream->thread,           stream->tid,
                          stream->flags,     stream->stack_kib,        stream->cpu,
                          stream->nice,      stream->realtime_priority};
}

thread_details jd_thread_details(const segment_stream *stream) {
    return (thread_details){stream->name, stream->group, stream->os_name, stream->stack_kib};
}
