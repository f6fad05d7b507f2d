// The Vulkan adapter on a driver that does what the specification allows and lavapipe does not.
#include <judder/judder_vulkan.h>

#include "load.h"
#include "vulkan_device.h"

static gpu device;
static bool has_room_for_queries, is_lost;

static void forbidden(void) { abort(); }

static VkResult create_pool(VkDevice owner, const VkQueryPoolCreateInfo *wanted,
                            const VkAllocationCallbacks *allocator, VkQueryPool *pool) {
    if (has_room_for_queries) return vkCreateQueryPool(owner, wanted, allocator, pool);
    memset((void *)pool, 0x55, sizeof(VkQueryPool));
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult get_results(VkDevice owner, VkQueryPool pool, uint32_t first, uint32_t count,
                            size_t size, void *results, VkDeviceSize stride,
                            VkQueryResultFlags flags) {
    if (is_lost) return VK_ERROR_DEVICE_LOST;
    return vkGetQueryPoolResults(owner, pool, first, count, size, results, stride, flags);
}

static VkResult list_domains(VkPhysicalDevice physical, uint32_t *count, VkTimeDomainEXT *domains) {
    (void)physical;
    *count = 1;
    *domains = VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    return VK_SUCCESS;
}

// As for a program that has enabled an extension on a device where its functions are core too.
static PFN_vkVoidFunction of_device(VkDevice owner, const char *name) {
    if (!strcmp(name, "vkResetQueryPoolEXT")) return vkGetDeviceProcAddr(owner, "vkResetQueryPool");
    if (!strcmp(name, "vkResetQueryPool") || !strcmp(name, "vkGetCalibratedTimestampsEXT"))
        return forbidden;
    if (!strcmp(name, "vkCreateQueryPool")) return (PFN_vkVoidFunction)create_pool;
    if (!strcmp(name, "vkGetQueryPoolResults")) return (PFN_vkVoidFunction)get_results;
    return vkGetDeviceProcAddr(owner, name);
}

static PFN_vkVoidFunction of_instance(VkInstance instance, const char *name) {
    if (!strcmp(name, "vkGetDeviceProcAddr")) return (PFN_vkVoidFunction)of_device;
    if (strstr(name, "CalibrateableTimeDomains")) return (PFN_vkVoidFunction)list_domains;
    return vkGetInstanceProcAddr(instance, name);
}

static void run_zone(judder_vk_queue *queue, VkCommandBuffer commands, const char *name,
                     bool is_ended) {
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(!vkBeginCommandBuffer(commands, &begin));
    judder_vk_zone zone = judder_vk_begin(queue, commands, name);
    if (is_ended) judder_vk_end(queue, commands, zone);
    CHECK(!vkEndCommandBuffer(commands));
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
    CHECK(!judder_vk_queue_submit(queue, 1, &batch, VK_NULL_HANDLE) &&
          !vkQueueWaitIdle(device.queue));
}

int main(void) {
    device = open_gpu(false);
    judder_vk *vk = judder_vk_create(
        &(judder_vk_options){of_instance, device.instance, device.physical, device.device,
                             .max_zones = 1, .has_host_query_reset = VK_TRUE});
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = device.pool, .commandBufferCount = 1};
    CHECK(vk && !vkAllocateCommandBuffers(device.device, &one, &commands));

    judder_vk_queue *queue = judder_vk_add_queue(vk, device.queue, device.family, "Untimed");
    CHECK(queue);
    run_zone(queue, commands, "without queries", true);

    has_room_for_queries = true;
    queue = judder_vk_add_queue(vk, device.queue, device.family, "Timed");
    run_zone(queue, commands, "never ended", false);
    judder_vk_discard(queue, commands);
    run_zone(queue, commands, "kept", true);
    judder_vk_collect(vk);

    is_lost = true;
    run_zone(queue, commands, "lost with the device", true);
    judder_vk_destroy(vk);
    close_gpu(&device);
    return 0;
}
