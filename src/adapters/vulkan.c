// The Vulkan adapter: setting up and tearing down.
#include <stdio.h>

#include "vulkan_private.h"

enum { DEFAULT_ZONES = 2048, DEFAULT_BATCHES = 256, SLOT_LIMIT = 1 << 20 };

// A device has the functions of an extension only if that is enabled, so those come first: it may
// have the core ones of a version that the program has not asked for, and so must not call.
static const char *const suffixes[] = {"KHR", "EXT", ""};
enum { EXTENSION_SUFFIXES = 2, DOMAIN_LIMIT = 16 };

static const char *name_with(char full[NAME_SIZE], const char *name, size_t suffix) {
    snprintf(full, NAME_SIZE, "vk%s%s", name, suffixes[suffix]);
    return full;
}

static PFN_vkVoidFunction load_any(PFN_vkGetDeviceProcAddr load, VkDevice device,
                                   const char *name) {
    char full[NAME_SIZE];
    PFN_vkVoidFunction found = NULL;
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes && !found; i++)
        found = load(device, name_with(full, name, i));
    return found;
}

// NULL unless the extension is enabled, and offers the device's own clock.
static PFN_vkVoidFunction load_calibration(const judder_vk_options *options,
                                           PFN_vkGetDeviceProcAddr load) {
    char full[NAME_SIZE];
    for (size_t i = 0; i < EXTENSION_SUFFIXES; i++) {
        PFN_vkVoidFunction found =
            load(options->device, name_with(full, "GetCalibratedTimestamps", i));
        PFN_vkVoidFunction list = options->get_instance_proc_addr(
            options->instance, name_with(full, "GetPhysicalDeviceCalibrateableTimeDomains", i));
        VkTimeDomainEXT domains[DOMAIN_LIMIT];
        uint32_t count = DOMAIN_LIMIT;
        if (!found || !list ||
            ((PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT)list)(options->physical_device,
                                                                       &count, domains) < 0)
            continue;
        while (count--)
            if (domains[count] == VK_TIME_DOMAIN_DEVICE_EXT) return found;
    }
    return NULL;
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
    vk->GetCalibratedTimestampsEXT =
        (PFN_vkGetCalibratedTimestampsEXT)load_calibration(options, load);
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
    // What a call that fails leaves in its handle is undefined.
    if (vk->CreateQueryPool(device, &queries, NULL, &queue->queries))
        queue->queries = VK_NULL_HANDLE;
    if (vk->CreateCommandPool(device, &pool, NULL, &queue->command_pool))
        queue->command_pool = VK_NULL_HANDLE;
    if (vk->CreateFence(device, &fence, NULL, &queue->reset_done))
        queue->reset_done = VK_NULL_HANDLE;
    if (!queue->slots || !queue->queries || !queue->command_pool || !queue->reset_done)
        return false;
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = queue->command_pool,
                                          .commandBufferCount = 1};
    return vk->AllocateCommandBuffers(device, &buffer, &queue->reset_commands) == VK_SUCCESS;
}

// Leaves a queue that has no slots, and so times nothing.
static void destroy_objects(judder_vk_queue *queue) {
    judder_vk *vk = queue->vk;
    vk->DestroyFence(vk->options.device, queue->reset_done, NULL);
    vk->DestroyCommandPool(vk->options.device, queue->command_pool, NULL);
    vk->DestroyQueryPool(vk->options.device, queue->queries, NULL);
    for (uint32_t i = 0; queue->slots && i < queue->batches.count; i++) free(queue->slots[i].steps);
    free(queue->slots);
    *queue = (judder_vk_queue){
        .vk = vk, .handle = queue->handle, .track = queue->track, .clock = queue->clock};
}

judder_vk_queue *jd_vk_add_observed_queue(judder_vk *vk, VkQueue handle, uint32_t family,
                                          const char *name, queue_observer observer) {
    VkQueueFamilyProperties families[FAMILY_LIMIT];
    uint32_t count = FAMILY_LIMIT;
    vk->GetPhysicalDeviceQueueFamilyProperties(vk->options.physical_device, &count, families);
    judder_vk_queue *queue = family < count ? calloc(1, sizeof *queue) : NULL;
    if (!queue) return NULL;

    uint32_t bits = families[family].timestampValidBits;
    bool resets_itself =
        families[family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
    queue->resets_on_host = vk->ResetQueryPool && !(resets_itself && observer.avoids_host_reset);
    bool can_reset = resets_itself || queue->resets_on_host;
    queue->observer = observer;
    queue->results.name = "query results";
    queue->vk = vk;
    queue->handle = handle;
    queue->track = judder_gpu_queue_create(vk->options.gpu, name);
    queue->clock = judder_gpu_clock_create(queue->track, vk->tick_ns, bits);
    // No other thread knows of the queue yet, so this can wait without the lock. The program needs
    // the queue for its submissions, whether or not they can be timed.
    if (bits && can_reset && !(create_objects(queue, family) && jd_vk_prepare_queue(queue)))
        destroy_objects(queue);
    lock_take(&vk->lock);
    queue->next = vk->queues;
    vk->queues = queue;
    lock_release(&vk->lock);
    return queue;
}

judder_vk_queue *judder_vk_add_queue(judder_vk *vk, VkQueue handle, uint32_t family,
                                     const char *name) {
    return jd_vk_add_observed_queue(vk, handle, family, name, (queue_observer){0});
}

void judder_vk_destroy(judder_vk *vk) {
    if (!vk) return;
    for (judder_vk_queue *queue = vk->queues; queue; queue = queue->next)
        vk->QueueWaitIdle(queue->handle);
    judder_vk_collect(vk);
    for (judder_vk_queue *queue = vk->queues, *next; queue; queue = next) {
        next = queue->next;
        destroy_objects(queue);
        judder_gpu_clock_destroy(queue->clock);
        free(queue);
    }
    lock_destroy(&vk->lock);
    free(vk->syncs);
    free(vk);
}
