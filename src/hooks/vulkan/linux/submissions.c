// Sends the program's batches through the adapter, with readouts around their labels.
#include <stddef.h>

#include "hooks/vulkan/linux/chains.h"
#include "hooks/vulkan/linux/queues.h"

// The two calls list command buffers in items of different types.
typedef struct {
    const void *blank;
    size_t size, offset; // of an item, and of the handle in it
} list_form;

typedef struct {
    layer_queue *queue;
    const list_form *form;
    char *lists, *next_item; // room for the batches' new lists
    readout *first, *last;
    VkFence fence; // the one that goes with the batches
} submission;

// ---- Readouts

static VkCommandBuffer handle_at(const list_form *form, const char *items, uint32_t index) {
    VkCommandBuffer handle;
    memcpy(&handle, items + index * form->size + form->offset, sizeof handle);
    return handle;
}

static void put_items(submission *call, const char *items, uint32_t count) {
    memcpy(call->next_item, items, count * call->form->size);
    call->next_item += count * call->form->size;
}

static void put_own(submission *call, VkCommandBuffer handle) {
    char *item = call->next_item;
    put_items(call, call->form->blank, 1);
    memcpy(item + call->form->offset, &handle, sizeof handle);
}

static bool is_repeat(const list_form *form, const char *items, uint32_t index) {
    for (uint32_t i = 0; i < index; i++)
        if (handle_at(form, items, i) == handle_at(form, items, index)) return true;
    return false;
}

// Puts as many items as one readout can serve, and returns how many that is. One that runs a second
// time writes the same queries again, and so needs the next readout.
static uint32_t put_with_readout(submission *call, const char *items, uint32_t count) {
    layer_queue *queue = call->queue;
    readout *one = NULL;
    bool is_whole = true;
    uint32_t taken = 0;
    for (; taken < count; taken++) {
        const edge_list *edges = edges_in(queue->device, handle_at(call->form, items, taken));
        if (!edges) continue;
        if (is_repeat(call->form, items, taken)) break;
        if (!one) one = take_readout(queue);
        if (!one || !append_edges(&one->edges, edges->items, edges->count)) is_whole = false;
    }
    if (!is_whole || (one && !record_readout(queue, one))) {
        judder_gpu_lost(queue->timed->track, 1);
        return_readouts(queue, one);
        one = NULL;
    }
    if (one) put_own(call, one->commands[0]);
    put_items(call, items, taken);
    if (!one) return taken;
    put_own(call, one->commands[1]);
    if (call->last) call->last->next = one;
    else call->first = one;
    call->last = one;
    return taken;
}

// Returns a batch's list with readouts in it, and changes `count` to its length.
static const void *with_readouts(submission *call, const void *list, uint32_t *count) {
    if (!call->lists) return list;
    const char *items = list, *start = call->next_item;
    for (uint32_t done = 0; done < *count;)
        done += put_with_readout(call, items + done * call->form->size, *count - done);
    *count = (uint32_t)((size_t)(call->next_item - start) / call->form->size);
    return start;
}

// ---- A submission

static submission start_submission(layer_queue *queue, const list_form *form, size_t items) {
    // For a program that neither presents nor waits.
    enum { COLLECTION_INTERVAL = 16 };
    if (++queue->submissions % COLLECTION_INTERVAL == 0) collect_results(queue->device);
    submission call = {.queue = queue, .form = form};
    if (queue->device->labels && items) call.lists = malloc(3 * items * form->size);
    call.next_item = call.lists;
    return call;
}

static VkFence choose_fence(submission *call, VkFence programs) {
    call->fence = programs || !call->last ? programs : call->last->done;
    return call->fence;
}

static VkResult finish_submission(submission *call, VkResult result) {
    layer_queue *queue = call->queue;
    free(call->lists);
    if (!call->first) return result;
    if (result != VK_SUCCESS) {
        return_readouts(queue, call->first);
        return result;
    }
    // A fence also stands for all that was submitted before it.
    VkFence own = call->last->done;
    call->last->is_fenced =
        call->fence == own || queue->device->QueueSubmit(queue->handle, 0, NULL, own) == VK_SUCCESS;
    await_readouts(queue, call->first);
    return result;
}

static const void *group_info_of(const VkSubmitInfo *batch) {
    return find_in_chain(batch->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

static VkResult submit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches, VkFence fence) {
    static const VkCommandBuffer blank; // NOLINT(misc-misplaced-const)
    static const list_form form = {&blank, sizeof blank, 0};
    static const VkSubmitInfo empty = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO};
    const layer_device *device = device_of(handle);
    layer_queue *queue = use_queue(device, handle);
    if (!queue || (!count && !fence)) return device->QueueSubmit(handle, count, batches, fence);
    // Only a batch gives the fence's signal a time.
    if (!count) return judder_vk_queue_submit(queue->timed, 1, &empty, fence);

    size_t items = 0, groups = 0;
    for (uint32_t i = 0; i < count; i++) {
        items += batches[i].commandBufferCount;
        if (group_info_of(&batches[i])) groups++;
    }
    VkSubmitInfo *copies = malloc(count * sizeof *copies + groups * sizeof(chain_copy));
    if (!copies) return judder_vk_queue_submit(queue->timed, count, batches, fence);
    chain_copy *chains = (chain_copy *)(copies + count);
    submission call = start_submission(queue, &form, items);
    for (uint32_t i = 0; i < count; i++) {
        VkSubmitInfo *batch = &copies[i];
        *batch = batches[i];
        // It has a mask for each command buffer, and says nothing where there is only one GPU.
        const void *group = group_info_of(batch);
        if (group && !remove_link(&batch->pNext, group, chains++)) continue;
        batch->pCommandBuffers =
            with_readouts(&call, batch->pCommandBuffers, &batch->commandBufferCount);
    }
    VkResult result =
        judder_vk_queue_submit(queue->timed, count, copies, choose_fence(&call, fence));
    free(copies);
    return finish_submission(&call, result);
}

static VkResult submit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches,
                        VkFence fence) {
    static const VkCommandBufferSubmitInfo blank = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO};
    static const list_form form = {&blank, sizeof blank,
                                   offsetof(VkCommandBufferSubmitInfo, commandBuffer)};
    static const VkSubmitInfo2 empty = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2};
    const layer_device *device = device_of(handle);
    layer_queue *queue = use_queue(device, handle);
    if (!queue || (!count && !fence)) return device->QueueSubmit2(handle, count, batches, fence);
    if (!count) return judder_vk_queue_submit2(queue->timed, 1, &empty, fence);

    size_t items = 0;
    for (uint32_t i = 0; i < count; i++) items += batches[i].commandBufferInfoCount;
    VkSubmitInfo2 *copies = malloc(count * sizeof *copies);
    if (!copies) return judder_vk_queue_submit2(queue->timed, count, batches, fence);
    submission call = start_submission(queue, &form, items);
    for (uint32_t i = 0; i < count; i++) {
        VkSubmitInfo2 *batch = &copies[i];
        *batch = batches[i];
        batch->pCommandBufferInfos =
            with_readouts(&call, batch->pCommandBufferInfos, &batch->commandBufferInfoCount);
    }
    VkResult result =
        judder_vk_queue_submit2(queue->timed, count, copies, choose_fence(&call, fence));
    free(copies);
    return finish_submission(&call, result);
}

static VkResult queue_submit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches,
                             VkFence fence) {
    VULKAN_ZONE(zone, vkQueueSubmit);
    return submit(handle, count, batches, fence);
}

static VkResult queue_submit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches,
                              VkFence fence) {
    VULKAN_ZONE(zone, vkQueueSubmit2);
    return submit2(handle, count, batches, fence);
}

const intercept submission_intercepts[] = {
    INTERCEPT(QueueSubmit, queue_submit), INTERCEPT(QueueSubmit2, queue_submit2), {0}};
