// Takes a process's records of memory.
#include <string.h>

#include "features/memory/recording/ordering.h"
#include "features/memory/recording/origins.h"

typedef struct {
    memory_pool *books;
    origin_numbers origins;
} named_pool;

typedef struct {
    event_queue queue;
    zone_trail zones;
} memory_stream;

typedef struct {
    event_order order;
    stack_reader stacks;
    ARRAY(named_pool *) pools;
    jd_map pool_places; // from a string of the segment, and from a track, to 1 + an index
    uint32_t last_pool_name;
    named_pool *last_pool;
    ARRAY(memory_stream *) streams; // two for each thread
} memory_reading;

static NEVER_INLINE named_pool *find_pool(memory_reading *self, const record *event) {
    ingest *from = event->from;
    uint64_t by_name = jd_pair(0, (uint32_t)event->payload[0]);
    uint64_t place = jd_map_get(&self->pool_places, by_name);
    if (!place) {
        catalog_track counter = {
            .kind = TRACK_COUNTER, .name = string_in(event, 0), .is_pool = true};
        counter.system = catalog_add_string(from->catalog, POOL_SYSTEM);
        counter.unit = catalog_add_string(from->catalog, "bytes");
        uint64_t by_text = jd_pair(1, counter.name);
        if (!(place = jd_map_get(&self->pool_places, by_text))) {
            named_pool *pool = jd_alloc(1, sizeof *pool);
            pool->books = ledger_add_pool(&self->order.ledger, ingest_add_track(from, counter));
            ARRAY_PUSH(self->pools, pool);
            jd_map_put(&self->pool_places, by_text, place = self->pools.count);
        }
        jd_map_put(&self->pool_places, by_name, place);
    }
    self->last_pool_name = (uint32_t)event->payload[0];
    return self->last_pool = self->pools.items[place - 1];
}

static NEVER_INLINE memory_stream *add_stream(memory_reading *self, const ingest_stream *stream,
                                              size_t place) {
    ARRAY_COVER(self->streams, place);
    memory_stream *added = self->streams.items[place] = jd_alloc(1, sizeof *added);
    added->queue.thread = stream->track;
    if (misses_begins(stream)) self->order.knows_all = false;
    return added;
}

static void take_memory(const record *event) {
    memory_reading *self = event->state;
    bool is_same_pool = self->last_pool && (uint32_t)event->payload[0] == self->last_pool_name;
    named_pool *pool = is_same_pool ? self->last_pool : find_pool(self, event);
    size_t place = place_of_stream(event->stream);
    memory_stream *stream = place < self->streams.count ? self->streams.items[place] : NULL;
    if (UNLIKELY(!stream)) stream = add_stream(self, event->stream, place);

    const uint64_t *payload = event->payload;
    uint64_t address = event->length > 1 ? payload[1] : 0;
    if (!address && (event->type == RECORD_ALLOCATION || event->type == RECORD_FREE)) return;
    uint32_t origin = find_open_zones(event->zones, &stream->zones);
    if (event->type == RECORD_ALLOCATION)
        origin = find_origin(&self->stacks, event, pool->books->track, &pool->origins,
                             event->length > 3 ? (uint32_t)payload[3] : 0, origin);
    *queue_event(&self->order, &stream->queue) =
        (memory_event){.time = event->time,
                       .address = address,
                       .size = event->length > 2 ? LESSER(payload[2], ALLOCATION_SIZE_LIMIT) : 0,
                       .pool = pool->books,
                       .origin = origin,
                       .type = (uint8_t)event->type,
                       .flags = event->length > 4 ? (uint8_t)payload[4] : 0};
}

static void take_stop(const record *event) {
    catalog_diagnose(event->from->catalog, DIAGNOSTIC_LOST_EVENTS, 1,
                     "%s set a seccomp filter, so --memory recorded nothing of it from then on",
                     event->from->facts.process.program);
}

static void *start_memory(trace_writer *writer) {
    memory_reading *self = jd_alloc(1, sizeof *self);
    self->order.ledger.writer = writer;
    self->order.knows_all = true;
    self->order.misses_allocations_from = self->order.misses_frees_from = INT64_MAX;
    return self;
}

static void note_memory_gap(void *state, uint32_t thread, int64_t since) {
    (void)thread;
    event_order *order = &((memory_reading *)state)->order;
    order->misses_allocations_from = LESSER(order->misses_allocations_from, since);
    order->misses_frees_from = LESSER(order->misses_frees_from, since);
}

static void note_switched_off(void *state, const char *system, int64_t time) {
    event_order *order = &((memory_reading *)state)->order;
    if (strcmp(system, POOL_SYSTEM) == 0)
        order->misses_allocations_from = LESSER(order->misses_allocations_from, time);
}

static void settle_memory(void *state, int64_t time) {
    memory_reading *self = state;
    settle_events(&self->order, time);
    if (self->stacks.names) continue_naming(self->stacks.names);
}

static size_t memory_backlog(const void *state) {
    return ((const memory_reading *)state)->order.waiting;
}

static void finish_memory(void *state, int64_t time) {
    (void)time;
    memory_reading *self = state;
    finish_events(&self->order);
    stack_reader_free(&self->stacks);
    for (size_t i = 0; i < self->pools.count; i++) {
        jd_map_free(&self->pools.items[i]->origins);
        free(self->pools.items[i]);
    }
    for (size_t i = 0; i < self->streams.count; i++) {
        if (self->streams.items[i]) free(self->streams.items[i]->zones.levels);
        free(self->streams.items[i]);
    }
    ARRAY_FREE(self->pools);
    ARRAY_FREE(self->streams);
    jd_map_free(&self->pool_places);
    free(self);
}

const record_reader memory_reader = {
    .types = {[RECORD_ALLOCATION] = {take_memory, 3},
              [RECORD_FREE] = {take_memory, 2},
              [RECORD_FREE_POOL] = {take_memory, 1},
              [RECORD_FREE_RANGE] = {take_memory, 3},
              [RECORD_FREE_UNDONE] = {take_memory, 1},
              [RECORD_NAMED] = {take_stop, 1}},
    .name = MEMORY_STOPS_RECORD,
    .start = start_memory,
    .note_gap = note_memory_gap,
    .note_switched_off = note_switched_off,
    .settle = settle_memory,
    .backlog = memory_backlog,
    .finish = finish_memory,
};
