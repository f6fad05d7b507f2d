// The Vulkan adapter: slots of queries, zones, calibration, and collecting the results.
#include "vulkan_private.h"

static uint32_t first_query(const judder_vk_queue *queue, const query_slot *slot) {
    return 2 * (uint32_t)(slot - queue->slots);
}

// ---- Slots

// Returns false unless the slot's first `count` timestamps are there.
static bool read_stamps(const judder_vk_queue *queue, const query_slot *slot, uint32_t count,
                        uint64_t *ticks) {
    const judder_vk *vk = queue->vk;
    const queue_observer *observer = &queue->observer;
    if (observer->take_stamps)
        return observer->take_stamps(observer->context, first_query(queue, slot), ticks);
    return vk->GetQueryPoolResults(vk->options.device, queue->queries, first_query(queue, slot),
                                   count, count * sizeof *ticks, ticks, sizeof *ticks,
                                   VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
}

query_slot *jd_vk_take_slot(judder_vk_queue *queue, slot_range *range) {
    if (!range->free) {
        judder_gpu_lost(queue->track, 1);
        return NULL;
    }
    query_slot *slots = queue->slots + range->first;
    while (slots[range->cursor].state != SLOT_FREE)
        range->cursor = (range->cursor + 1) % range->count;
    range->free--;
    slots[range->cursor].state = SLOT_TAKEN;
    return &slots[range->cursor];
}

void jd_vk_return_slot(query_slot *slot, slot_range *range) {
    slot->state = SLOT_FREE;
    range->free++;
}

static void retire_slot(judder_vk_queue *queue, query_slot *slot, slot_range *range) {
    judder_vk *vk = queue->vk;
    if (queue->resets_on_host) {
        vk->ResetQueryPool(vk->options.device, queue->queries, first_query(queue, slot), 2);
        jd_vk_return_slot(slot, range);
    } else {
        slot->state = SLOT_USED;
        range->used++;
    }
}

static bool begin_commands(const judder_vk *vk, VkCommandBuffer commands,
                           VkCommandBufferUsageFlags flags) {
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = flags};
    return vk->BeginCommandBuffer(commands, &begin) == VK_SUCCESS;
}

// A result can be read a moment before its command buffer counts as done, so these are marked for
// simultaneous use.
bool jd_vk_record_stamps(judder_vk_queue *queue, query_slot *slot) {
    if (slot->stamps[0]) return true;
    judder_vk *vk = queue->vk;
    VkCommandBuffer stamps[2];
    VkCommandBufferAllocateInfo two = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = queue->command_pool, .commandBufferCount = 2};
    if (vk->AllocateCommandBuffers(vk->options.device, &two, stamps)) return false;
    for (uint32_t i = 0; i < 2; i++) {
        if (!begin_commands(vk, stamps[i], VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT))
            return false;
        vk->CmdWriteTimestamp(stamps[i], STAMP_STAGE, queue->queries, first_query(queue, slot) + i);
        if (i == 1 && queue->observer.copy_stamps)
            queue->observer.copy_stamps(queue->observer.context, stamps[i], queue->queries,
                                        first_query(queue, slot));
        if (vk->EndCommandBuffer(stamps[i])) return false;
    }
    memcpy(slot->stamps, stamps, sizeof stamps);
    return true;
}

// ---- Resetting on the queue

static uint32_t slot_count(const judder_vk_queue *queue) {
    return queue->batches.count + queue->zones.count;
}

static bool submit_own(judder_vk_queue *queue, const VkCommandBuffer *commands, uint32_t count) {
    judder_vk *vk = queue->vk;
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = count,
                          .pCommandBuffers = commands};
    return !vk->ResetFences(vk->options.device, 1, &queue->reset_done) &&
           !vk->QueueSubmit(queue->handle, 1, &batch, queue->reset_done);
}

static bool await_own(const judder_vk_queue *queue) {
    const judder_vk *vk = queue->vk;
    return !vk->WaitForFences(vk->options.device, 1, &queue->reset_done, VK_TRUE, UINT64_MAX);
}

static bool start_reset(judder_vk_queue *queue) {
    judder_vk *vk = queue->vk;
    VkCommandBuffer commands = queue->reset_commands;
    if (!begin_commands(vk, commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)) return false;
    for (uint32_t first = 0, end = 0; first < slot_count(queue); first = ++end) {
        while (end < slot_count(queue) && queue->slots[end].state == SLOT_USED) end++;
        if (end > first)
            vk->CmdResetQueryPool(commands, queue->queries, 2 * first, 2 * (end - first));
    }
    if (vk->EndCommandBuffer(commands) || !submit_own(queue, &commands, 1)) return false;
    for (uint32_t i = 0; i < slot_count(queue); i++)
        if (queue->slots[i].state == SLOT_USED) queue->slots[i].state = SLOT_RESETTING;
    queue->batches.used = queue->zones.used = 0;
    return queue->is_resetting = true;
}

static void finish_reset(judder_vk_queue *queue) {
    judder_vk *vk = queue->vk;
    if (!queue->is_resetting || vk->GetFenceStatus(vk->options.device, queue->reset_done)) return;
    queue->is_resetting = false;
    for (uint32_t i = 0; i < slot_count(queue); i++)
        if (queue->slots[i].state == SLOT_RESETTING)
            jd_vk_return_slot(&queue->slots[i],
                              i < queue->batches.count ? &queue->batches : &queue->zones);
}

static bool runs_low(const slot_range *range) {
    return range->used && (range->used >= range->count / 8 || range->used >= range->free);
}

void jd_vk_recycle(judder_vk_queue *queue) {
    finish_reset(queue);
    if (!queue->is_resetting && (runs_low(&queue->batches) || runs_low(&queue->zones)))
        start_reset(queue);
}

static bool reset_and_wait(judder_vk_queue *queue) {
    if (!queue->batches.used) return true;
    if (!start_reset(queue) || !await_own(queue)) return false;
    finish_reset(queue);
    return true;
}

// ---- Zones

judder_vk_zone judder_vk_begin(judder_vk_queue *queue, VkCommandBuffer commands, const char *name) {
    if (!judder_gpu_is_recording()) return (judder_vk_zone){0};
    judder_vk *vk = queue->vk;
    lock_take(&vk->lock);
    query_slot *slot = jd_vk_take_slot(queue, &queue->zones);
    if (slot) {
        slot->recorded_in = commands;
        slot->recorded = judder_now_ns();
        copy_name(slot->name, name);
    }
    lock_release(&vk->lock);
    if (!slot) return (judder_vk_zone){0};
    vk->CmdWriteTimestamp(commands, STAMP_STAGE, queue->queries, first_query(queue, slot));
    return (judder_vk_zone){1 + (uint32_t)(slot - queue->slots)};
}

void judder_vk_end(judder_vk_queue *queue, VkCommandBuffer commands, judder_vk_zone zone) {
    if (zone.slot_)
        queue->vk->CmdWriteTimestamp(commands, STAMP_STAGE, queue->queries, 2 * zone.slot_ - 1);
}

void judder_vk_discard(judder_vk_queue *queue, VkCommandBuffer commands) {
    judder_vk_collect(queue->vk); // for the zones of an earlier recording that did run
    lock_take(&queue->vk->lock);
    for (uint32_t i = queue->zones.first; i < slot_count(queue); i++) {
        query_slot *zone = &queue->slots[i];
        if (zone->state != SLOT_TAKEN || zone->recorded_in != commands) continue;
        // One that ran, and was never ended, has written its first query.
        if (read_stamps(queue, zone, 1, &(uint64_t){0})) retire_slot(queue, zone, &queue->zones);
        else jd_vk_return_slot(zone, &queue->zones);
    }
    lock_release(&queue->vk->lock);
}

// ---- Calibrating

// It reads only the device's clock, between two readings of ours, and so needs no time domain that
// matches judder_now_ns(). Without the extension, the clock has only the batches to go by.
static void calibrate(judder_vk_queue *queue) {
    judder_vk *vk = queue->vk;
    if (!vk->GetCalibratedTimestampsEXT) return;
    VkCalibratedTimestampInfoEXT device = {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                           .timeDomain = VK_TIME_DOMAIN_DEVICE_EXT};
    uint64_t ticks, deviation;
    int64_t before = judder_now_ns();
    if (!vk->GetCalibratedTimestampsEXT(vk->options.device, 1, &device, &ticks, &deviation))
        judder_gpu_clock_calibrate(queue->clock, ticks, before, judder_now_ns());
}

static bool probe_time(judder_vk_queue *queue) {
    query_slot *slot = jd_vk_take_slot(queue, &queue->batches);
    if (!slot || !jd_vk_record_stamps(queue, slot)) return false;
    uint64_t ticks[2];
    int64_t submitted = judder_now_ns();
    if (!submit_own(queue, slot->stamps, 2) || !await_own(queue)) return false;
    int64_t done = judder_now_ns();
    calibrate(queue);
    if (read_stamps(queue, slot, 2, ticks))
        judder_gpu_clock_convert(queue->clock, ticks, submitted, done, NULL);
    retire_slot(queue, slot, &queue->batches);
    return reset_and_wait(queue);
}

bool jd_vk_prepare_queue(judder_vk_queue *queue) {
    if (queue->resets_on_host) {
        queue->batches.used = queue->zones.used = 0;
        for (uint32_t i = 0; i < slot_count(queue); i++)
            retire_slot(queue, &queue->slots[i],
                        i < queue->batches.count ? &queue->batches : &queue->zones);
    }
    bool is_ready = reset_and_wait(queue);
    calibrate(queue);
    for (probe_series probes = {0}; is_ready && next_probe(&probes);) is_ready = probe_time(queue);
    return is_ready;
}

// ---- Collecting

// A batch without times still signals, as early as it can have. Otherwise those who wait for it
// would seem to stall until the next signal.
static void report_batch(judder_vk_queue *queue, const query_slot *batch, const uint64_t ticks[2]) {
    int64_t times[2] = {0};
    int64_t ready = later_of(batch->submitted, queue->idle_since);
    bool is_timed =
        judder_gpu_clock_convert(queue->clock, ticks, batch->submitted, judder_now_ns(), times);
    int64_t end = is_timed ? times[1] : ready;
    if (is_timed) judder_gpu_work(queue->track, batch->submitted, times[0], end);
    if (is_timed && queue->observer.on_batch)
        queue->observer.on_batch(queue->observer.context, batch->submitted, times[0], end);
    for (uint32_t i = 0; i < batch->step_count; i++) {
        const sync_step *step = &batch->steps[i];
        if (step->is_signal) judder_gpu_signal(queue->track, step->fence, step->value, end);
        else if (is_timed)
            judder_gpu_wait(queue->track, step->fence, step->value, earlier_of(ready, times[0]));
    }
    queue->idle_since = end;
}

// Returns false if its timestamps are not there yet.
static bool collect_zone(judder_vk_queue *queue, query_slot *zone) {
    uint64_t ticks[2];
    int64_t times[2] = {0};
    if (!read_stamps(queue, zone, 2, ticks)) return false;
    if (judder_gpu_clock_convert(queue->clock, ticks, zone->recorded, judder_now_ns(), times))
        judder_gpu_zone(queue->track, zone->name, times[0], times[1]);
    retire_slot(queue, zone, &queue->zones);
    return true;
}

void jd_vk_report_implied_wait(judder_vk_queue *queue, implied_fence *implied, int64_t asked,
                               int64_t answered) {
    enum { SHORTEST_WAIT_NS = 250000 };
    int64_t released = earlier_of(queue->idle_since, answered);
    if (released - asked < SHORTEST_WAIT_NS) return;
    if (implied->waits == 0) implied->fence = judder_gpu_fence_create(implied->name);
    implied->waits++;
    judder_gpu_wait(JUDDER_GPU_HOST, implied->fence, implied->waits, asked);
    judder_gpu_signal(queue->track, implied->fence, implied->waits, released);
}

static bool read_oldest(const judder_vk_queue *queue, uint64_t ticks[2]) {
    return queue->oldest && read_stamps(queue, &queue->slots[queue->oldest - 1], 2, ticks);
}

static void collect_batches(judder_vk_queue *queue) {
    uint64_t ticks[2];
    int64_t asked = judder_now_ns();
    if (!read_oldest(queue, ticks)) return;
    int64_t answered = judder_now_ns();
    do {
        query_slot *batch = &queue->slots[queue->oldest - 1];
        report_batch(queue, batch, ticks);
        queue->oldest = batch->next;
        retire_slot(queue, batch, &queue->batches);
    } while (read_oldest(queue, ticks));
    // Lavapipe lets the device run dry before it answers a query. Unreported, that wait would pass
    // for the thread's own work.
    jd_vk_report_implied_wait(queue, &queue->results, asked, answered);
}

static void collect_queue(judder_vk_queue *queue) {
    finish_reset(queue);
    uint32_t zones_left = queue->zones.count - queue->zones.free - queue->zones.used;
    if (!queue->oldest && !zones_left) return;
    calibrate(queue);
    collect_batches(queue);
    int64_t settled =
        queue->oldest ? safely_before(queue->slots[queue->oldest - 1].submitted) : judder_now_ns();
    if (queue->sending_since) settled = earlier_of(settled, safely_before(queue->sending_since));
    if (queue->observed_since) settled = earlier_of(settled, safely_before(queue->observed_since));
    // Newest first: of two zones with the same times, the one that is reported later is the parent.
    for (uint32_t back = 0; zones_left && back < queue->zones.count; back++) {
        uint32_t place = (queue->zones.cursor + queue->zones.count - back) % queue->zones.count;
        query_slot *zone = &queue->slots[queue->zones.first + place];
        if (zone->state == SLOT_TAKEN || zone->state == SLOT_RESETTING) zones_left--;
        if (zone->state == SLOT_TAKEN && !collect_zone(queue, zone))
            settled = earlier_of(settled, safely_before(zone->recorded));
    }
    judder_gpu_settle(queue->track, settled);
}

void judder_vk_collect(judder_vk *vk) {
    lock_take(&vk->lock);
    for (judder_vk_queue *queue = vk->queues; queue; queue = queue->next) collect_queue(queue);
    lock_release(&vk->lock);
}
