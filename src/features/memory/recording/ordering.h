// Puts the memory events of a process's threads in order, and enters them in its ledger.
//
// Time alone will not do. A clock may give two threads the same reading, and a processor may read
// it a little early. So an event that makes no sense where it stands goes behind another thread's,
// if that is very near and would give it sense.
#ifndef JUDDER_FEATURES_MEMORY_RECORDING_ORDERING_H
#define JUDDER_FEATURES_MEMORY_RECORDING_ORDERING_H

#include "event/word.h"
#include "features/memory/recording/ledger.h"

typedef struct {
    int64_t time;
    uint64_t address, size;
    memory_pool *pool;
    uint32_t origin; // of an allocation; of a free, the zones that were open
    uint8_t type;    // a record_type
    uint8_t flags;   // allocation_flags
    uint8_t delays;
} memory_event;

// The events of one stream, in the order in which it made them.
typedef struct {
    ARRAY(memory_event) events;
    size_t next;
    uint32_t thread;
    bool is_listed;
    freed_block last_freed; // until its next event
    freed_range last_range; // likewise
    bool may_undo;          // those two, however long that takes
    bool has_freed_range;   // its last RECORD_FREE_RANGE found something
} event_queue;

// Set the ledger's writer, `knows_all` and the two times after it, and zero the rest.
typedef struct {
    memory_ledger ledger;
    bool knows_all; // no allocation is from before the recording
    // From when on some may have gone unrecorded, so that the program is not to blame; or
    // INT64_MAX.
    int64_t misses_allocations_from, misses_frees_from;
    int64_t time, aged_at;
    ARRAY(event_queue *) listed; // that have had events since the last ageing
    ARRAY(event_queue *) heap;   // that have events now
    size_t waiting;              // events
} event_order;

// Returns the room for it.
static inline memory_event *queue_event(event_order *order, event_queue *queue) {
    if (UNLIKELY(!queue->is_listed)) ARRAY_PUSH(order->listed, queue);
    queue->is_listed = true;
    order->waiting++;
    ARRAY_RESERVE(queue->events, queue->events.count + 1);
    return &queue->events.items[queue->events.count++];
}

// All threads have been heard up to that time.
void settle_events(event_order *order, int64_t time);
// Enters the rest, and frees all but the queues themselves.
void finish_events(event_order *order);

#endif
