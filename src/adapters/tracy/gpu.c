// Tracy's functions for a GPU whose timestamps the program reads itself.
//
// The begin and the end of a zone each name a query, and the time of each query comes later. A zone
// is reported once it has both.
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <judder/compat/judder_tracy_functions.h>

#include "texts.h"

#include "os/lock.h"

// Queries are linked by 1 + their id, with 0 for none.
typedef struct {
    uint64_t ticks;
    uint32_t partner;
    bool is_begin, has_time;
    // Of a begin.
    bool is_outermost;
    judder_site site;
    const void *thread;
    uint32_t opened_before; // while it is open
} gpu_query;

typedef struct {
    adapter_lock lock; // over all
    judder_gpu_queue queue;
    judder_gpu_clock *clock;
    double tick_ns;
    uint64_t synced_ticks; // of the latest calibration
    int64_t synced_ns;
    uint32_t opened_last;
    gpu_query queries[UINT16_MAX + 1];
} gpu_context;

static _Atomic(gpu_context *) contexts[UINT8_MAX + 1];
static _Thread_local char own_thread; // its address tells threads apart

unsigned judder_tracy_next_queue_(void) {
    static atomic_uint count;
    return ++count;
}

// NULL if there is none.
static gpu_context *lock_context(uint8_t id) {
    gpu_context *context = contexts[id];
    if (context) lock_take(&context->lock);
    return context;
}

// ---- Contexts

// The program has read the counter just before its call, and does not say how long before.
static void calibrate(gpu_context *context) {
    enum { READING_NS = 100000 };
    judder_gpu_clock_calibrate(context->clock, context->synced_ticks,
                               context->synced_ns - READING_NS, context->synced_ns);
}

static void start_queue(gpu_context *context, const char *name) {
    judder_gpu_clock_destroy(context->clock);
    context->queue = judder_gpu_queue_create(0, name);
    context->clock = judder_gpu_clock_create(context->queue, context->tick_ns, 0);
    calibrate(context);
}

void ___tracy_emit_gpu_new_context(struct ___tracy_gpu_new_context_data data) {
    int64_t now = judder_now_ns();
    gpu_context *fresh = contexts[data.context] ? NULL : calloc(1, sizeof *fresh);
    if (fresh) {
        lock_create(&fresh->lock);
        contexts[data.context] = fresh;
    }
    gpu_context *context = lock_context(data.context);
    if (!context) return;
    context->tick_ns = data.period;
    context->synced_ticks = (uint64_t)data.gpuTime;
    context->synced_ns = now;
    char name[32];
    snprintf(name, sizeof name, "GPU context %d", data.context);
    start_queue(context, name);
    lock_release(&context->lock);
}

void ___tracy_emit_gpu_context_name(struct ___tracy_gpu_context_name_data data) {
    gpu_context *context = lock_context(data.context);
    if (!context) return;
    made_text made;
    start_queue(context, jd_tracy_terminate(&made, data.name, data.len));
    jd_tracy_free_text(&made);
    lock_release(&context->lock);
}

void ___tracy_emit_gpu_time_sync(struct ___tracy_gpu_time_sync_data data) {
    int64_t now = judder_now_ns();
    gpu_context *context = lock_context(data.context);
    if (!context) return;
    context->synced_ticks = (uint64_t)data.gpuTime;
    context->synced_ns = now;
    calibrate(context);
    lock_release(&context->lock);
}

void ___tracy_emit_gpu_calibration(struct ___tracy_gpu_calibration_data data) {
    ___tracy_emit_gpu_time_sync((struct ___tracy_gpu_time_sync_data){data.gpuTime, data.context});
}

// ---- Zones

// The link that leads to the calling thread's innermost open zone, or that is 0.
static uint32_t *link_to_innermost(gpu_context *context) {
    uint32_t *link = &context->opened_last;
    while (*link && context->queries[*link - 1].thread != &own_thread)
        link = &context->queries[*link - 1].opened_before;
    return link;
}

// A query that is used again while its zone is open takes that zone with it.
static gpu_query *take_query(gpu_context *context, uint16_t id) {
    gpu_query *query = &context->queries[id];
    uint32_t *link = &context->opened_last;
    while (*link && *link != id + 1u) link = &context->queries[*link - 1].opened_before;
    if (*link) *link = query->opened_before;
    if (query->is_begin && query->site.id_) judder_gpu_lost(context->queue, 1);
    *query = (gpu_query){0};
    return query;
}

static void begin_zone(uint8_t id, uint16_t query, judder_site site) {
    gpu_context *context = lock_context(id);
    if (!context) return;
    gpu_query *begin = take_query(context, query);
    *begin = (gpu_query){.is_begin = true,
                         .is_outermost = !*link_to_innermost(context),
                         .site = site,
                         .thread = &own_thread,
                         .opened_before = context->opened_last};
    context->opened_last = query + 1u;
    lock_release(&context->lock);
}

static judder_site site_at(uint64_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the interface passes it so
    return jd_tracy_site_of((const judder_tracy_place_ *)(uintptr_t)address);
}

void ___tracy_emit_gpu_zone_begin(struct ___tracy_gpu_zone_begin_data data) {
    begin_zone(data.context, data.queryId, site_at(data.srcloc));
}

void ___tracy_emit_gpu_zone_begin_callstack(struct ___tracy_gpu_zone_begin_callstack_data data) {
    begin_zone(data.context, data.queryId, site_at(data.srcloc));
}

void ___tracy_emit_gpu_zone_begin_alloc(struct ___tracy_gpu_zone_begin_data data) {
    begin_zone(data.context, data.queryId, (judder_site){(uint32_t)data.srcloc});
}

void ___tracy_emit_gpu_zone_begin_alloc_callstack(
    struct ___tracy_gpu_zone_begin_callstack_data data) {
    begin_zone(data.context, data.queryId, (judder_site){(uint32_t)data.srcloc});
}

void ___tracy_emit_gpu_zone_end(struct ___tracy_gpu_zone_end_data data) {
    gpu_context *context = lock_context(data.context);
    if (!context) return;
    gpu_query *end = take_query(context, data.queryId);
    uint32_t *link = link_to_innermost(context);
    if (*link) {
        gpu_query *begin = &context->queries[*link - 1];
        begin->partner = data.queryId + 1u;
        end->partner = *link;
        *link = begin->opened_before;
    }
    lock_release(&context->lock);
}

// Bindings may tell of a zone only after it has run, so the time of their call is no bound for it.
static void report_zone(gpu_context *context, gpu_query *begin, gpu_query *end) {
    int64_t from = judder_gpu_clock_ns(context->clock, begin->ticks),
            to = judder_gpu_clock_ns(context->clock, end->ticks);
    if (to < from) judder_gpu_lost(context->queue, 1);
    else judder_site_gpu_zone(begin->site, context->queue, from, to);
    if (to >= from && begin->is_outermost) judder_gpu_work(context->queue, from, from, to);
    *begin = *end = (gpu_query){0};
}

void ___tracy_emit_gpu_time(struct ___tracy_gpu_time_data data) {
    gpu_context *context = lock_context(data.context);
    if (!context) return;
    gpu_query *query = &context->queries[data.queryId];
    query->ticks = (uint64_t)data.gpuTime;
    query->has_time = true;
    gpu_query *partner = query->partner ? &context->queries[query->partner - 1] : NULL;
    if (partner && partner->has_time && partner->partner == data.queryId + 1u)
        report_zone(context, query->is_begin ? query : partner, query->is_begin ? partner : query);
    lock_release(&context->lock);
}

#define DEFINE_SERIAL(function, type)                                                              \
    void ___tracy_emit_gpu_##function##_serial(struct ___tracy_gpu_##type##_data data) {           \
        ___tracy_emit_gpu_##function(data);                                                        \
    }
JUDDER_TRACY_GPU_FUNCTIONS_(DEFINE_SERIAL)
