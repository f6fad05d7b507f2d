#include "hooks/vulkan/linux/queue_labels.h"

#include "hooks/vulkan/linux/queues.h"

enum { LABEL_LIMIT = 2 * BATCH_LIMIT };

void extend_queue_labels(queue_label_list *labels, int64_t submitted, int64_t begin, int64_t end) {
    for (queue_label *label = labels->items; label < labels->items + labels->count; label++) {
        if (submitted < label->opened || submitted > label->closed) continue;
        if (!label->begin) label->begin = begin;
        label->end = end;
    }
}

// Newest first: of two zones with the same times, the one that is reported later is the parent.
int64_t collect_queue_labels(queue_label_list *labels, const judder_vk_queue *timed) {
    int64_t pending = timed->oldest ? timed->slots[timed->oldest - 1].submitted : INT64_MAX;
    for (size_t i = labels->count; i--;) {
        queue_label *label = &labels->items[i];
        if (label->closed >= pending) continue;
        if (label->begin) judder_gpu_zone(timed->track, label->name, label->begin, label->end);
        labels->count--;
        memmove(label, label + 1, (labels->count - i) * sizeof *label);
    }
    return labels->count ? labels->items[0].opened : INT64_MAX;
}

static void add_label(layer_queue *queue, const char *name) {
    queue_label_list *labels = &queue->labels;
    if (!labels->items) labels->items = calloc(LABEL_LIMIT, sizeof *labels->items);
    if (labels->count == LABEL_LIMIT) collect_queue_labels(labels, queue->timed);
    if (!labels->items || labels->ignored || labels->count == LABEL_LIMIT) {
        labels->ignored++;
        judder_gpu_lost(queue->timed->track, 1);
        return;
    }
    queue_label *label = &labels->items[labels->count++];
    *label = (queue_label){.opened = judder_now_ns(), .closed = INT64_MAX};
    copy_name(label->name, name);
    if (!queue->timed->observed_since) queue->timed->observed_since = label->opened;
}

static void close_label(queue_label_list *labels) {
    if (labels->ignored) {
        labels->ignored--;
        return;
    }
    size_t count = labels->count;
    while (count && labels->items[count - 1].closed != INT64_MAX) count--;
    if (count) labels->items[count - 1].closed = judder_now_ns();
}

static void begin_label(VkQueue handle, const VkDebugUtilsLabelEXT *info) {
    const layer_device *device = device_of(handle);
    device->instance->QueueBeginDebugUtilsLabelEXT(handle, info);
    layer_queue *queue = find_queue(device, handle);
    if (!queue) return;
    lock_take(&device->timing->lock);
    add_label(queue, info->pLabelName);
    lock_release(&device->timing->lock);
}

static void end_label(VkQueue handle) {
    const layer_device *device = device_of(handle);
    device->instance->QueueEndDebugUtilsLabelEXT(handle);
    layer_queue *queue = find_queue(device, handle);
    if (!queue) return;
    lock_take(&device->timing->lock);
    close_label(&queue->labels);
    lock_release(&device->timing->lock);
}

const intercept queue_label_intercepts[] = {INTERCEPT(QueueBeginDebugUtilsLabelEXT, begin_label),
                                            INTERCEPT(QueueEndDebugUtilsLabelEXT, end_label),
                                            {0}};
