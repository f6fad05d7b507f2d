// Zones for the calls that wait for the GPU. One with no timeout only asks, and gets none.
#include "hooks/vulkan/linux/queues.h"

static VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences,
                                VkBool32 wait_all, uint64_t timeout) {
    const layer_device *device = device_of(handle);
    if (!timeout) return device->WaitForFences(handle, count, fences, wait_all, timeout);
    VULKAN_ZONE(zone, vkWaitForFences);
    judder_zone_int(zone, "count", count);
    if (!device->timing) return device->WaitForFences(handle, count, fences, wait_all, timeout);
    VkResult result = judder_vk_wait_for_fences(device->timing, count, fences, wait_all, timeout);
    collect_results(device);
    return result;
}

static VkResult wait_semaphores(VkDevice handle, const VkSemaphoreWaitInfo *info,
                                uint64_t timeout) {
    const layer_device *device = device_of(handle);
    if (!timeout) return device->WaitSemaphores(handle, info, timeout);
    VULKAN_ZONE(zone, vkWaitSemaphores);
    judder_zone_int(zone, "count", info->semaphoreCount);
    if (!device->timing) return device->WaitSemaphores(handle, info, timeout);
    VkResult result = judder_vk_wait_semaphores(device->timing, info, timeout);
    collect_results(device);
    return result;
}

static VkResult wait_for_queue(VkQueue handle) {
    const layer_device *device = device_of(handle);
    VULKAN_ZONE(zone, vkQueueWaitIdle);
    int64_t since = judder_now_ns();
    VkResult result = device->QueueWaitIdle(handle);
    collect_after_waiting(device, handle, since);
    return result;
}

static VkResult wait_for_device(VkDevice handle) {
    const layer_device *device = device_of(handle);
    VULKAN_ZONE(zone, vkDeviceWaitIdle);
    int64_t since = judder_now_ns();
    VkResult result = device->DeviceWaitIdle(handle);
    collect_after_waiting(device, NULL, since);
    return result;
}

// Lavapipe waits whether or not it is asked to.
static VkResult get_query_results(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
                                  size_t size, void *data, VkDeviceSize stride,
                                  VkQueryResultFlags flags) {
    const layer_device *device = device_of(handle);
    if (!(flags & VK_QUERY_RESULT_WAIT_BIT) && !device->is_software)
        return device->GetQueryPoolResults(handle, pool, first, count, size, data, stride, flags);
    VULKAN_ZONE(zone, vkGetQueryPoolResults);
    judder_zone_int(zone, "count", count);
    int64_t since = judder_now_ns();
    VkResult result =
        device->GetQueryPoolResults(handle, pool, first, count, size, data, stride, flags);
    collect_after_waiting(device, NULL, since);
    return result;
}

const intercept wait_intercepts[] = {
    INTERCEPT(WaitForFences, wait_for_fences),         INTERCEPT(WaitSemaphores, wait_semaphores),
    INTERCEPT(QueueWaitIdle, wait_for_queue),          INTERCEPT(DeviceWaitIdle, wait_for_device),
    INTERCEPT(GetQueryPoolResults, get_query_results), {0}};
