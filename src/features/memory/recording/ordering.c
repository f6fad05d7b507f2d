#include "features/memory/recording/ordering.h"

#include <string.h>

#define AGEING_INTERVAL (100 * MILLISECONDS)

enum { DOUBT_NS = 1000, MOST_DELAYS = 8, MOST_LOOKS = 256, LOOKAHEAD = 6 };

static memory_event *head_of(const event_queue *queue) { return &queue->events.items[queue->next]; }

// ---- Events that are out of place

static bool gives_sense(const memory_event *other, const memory_event *event) {
    if (other->pool != event->pool) return false;
    if (event->type == RECORD_FREE)
        return other->type == RECORD_ALLOCATION && other->address == event->address;
    return other->type == RECORD_FREE_POOL ||
           (other->type == RECORD_FREE && other->address == event->address);
}

// A free of what is from before the recording may well be followed by a new use of its address.
static NEVER_INLINE bool delay_event(event_order *order, const event_queue *own,
                                     memory_event *event) {
    if (event->delays == MOST_DELAYS) return false;
    bool may_be_sound = event->type == RECORD_FREE && !order->knows_all;
    int64_t latest = order->time + (may_be_sound ? 0 : DOUBT_NS), found = INT64_MAX;
    for (size_t i = 0; i < order->heap.count; i++) {
        const event_queue *queue = order->heap.items[i];
        if (queue == own) continue;
        size_t end = LESSER(queue->events.count, queue->next + MOST_LOOKS);
        int64_t time = order->time;
        for (size_t at = queue->next; at < end; at++) {
            time = GREATER(time, queue->events.items[at].time);
            if (time > latest || time >= found) break;
            if (gives_sense(&queue->events.items[at], event)) found = time;
        }
    }
    if (found == INT64_MAX) return false;
    event->time = found + 1;
    event->delays++;
    return true;
}

static inline void write_held_frees(memory_ledger *ledger, event_queue *queue) {
    ledger_write(ledger, &queue->last_freed);
    if (UNLIKELY(queue->last_range.blocks.count)) ledger_write_range(ledger, &queue->last_range);
}

static const char *name_of_pool(catalog *all, const memory_pool *pool) {
    return catalog_track_name(all, pool->track);
}

static NEVER_INLINE void enter_bad_free(event_order *order, const event_queue *queue,
                                        const memory_event *event) {
    trace_writer *writer = order->ledger.writer;
    for (size_t i = 0; i < order->listed.count; i++) {
        freed_block *held = &order->listed.items[i]->last_freed;
        if (held->block.address == event->address) ledger_write(&order->ledger, held);
    }
    bad_free row = {order->time,        event->address, queue->thread,
                    event->pool->track, FREE_UNKNOWN,   .zones = event->origin};
    if (order->time < order->misses_allocations_from &&
        ledger_recalls_free(&order->ledger, event->pool, event->address, &row.origin)) {
        row.kind = FREE_DOUBLE;
        catalog_diagnose(
            writer_catalog(writer), DIAGNOSTIC_DOUBLE_FREE, 1,
            "memory of the pool \"%.200s\" was freed twice; 'judder memory' says where",
            name_of_pool(writer_catalog(writer), event->pool));
    }
    writer_event(writer, &bad_frees, &row);
}

static NEVER_INLINE void end_unfreed(event_order *order, const memory_event *event) {
    freed_block freed;
    ledger_take(&order->ledger, event->pool, event->address, order->time, &freed);
    ledger_write(&order->ledger, &freed);
    if (order->time >= order->misses_frees_from) return;
    catalog *all = writer_catalog(order->ledger.writer);
    catalog_diagnose(all, DIAGNOSTIC_MISSING_FREE, 1,
                     "the pool \"%.200s\" gave out addresses that were in use; mark each free "
                     "before its memory can be given out again",
                     name_of_pool(all, event->pool));
}

// ---- One event

static bool enter_allocation(event_order *order, event_queue *queue, memory_event *event) {
    live_block entry = {event->address, event->size, order->time, queue->thread, event->origin};
    if (UNLIKELY(event->flags & ALLOCATION_IS_RANGE)) {
        if (queue->has_freed_range || !(event->flags & ALLOCATION_IS_MOVE))
            ledger_allocate_range(&order->ledger, event->pool, entry);
        return true;
    }
    if (LIKELY(ledger_allocate(&order->ledger, event->pool, &entry))) return true;
    if (delay_event(order, queue, event)) return false;
    end_unfreed(order, event);
    return ledger_allocate(&order->ledger, event->pool, &entry);
}

// Returns false if it has been delayed.
static bool enter_event(event_order *order, event_queue *queue, memory_event *event) {
    memory_ledger *ledger = &order->ledger;
    if (UNLIKELY(event->type == RECORD_FREE_UNDONE)) {
        ledger_put_back(ledger, &queue->last_freed, order->time);
        ledger_put_back_range(ledger, &queue->last_range, order->time);
    }
    write_held_frees(ledger, queue);
    queue->may_undo =
        event->size && (event->type == RECORD_FREE || event->type == RECORD_FREE_RANGE);
    switch (event->type) {
    case RECORD_ALLOCATION: return enter_allocation(order, queue, event);
    case RECORD_FREE:
        if (ledger_take(ledger, event->pool, event->address, order->time, &queue->last_freed))
            break;
        if (delay_event(order, queue, event)) return false;
        enter_bad_free(order, queue, event);
        break;
    case RECORD_FREE_POOL: ledger_free_all(ledger, event->pool, order->time); break;
    case RECORD_FREE_RANGE:
        queue->has_freed_range = ledger_take_range(ledger, event->pool, event->address, event->size,
                                                   order->time, &queue->last_range);
        break;
    default: break;
    }
    return true;
}

// ---- All of them

static void sift_down(event_order *order, size_t at) {
    event_queue **heap = order->heap.items, *moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < order->heap.count; at = child) {
        if (child + 1 < order->heap.count &&
            head_of(heap[child + 1])->time < head_of(heap[child])->time)
            child++;
        if (head_of(moving)->time <= head_of(heap[child])->time) break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static void age(event_order *order) {
    for (size_t i = 0; i < order->listed.count; i++) {
        event_queue *queue = order->listed.items[i];
        if (queue->may_undo) ledger_set_rests_aside(&queue->last_range);
        else write_held_frees(&order->ledger, queue);
    }
    ledger_age(&order->ledger);
    order->aged_at = order->time;
    size_t kept = 0;
    for (size_t i = 0; i < order->listed.count; i++) {
        event_queue *queue = order->listed.items[i];
        ledger_return_rests(&queue->last_range);
        queue->is_listed = queue->may_undo || queue->next < queue->events.count;
        if (queue->is_listed) order->listed.items[kept++] = queue;
        else ARRAY_FREE(queue->events);
        if (!queue->is_listed) queue->next = 0;
    }
    order->listed.count = kept;
}

static void enter_events_before(event_order *order, int64_t limit) {
    order->heap.count = 0;
    for (size_t i = 0; i < order->listed.count; i++)
        if (order->listed.items[i]->events.count) ARRAY_PUSH(order->heap, order->listed.items[i]);
    for (size_t i = order->heap.count / 2; i-- > 0;) sift_down(order, i);
    while (order->heap.count && head_of(order->heap.items[0])->time < limit) {
        event_queue *queue = order->heap.items[0];
        memory_event *event = head_of(queue);
        if (queue->next + LOOKAHEAD < queue->events.count)
            ledger_expect(event[LOOKAHEAD].pool, event[LOOKAHEAD].address);
        order->time = GREATER(order->time, event->time);
        if (UNLIKELY(order->time - order->aged_at >= AGEING_INTERVAL)) age(order);
        if (LIKELY(enter_event(order, queue, event))) {
            order->waiting--;
            if (++queue->next == queue->events.count)
                order->heap.items[0] = order->heap.items[--order->heap.count];
        }
        if (order->heap.count > 1) sift_down(order, 0);
    }
    for (size_t i = 0; i < order->listed.count; i++) {
        event_queue *queue = order->listed.items[i];
        queue->events.count -= queue->next;
        if (queue->next && queue->events.count)
            memmove(queue->events.items, head_of(queue),
                    queue->events.count * sizeof(memory_event));
        queue->next = 0;
    }
}

void settle_events(event_order *order, int64_t time) {
    int64_t limit = time - DOUBT_NS;
    enter_events_before(order, limit);
    if (limit - order->aged_at < AGEING_INTERVAL) return;
    age(order);
    order->aged_at = limit;
}

void finish_events(event_order *order) {
    enter_events_before(order, INT64_MAX);
    for (size_t i = 0; i < order->listed.count; i++) order->listed.items[i]->may_undo = false;
    age(order);
    ledger_free(&order->ledger);
    ARRAY_FREE(order->listed);
    ARRAY_FREE(order->heap);
}
