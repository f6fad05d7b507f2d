// The Vulkan adapter: setting up and tearing down.
#include <stdio.h>

#include "vulkan_private.h"

enum { DEFAULT_ZONES = 2048, DEFAULT_BATCHES = 256, SLOT_LIMIT = 1 << 20, FAMILY_LIMIT = 64 };

// Loaders give NULL for the functions of an extension that the device has not enabled.
static PFN_vkVoidFunction load_any(PFN_vkGetDeviceProcAddr load, VkDevice device,
                                   const char *name) {
    static const char *const suffixes[] = {"", "KHR", "EXT"};
    PFN_vkVoidFunction found = NULL;
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes && !found; i++) {
        char full[NAME_SIZE];
        snprintf(full, sizeof full, "vk%s%s", name, suffixes[i]);
        found = load(device, full);
    }
    return found;
}

static bool load_functions(judder_vk *vk) {
    const judder_vk_options *options = &vk->options;
#define OF_INSTANCE(name)                                                                          \
    ((PFN_vk##name)options->get_instance_proc_addr(options->instance, "vk" #name))
    PFN_vkGetDeviceProcAddr load = OF_INSTANCE(GetDeviceProcAddr);
    PFN_vkGetPhysicalDeviceProperties get_properties = OF_INSTANCE(GetPhysicalDeviceProperties);
    vk->GetPhysicalDeviceQueueFamilyProperties =
        OF_INSTANCE(GetPhysicalDeviceQueueFamilyProperties);
    if (!load || !get_properties || !vk->GetPhysicalDeviceQueueFamilyProperties) return false;
    VkPhysicalDeviceProperties properties;
    get_properties(options->physical_device, &properties);
    vk->tick_ns = properties.limits.timestampPeriod;

    bool has_all = true;
#define LOAD(name) vk->name = (PFN_vk##name)load_any(load, options->device, #name);
#define REQUIRE(name) LOAD(name) has_all &= vk->name != NULL;
    CORE_FUNCTIONS(REQUIRE)
    LATER_FUNCTIONS(LOAD)
    vk->GetCalibratedTimestampsEXT = (PFN_vkGetCalibratedTimestampsEXT)load_any(
        load, options->device, "GetCalibratedTimestamps");
    if (!options->has_host_query_reset) vk->ResetQueryPool = NULL;
    return has_all;
}

judder_vk *judder_vk_create_(const judder_vk_options *given, size_t size) {
    judder_vk_options options;
    copy_options(&options, sizeof options, given, size);
    judder_vk *vk = options.get_instance_proc_addr ? calloc(1, sizeof *vk) : NULL;
    if (!vk) return NULL;
    vk->options = options;
    if (!load_functions(vk)) {
        free(vk);
        return NULL;
    }
    lock_create(&vk->lock);
    return vk;
}

static slot_range range_of(uint32_t first, uint32_t wanted, uint32_t by_default) {
    uint32_t count = !wanted ? by_default : wanted < SLOT_LIMIT ? wanted : SLOT_LIMIT;
    return (slot_range){first, count, .used = count};
}

static bool create_objects(judder_vk_queue *queue, uint32_t family) {
    judder_vk *vk = queue->vk;
    VkDevice device = vk->options.device;
    queue->batches = range_of(0, vk->options.max_batches, DEFAULT_BATCHES);
    queue->zones = range_of(queue->batches.count, vk->options.max_zones, DEFAULT_ZONES);
    uint32_t slots = queue->batches.count + queue->zones.count;
    queue->slots = calloc(slots, sizeof *queue->slots);

    VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2 * slots};
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!queue->slots || vk->CreateQueryPool(device, &queries, NULL, &queue->queries) ||
        vk->CreateCommandPool(device, &pool, NULL, &queue->command_pool) ||
        vk->CreateFence(device, &fence, NULL, &queue->reset_done))
        return false;
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = queue->command_pool,
                                          .commandBufferCount = 1};
    return vk->AllocateCommandBuffers(device, &buffer, &queue->reset_commands) == VK_SUCCESS;
}

static void free_queue(judder_vk_queue *queue) {
    judder_vk *vk = queue->vk;
    vk->DestroyFence(vk->options.device, queue->reset_done, NULL);
    vk->DestroyCommandPool(vk->options.device, queue->command_pool, NULL);
    vk->DestroyQueryPool(vk->options.device, queue->queries, NULL);
    for (uint32_t i = 0; queue->slots && i < queue->batches.count; i++) free(queue->slots[i].steps);
    free(queue->slots);
    judder_gpu_clock_destroy(queue->clock);
    free(queue);
}

judder_vk_queue *judder_vk_add_queue(judder_vk *vk, VkQueue handle, uint32_t family,
                                     const char *name) {
    VkQueueFamilyProperties families[FAMILY_LIMIT];
    uint32_t count = FAMILY_LIMIT;
    vk->GetPhysicalDeviceQueueFamilyProperties(vk->options.physical_device, &count, families);
    judder_vk_queue *queue = family < count ? calloc(1, sizeof *queue) : NULL;
    if (!queue) return NULL;

    uint32_t bits = families[family].timestampValidBits;
    bool can_reset = vk->ResetQueryPool ||
                     families[family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
    queue->vk = vk;
    queue->handle = handle;
    queue->track = judder_gpu_queue_create(vk->options.gpu, name);
    queue->clock = judder_gpu_clock_create(queue->track, vk->tick_ns, bits);
    queue->tick_mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    // No other thread knows of the queue yet, so this can wait without the lock.
    if (bits && can_reset && !(create_objects(queue, family) && jd_vk_prepare_queue(queue))) {
        free_queue(queue);
        return NULL;
    }
    lock_take(&vk->lock);
    queue->next = vk->queues;
    vk->queues = queue;
    lock_release(&vk->lock);
    return queue;
}

void judder_vk_destroy(judder_vk *vk) {
    if (!vk) return;
    for (judder_vk_queue *queue = vk->queues; queue; queue = queue->next)
        vk->QueueWaitIdle(queue->handle);
    judder_vk_collect(vk);
    for (judder_vk_queue *queue = vk->queues, *next; queue; queue = next) {
        next = queue->next;
        free_queue(queue);
    }
    lock_destroy(&vk->lock);
    free(vk->syncs);
    free(vk);
}
