#include "hooks/vulkan/linux/readouts.h"

#include "hooks/vulkan/linux/queues.h"

// ---- Making them

static bool create_pool(layer_queue *queue) {
    const layer_device *device = queue->device;
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, queue->family};
    VkCommandPool pool;
    if (device->CreateCommandPool(device->handle, &info, NULL, &pool)) return false;
    queue->readouts.pool = pool;
    return true;
}

static readout *create_readout(layer_queue *queue) {
    const layer_device *device = queue->device;
    if (!queue->readouts.pool && !create_pool(queue)) return NULL;
    VkCommandBufferAllocateInfo pair = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = queue->readouts.pool,
                                        .commandBufferCount = 2};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    readout *made = calloc(1, sizeof *made);
    if (made && !allocate_own_commands(device->handle, &pair, made->commands) &&
        !device->CreateFence(device->handle, &fence, NULL, &made->done))
        return made;
    free(made);
    return NULL;
}

readout *take_readout(layer_queue *queue) {
    const layer_device *device = queue->device;
    lock_take(&device->timing->lock);
    if (!queue->readouts.spare) collect_readouts(queue);
    readout *taken = queue->readouts.spare;
    if (taken) queue->readouts.spare = taken->next;
    lock_release(&device->timing->lock);
    if (!taken) return create_readout(queue);
    if (taken->is_fenced) device->ResetFences(device->handle, 1, &taken->done);
    taken->is_fenced = false;
    taken->edges.count = 0;
    taken->next = NULL;
    return taken;
}

// How many edges from the first on have one query each, side by side. It is at least 1.
static uint32_t length_of_series(const label_edge *first, const label_edge *end) {
    uint32_t length = 1;
    if (first->query_count != 1) return length;
    for (const label_edge *edge = first + 1; edge < end; edge++, length++)
        if (edge->pool != first->pool || edge->query != first->query + length ||
            edge->query_count != 1)
            break;
    return length;
}

bool record_readout(const layer_queue *queue, readout *one) {
    enum { FEWEST_WORDS = 512 };
    const layer_device *device = queue->device;
    if (one->results.capacity < one->edges.count) {
        destroy_readback(device, &one->results);
        if (!create_readback(device, GREATER(2 * one->edges.count, FEWEST_WORDS), &one->results))
            return false;
    }
    VkCommandBuffer before = one->commands[0], after = one->commands[1];
    VkCommandBufferBeginInfo once = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (device->BeginCommandBuffer(before, &once) || device->BeginCommandBuffer(after, &once))
        return false;
    const label_edge *end = one->edges.items + one->edges.count;
    for (size_t i = 0; i < one->edges.count;) {
        const label_edge *edge = &one->edges.items[i];
        uint32_t length = length_of_series(edge, end);
        if (edge->pool) {
            device->CmdResetQueryPool(before, edge->pool, edge->query, length * edge->query_count);
            copy_timestamps(device, after, edge->pool, edge->query, length, &one->results, i);
        }
        i += length;
    }
    publish_copies(device, after);
    one->submitted = judder_now_ns();
    return !device->EndCommandBuffer(before) && !device->EndCommandBuffer(after);
}

static void keep_spare(readout_list *list, readout *one) {
    one->next = list->spare;
    list->spare = one;
}

void return_readouts(layer_queue *queue, readout *first) {
    lock_take(&queue->device->timing->lock);
    for (readout *one = first, *next; one; one = next) {
        next = one->next;
        keep_spare(&queue->readouts, one);
    }
    lock_release(&queue->device->timing->lock);
}

void await_readouts(layer_queue *queue, readout *first) {
    readout_list *list = &queue->readouts;
    lock_take(&queue->device->timing->lock);
    if (!queue->timed->observed_since) queue->timed->observed_since = first->submitted;
    if (list->oldest) list->newest->next = first;
    else list->oldest = first;
    for (readout *one = first; one; one = one->next) list->newest = one;
    lock_release(&queue->device->timing->lock);
}

static void destroy_each(const layer_device *device, readout *first) {
    for (readout *one = first, *next; one; one = next) {
        next = one->next;
        device->DestroyFence(device->handle, one->done, NULL);
        destroy_readback(device, &one->results);
        free(one->edges.items);
        free(one);
    }
}

void destroy_readouts(layer_queue *queue) {
    const layer_device *device = queue->device;
    device->DestroyCommandPool(device->handle, queue->readouts.pool, NULL);
    destroy_each(device, queue->readouts.oldest);
    destroy_each(device, queue->readouts.spare);
}

// ---- Collecting

static void report_label(const judder_vk_queue *timed, const open_label *label, uint64_t end) {
    const uint64_t ticks[2] = {label->ticks, end};
    int64_t times[2];
    if (judder_gpu_clock_convert(timed->clock, ticks, label->submitted, judder_now_ns(), times))
        judder_gpu_zone(timed->track, label->name, times[0], times[1]);
}

static void pair_edges(layer_queue *queue, const readout *one) {
    readout_list *list = &queue->readouts;
    for (size_t i = 0; i < one->edges.count; i++) {
        const label_edge *edge = &one->edges.items[i];
        uint64_t ticks = one->results.words[i];
        if (!edge->is_begin && !list->depth) continue;
        size_t level = edge->is_begin ? list->depth++ : --list->depth;
        if (level >= LABEL_DEPTH) continue;
        open_label *label = &list->open[level];
        if (edge->is_begin) {
            *label = (open_label){"", edge->pool != VK_NULL_HANDLE, ticks, one->submitted};
            memcpy(label->name, edge->name, NAME_SIZE);
        } else if (label->is_timed && edge->pool) {
            report_label(queue->timed, label, ticks);
        }
    }
}

// The last readout of the oldest submission, if that is over.
static const readout *find_finished(const layer_queue *queue) {
    const layer_device *device = queue->device;
    const readout *last = queue->readouts.oldest;
    while (last && !last->is_fenced) last = last->next;
    return last && device->GetFenceStatus(device->handle, last->done) == VK_SUCCESS ? last : NULL;
}

int64_t collect_readouts(layer_queue *queue) {
    readout_list *list = &queue->readouts;
    for (const readout *last; (last = find_finished(queue));) {
        readout *one;
        do {
            one = list->oldest;
            list->oldest = one->next;
            pair_edges(queue, one);
            keep_spare(list, one);
        } while (one != last);
    }
    if (list->depth) return list->open[0].submitted;
    return list->oldest ? list->oldest->submitted : INT64_MAX;
}
