#include "hooks/vulkan/linux/queues.h"

#include <stdio.h>

// Over the list of all queues and their names. It is held while a queue is probed.
static pthread_mutex_t naming_lock = PTHREAD_MUTEX_INITIALIZER;
static layer_queue *all_queues;

bool handles_queries(const layer_device *device, uint32_t family) {
    return family < device->family_count &&
           device->families[family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
}

bool suits_adapter(VkDeviceQueueCreateFlags flags) {
    return !(flags & ~(VkFlags)VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT);
}

layer_queue *find_queue(const layer_device *device, VkQueue handle) {
    layer_queue *queue = device->queues;
    while (queue && queue->handle != handle) queue = queue->next;
    return queue;
}

layer_queue *use_queue(const layer_device *device, VkQueue handle) {
    layer_queue *queue = find_queue(device, handle);
    if (queue) queue->is_used = true;
    return queue;
}

// ---- Timestamps by way of memory
//
// Lavapipe waits for the device to be idle before it answers a query. That would keep the program
// from running ahead of it, and would hang one whose batch awaits a later signal from the host.

enum { STAMP_WORDS = 3, WORD_IS_READY = 2 }; // two timestamps, and a flag

static size_t word_of_query(uint32_t first) { return (size_t)first / 2 * STAMP_WORDS; }

static void copy_stamps(void *context, VkCommandBuffer commands, VkQueryPool pool, uint32_t first) {
    const layer_queue *queue = context;
    const layer_device *device = queue->device;
    size_t word = word_of_query(first);
    copy_timestamps(device, commands, pool, first, 2, &queue->stamps, word);
    publish_copies(device, commands);
    device->CmdFillBuffer(commands, queue->stamps.buffer, (word + WORD_IS_READY) * sizeof(uint64_t),
                          sizeof(uint32_t), 1);
    publish_copies(device, commands);
}

static bool take_stamps(void *context, uint32_t first, uint64_t ticks[2]) {
    const layer_queue *queue = context;
    uint64_t *words = queue->stamps.words + word_of_query(first);
    if (!atomic_exchange((_Atomic uint32_t *)&words[WORD_IS_READY], 0)) return false;
    memcpy(ticks, words, 2 * sizeof *ticks);
    return true;
}

// ---- Adding and naming

static bool is_name_taken(const layer_queue *queue) {
    for (const layer_queue *other = all_queues; other; other = other->next_of_all)
        if (other != queue && strcmp(other->name, queue->name) == 0) return true;
    return false;
}

// Queues of the same name would share a track.
static void choose_name(layer_queue *queue, const char *wanted) {
    copy_name(queue->name, wanted);
    for (unsigned number = 2; is_name_taken(queue); number++) {
        enum { STEM_SIZE = NAME_SIZE - sizeof " 4294967295" };
        int length = (int)strnlen(wanted, STEM_SIZE);
        while (length && (wanted[length] & 0xc0) == 0x80) length--;
        snprintf(queue->name, NAME_SIZE, "%.*s %u", length, wanted, number);
    }
}

static void on_batch(void *context, int64_t submitted, int64_t begin, int64_t end) {
    layer_queue *queue = context;
    extend_queue_labels(&queue->labels, submitted, begin, end);
}

// The adapter probes the queue, which the program must not have used yet. What it has under an
// earlier name never gets a result, and so gets no track.
static void time_as(layer_queue *queue, const char *name) {
    // A validation layer learns late that a batch is over, and would then forget a host's reset.
    queue_observer observer = {queue, .on_batch = on_batch, .avoids_host_reset = true};
    if (queue->stamps.words) {
        observer.copy_stamps = copy_stamps;
        observer.take_stamps = take_stamps;
    }
    choose_name(queue, name);
    judder_vk_queue *timed = jd_vk_add_observed_queue(queue->device->timing, queue->handle,
                                                      queue->family, queue->name, observer);
    if (timed) queue->timed = timed;
}

static const char *name_of_family(VkQueueFlags flags) {
    if (flags & VK_QUEUE_GRAPHICS_BIT) return "Graphics queue";
    if (flags & VK_QUEUE_COMPUTE_BIT) return "Compute queue";
    return flags & VK_QUEUE_TRANSFER_BIT ? "Transfer queue" : "Other queue";
}

static void add_queue(layer_device *device, VkQueue handle, uint32_t family) {
    if (family >= device->family_count || device->set_loader_data(device->handle, handle)) return;
    layer_queue *queue = calloc(1, sizeof *queue);
    if (!queue) return;
    *queue = (layer_queue){device->queues, all_queues, device,
                           handle,         family,     .idle.name = "queue idle"};
    if (device->is_software && handles_queries(device, family))
        create_readback(device, (size_t)BATCH_LIMIT * STAMP_WORDS, &queue->stamps);
    time_as(queue, name_of_family(device->families[family].queueFlags));
    if (queue->timed) {
        device->queues = queue;
        all_queues = queue;
    } else {
        destroy_readback(device, &queue->stamps);
        free(queue);
    }
}

// The program has no handle of the queue before its first call for it returns.
static void meet_queue(layer_device *device, VkQueue handle, uint32_t family) {
    pthread_mutex_lock(&naming_lock);
    if (handle && !find_queue(device, handle)) add_queue(device, handle, family);
    pthread_mutex_unlock(&naming_lock);
}

static void get_queue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue) {
    layer_device *device = device_of(handle);
    device->GetDeviceQueue(handle, family, index, queue);
    meet_queue(device, *queue, family);
}

static void get_queue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue) {
    layer_device *device = device_of(handle);
    device->GetDeviceQueue2(handle, info, queue);
    if (suits_adapter(info->flags)) meet_queue(device, *queue, info->queueFamilyIndex);
}

// The program has an object to itself while it names it.
static void rename_queue(const layer_device *device, uint64_t handle, const char *name) {
    pthread_mutex_lock(&naming_lock);
    for (layer_queue *queue = device->queues; queue; queue = queue->next)
        if ((uintptr_t)queue->handle == handle && !queue->is_used && strcmp(queue->name, name) != 0)
            time_as(queue, name);
    pthread_mutex_unlock(&naming_lock);
}

static VkResult name_object(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info) {
    const layer_device *device = device_of(handle);
    VkResult result = device->instance->SetDebugUtilsObjectNameEXT(handle, info);
    const char *name = info->pObjectName;
    if (result != VK_SUCCESS || !device->timing || !name || !*name) return result;
    if (info->objectType == VK_OBJECT_TYPE_QUEUE) rename_queue(device, info->objectHandle, name);
    if (info->objectType == VK_OBJECT_TYPE_FENCE)
        jd_vk_rename_sync(device->timing, info->objectHandle, true, name);
    if (info->objectType == VK_OBJECT_TYPE_SEMAPHORE)
        jd_vk_rename_sync(device->timing, info->objectHandle, false, name);
    return result;
}

const intercept queue_intercepts[] = {
    INTERCEPT(GetDeviceQueue, get_queue), INTERCEPT(GetDeviceQueue2, get_queue2), {0}};
const intercept name_intercepts[] = {INTERCEPT(SetDebugUtilsObjectNameEXT, name_object), {0}};

// ---- Collecting

void collect_results(const layer_device *device) {
    if (!device->timing) return;
    judder_vk_collect(device->timing);
    if (!device->instance->has_labels) return;
    lock_take(&device->timing->lock);
    for (layer_queue *queue = device->queues; queue; queue = queue->next) {
        int64_t of_commands = collect_readouts(queue);
        int64_t of_queue = collect_queue_labels(&queue->labels, queue->timed);
        int64_t first = earlier_of(of_commands, of_queue);
        queue->timed->observed_since = first == INT64_MAX ? 0 : first;
    }
    lock_release(&device->timing->lock);
}

void collect_after_waiting(const layer_device *device, VkQueue handle, int64_t since) {
    if (!device->timing) return;
    int64_t now = judder_now_ns();
    collect_results(device);
    lock_take(&device->timing->lock);
    for (layer_queue *queue = device->queues; queue; queue = queue->next)
        if (!handle || queue->handle == handle)
            jd_vk_report_implied_wait(queue->timed, &queue->idle, since, now);
    lock_release(&device->timing->lock);
}

static void free_queue(layer_queue *queue) {
    pthread_mutex_lock(&naming_lock);
    layer_queue **place = &all_queues;
    while (*place != queue) place = &(*place)->next_of_all;
    *place = queue->next_of_all;
    pthread_mutex_unlock(&naming_lock);
    destroy_readouts(queue);
    destroy_readback(queue->device, &queue->stamps);
    free(queue->labels.items);
    free(queue);
}

void stop_timing(layer_device *device) {
    device->DeviceWaitIdle(device->handle);
    collect_results(device);
    judder_vk_destroy(device->timing);
    for (layer_queue *queue = device->queues, *next; queue; queue = next) {
        next = queue->next;
        free_queue(queue);
    }
}
