// The Vulkan adapter: submitting, signalling and waiting.
#include "vulkan_private.h"

// ---- Names

static named_sync *find_sync(judder_vk *vk, uint64_t handle, bool is_fence) {
    for (size_t i = 0; i < vk->sync_count; i++)
        if (vk->syncs[i].handle == handle && (vk->syncs[i].type == SYNC_FENCE) == is_fence)
            return &vk->syncs[i];
    return NULL;
}

static void name_sync(judder_vk *vk, named_sync sync, const char *name) {
    lock_take(&vk->lock);
    named_sync *old = find_sync(vk, sync.handle, sync.type == SYNC_FENCE);
    if (old) *old = vk->syncs[--vk->sync_count];
    if (name && vk->sync_count == vk->sync_capacity) {
        size_t capacity = 2 * vk->sync_capacity + 16;
        named_sync *more = realloc(vk->syncs, capacity * sizeof *more);
        if (more) {
            vk->syncs = more;
            vk->sync_capacity = capacity;
        }
    }
    if (name && vk->sync_count < vk->sync_capacity) {
        sync.fence = judder_gpu_fence_create(name);
        vk->syncs[vk->sync_count++] = sync;
    }
    lock_release(&vk->lock);
}

void judder_vk_name_binary(judder_vk *vk, VkSemaphore semaphore, const char *name) {
    name_sync(vk, (named_sync){BITS_OF(semaphore), .type = SYNC_BINARY}, name);
}

void judder_vk_name_timeline(judder_vk *vk, VkSemaphore semaphore, const char *name) {
    named_sync sync = {BITS_OF(semaphore), .type = SYNC_TIMELINE};
    if (name && vk->GetSemaphoreCounterValue)
        vk->GetSemaphoreCounterValue(vk->options.device, semaphore, &sync.untimed);
    name_sync(vk, sync, name);
}

void judder_vk_name_fence(judder_vk *vk, VkFence fence, const char *name) {
    name_sync(vk, (named_sync){BITS_OF(fence), .type = SYNC_FENCE}, name);
}

void jd_vk_rename_sync(judder_vk *vk, uint64_t handle, bool is_fence, const char *name) {
    lock_take(&vk->lock);
    named_sync *sync = find_sync(vk, handle, is_fence);
    if (sync) sync->fence.name_ = judder_gpu_fence_create(name).name_;
    lock_release(&vk->lock);
}

// These two give a step with a zeroed fence where there is nothing to report.

static sync_step wait_step(const named_sync *sync, uint64_t value) {
    if (sync && sync->type != SYNC_TIMELINE) value = sync->signals;
    return sync && value > sync->untimed ? (sync_step){sync->fence, value, false} : (sync_step){0};
}

static sync_step signal_step(named_sync *sync, uint64_t value, bool is_timed) {
    if (!sync) return (sync_step){0};
    if (sync->type != SYNC_TIMELINE) value = ++sync->signals;
    if (!is_timed && value > sync->untimed) sync->untimed = value;
    return (sync_step){sync->fence, value, true};
}

// ---- Submitting

// One call of vkQueueSubmit or vkQueueSubmit2 on its way. It holds the lock until it is sent.
typedef struct {
    judder_vk_queue *queue;
    void *batches, *commands; // the copies that get timestamps; NULL if there are to be none
    query_slot *batch;        // of the batch in hand, if that is timed
    uint32_t first, last;     // 1 + the slots of its first and last batch that are timed
} submission;

static submission start_submission(judder_vk_queue *queue, size_t batch_bytes,
                                   size_t command_bytes) {
    submission call = {.queue = queue};
    if (batch_bytes && judder_gpu_is_recording() &&
        (call.batches = malloc(batch_bytes + command_bytes)))
        call.commands = (char *)call.batches + batch_bytes;
    lock_take(&queue->vk->lock);
    if (call.batches) jd_vk_recycle(queue);
    return call;
}

// Makes room for the steps of a batch, and for the submission's fence.
static bool reserve_steps(query_slot *batch, uint32_t semaphores) {
    batch->step_count = 0;
    if (semaphores < batch->step_capacity) return true;
    sync_step *more = realloc(batch->steps, (semaphores + (size_t)1) * sizeof *more);
    if (more) {
        batch->steps = more;
        batch->step_capacity = semaphores + 1;
    }
    return more != NULL;
}

static void start_batch(submission *call, bool can_be_timed, uint32_t semaphores) {
    judder_vk_queue *queue = call->queue;
    call->batch = NULL;
    if (!call->batches) return;
    if (!can_be_timed) judder_gpu_lost(queue->track, 1);
    query_slot *batch = can_be_timed ? jd_vk_take_slot(queue, &queue->batches) : NULL;
    if (!batch) return;
    if (!jd_vk_record_stamps(queue, batch) || !reserve_steps(batch, semaphores)) {
        jd_vk_return_slot(batch, &queue->batches);
        judder_gpu_lost(queue->track, 1);
        return;
    }
    uint32_t place = 1 + (uint32_t)(batch - queue->slots);
    if (call->last) queue->slots[call->last - 1].next = place;
    else call->first = place;
    call->last = place;
    call->batch = batch;
    batch->next = 0;
    batch->submitted = judder_now_ns();
    if (!queue->sending_since) queue->sending_since = batch->submitted;
}

static void add_step(submission *call, sync_step step) {
    if (call->batch) call->batch->steps[call->batch->step_count++] = step;
}

static void add_semaphore(submission *call, VkSemaphore semaphore, uint64_t value, bool is_signal) {
    named_sync *sync = find_sync(call->queue->vk, BITS_OF(semaphore), false);
    add_step(call, is_signal ? signal_step(sync, value, call->batch) : wait_step(sync, value));
}

// The fence is signalled with the last batch. A driver may block in a submission, so the lock goes.
static void before_sending(submission *call, VkFence fence) {
    judder_vk *vk = call->queue->vk;
    add_step(call, signal_step(find_sync(vk, BITS_OF(fence), true), 0, call->batch));
    lock_release(&vk->lock);
}

static VkResult after_sending(submission *call, VkResult result) {
    judder_vk_queue *queue = call->queue;
    free(call->batches);
    if (!call->first) return result;
    lock_take(&queue->vk->lock);
    queue->sending_since = 0;
    if (result == VK_SUCCESS) {
        *(queue->oldest ? &queue->slots[queue->newest - 1].next : &queue->oldest) = call->first;
        queue->newest = call->last;
    } else {
        for (uint32_t place = call->first; place; place = queue->slots[place - 1].next)
            jd_vk_return_slot(&queue->slots[place - 1], &queue->batches);
    }
    lock_release(&queue->vk->lock);
    return result;
}

// A group's batch lists a device for each command buffer, and a protected one can have no queries.
static bool takes_more_commands(const VkSubmitInfo *batch) {
    const VkProtectedSubmitInfo *secrecy =
        find_in_chain(batch->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    return !(secrecy && secrecy->protectedSubmit) &&
           !find_in_chain(batch->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

static void add_semaphores(submission *call, const VkSubmitInfo *batch) {
    static const VkTimelineSemaphoreSubmitInfo none;
    const VkTimelineSemaphoreSubmitInfo *values =
        find_in_chain(batch->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    if (!values) values = &none;
    for (uint32_t i = 0; i < batch->waitSemaphoreCount; i++)
        add_semaphore(call, batch->pWaitSemaphores[i],
                      i < values->waitSemaphoreValueCount ? values->pWaitSemaphoreValues[i] : 0,
                      false);
    for (uint32_t i = 0; i < batch->signalSemaphoreCount; i++)
        add_semaphore(call, batch->pSignalSemaphores[i],
                      i < values->signalSemaphoreValueCount ? values->pSignalSemaphoreValues[i] : 0,
                      true);
}

VkResult judder_vk_queue_submit(judder_vk_queue *queue, uint32_t count, const VkSubmitInfo *batches,
                                VkFence fence) {
    size_t room = 0;
    for (uint32_t i = 0; i < count; i++) room += batches[i].commandBufferCount + 2;
    submission call =
        start_submission(queue, count * sizeof *batches, room * sizeof(VkCommandBuffer));
    VkSubmitInfo *copies = call.batches;
    VkCommandBuffer *commands = call.commands;
    for (uint32_t i = 0; i < count; i++) {
        const VkSubmitInfo *batch = &batches[i];
        start_batch(&call, takes_more_commands(batch),
                    batch->waitSemaphoreCount + batch->signalSemaphoreCount);
        add_semaphores(&call, batch);
        if (copies) copies[i] = *batch;
        if (!copies || !call.batch) continue;
        copies[i].pCommandBuffers = commands;
        copies[i].commandBufferCount += 2;
        *commands++ = call.batch->stamps[0];
        for (uint32_t k = 0; k < batch->commandBufferCount; k++)
            *commands++ = batch->pCommandBuffers[k];
        *commands++ = call.batch->stamps[1];
    }
    before_sending(&call, fence);
    return after_sending(
        &call, queue->vk->QueueSubmit(queue->handle, count, copies ? copies : batches, fence));
}

VkResult judder_vk_queue_submit2(judder_vk_queue *queue, uint32_t count,
                                 const VkSubmitInfo2 *batches, VkFence fence) {
    if (!queue->vk->QueueSubmit2) return VK_ERROR_FEATURE_NOT_PRESENT;
    size_t room = 0;
    for (uint32_t i = 0; i < count; i++) room += batches[i].commandBufferInfoCount + 2;
    submission call =
        start_submission(queue, count * sizeof *batches, room * sizeof(VkCommandBufferSubmitInfo));
    VkSubmitInfo2 *copies = call.batches;
    VkCommandBufferSubmitInfo *commands = call.commands;
    for (uint32_t i = 0; i < count; i++) {
        const VkSubmitInfo2 *batch = &batches[i];
        const VkSemaphoreSubmitInfo *waits = batch->pWaitSemaphoreInfos,
                                    *signals = batch->pSignalSemaphoreInfos;
        start_batch(&call, !(batch->flags & VK_SUBMIT_PROTECTED_BIT),
                    batch->waitSemaphoreInfoCount + batch->signalSemaphoreInfoCount);
        for (uint32_t k = 0; k < batch->waitSemaphoreInfoCount; k++)
            add_semaphore(&call, waits[k].semaphore, waits[k].value, false);
        for (uint32_t k = 0; k < batch->signalSemaphoreInfoCount; k++)
            add_semaphore(&call, signals[k].semaphore, signals[k].value, true);
        if (copies) copies[i] = *batch;
        if (!copies || !call.batch) continue;
        copies[i].pCommandBufferInfos = commands;
        copies[i].commandBufferInfoCount += 2;
        VkCommandBufferSubmitInfo stamp = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                           .commandBuffer = call.batch->stamps[0]};
        *commands++ = stamp;
        for (uint32_t k = 0; k < batch->commandBufferInfoCount; k++)
            *commands++ = batch->pCommandBufferInfos[k];
        stamp.commandBuffer = call.batch->stamps[1];
        *commands++ = stamp;
    }
    before_sending(&call, fence);
    return after_sending(
        &call, queue->vk->QueueSubmit2(queue->handle, count, copies ? copies : batches, fence));
}

// ---- On the host
//
// A wait that cannot end without its signals is reported first, so that a hang shows what it hangs
// on. Any other is reported afterwards, and only for what has been signalled.

static void report_wait(judder_vk *vk, uint64_t handle, bool is_fence, uint64_t value,
                        int64_t since) {
    lock_take(&vk->lock);
    sync_step step = wait_step(find_sync(vk, handle, is_fence), value);
    lock_release(&vk->lock);
    judder_gpu_wait(JUDDER_GPU_HOST, step.fence, step.value, since);
}

VkResult judder_vk_wait_for_fences(judder_vk *vk, uint32_t count, const VkFence *fences,
                                   VkBool32 wait_all, uint64_t timeout) {
    uint32_t reported = timeout && judder_gpu_is_recording() ? count : 0;
    bool needs_all = timeout == UINT64_MAX && (wait_all || count == 1);
    int64_t since = judder_now_ns();
    for (uint32_t i = 0; needs_all && i < reported; i++)
        report_wait(vk, BITS_OF(fences[i]), true, 0, since);
    VkResult result = vk->WaitForFences(vk->options.device, count, fences, wait_all, timeout);
    for (uint32_t i = 0; !needs_all && i < reported; i++)
        if (vk->GetFenceStatus(vk->options.device, fences[i]) == VK_SUCCESS)
            report_wait(vk, BITS_OF(fences[i]), true, 0, since);
    return result;
}

VkResult judder_vk_wait_semaphores(judder_vk *vk, const VkSemaphoreWaitInfo *wait,
                                   uint64_t timeout) {
    if (!vk->WaitSemaphores || !vk->GetSemaphoreCounterValue) return VK_ERROR_FEATURE_NOT_PRESENT;
    uint32_t reported = timeout && judder_gpu_is_recording() ? wait->semaphoreCount : 0;
    bool needs_all = timeout == UINT64_MAX &&
                     (!(wait->flags & VK_SEMAPHORE_WAIT_ANY_BIT) || wait->semaphoreCount == 1);
    int64_t since = judder_now_ns();
    for (uint32_t i = 0; needs_all && i < reported; i++)
        report_wait(vk, BITS_OF(wait->pSemaphores[i]), false, wait->pValues[i], since);
    VkResult result = vk->WaitSemaphores(vk->options.device, wait, timeout);
    for (uint32_t i = 0; !needs_all && i < reported; i++) {
        uint64_t reached;
        if (!vk->GetSemaphoreCounterValue(vk->options.device, wait->pSemaphores[i], &reached) &&
            reached >= wait->pValues[i])
            report_wait(vk, BITS_OF(wait->pSemaphores[i]), false, wait->pValues[i], since);
    }
    return result;
}

VkResult judder_vk_signal_semaphore(judder_vk *vk, const VkSemaphoreSignalInfo *signal) {
    if (!vk->SignalSemaphore) return VK_ERROR_FEATURE_NOT_PRESENT;
    int64_t now = judder_now_ns();
    VkResult result = vk->SignalSemaphore(vk->options.device, signal);
    if (result != VK_SUCCESS) return result;
    lock_take(&vk->lock);
    sync_step step = signal_step(find_sync(vk, BITS_OF(signal->semaphore), false), signal->value,
                                 judder_gpu_is_recording());
    lock_release(&vk->lock);
    judder_gpu_signal(JUDDER_GPU_HOST, step.fence, step.value, now);
    return result;
}
