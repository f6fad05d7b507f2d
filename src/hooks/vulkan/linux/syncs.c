// Tells the adapter of the program's fences and semaphores. It leaves out those that may be
// signalled out of sight, since a wait for one would seem to last until the next signal.
#include "hooks/vulkan/linux/queues.h"

static VkResult create_fence(VkDevice handle, const VkFenceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkFence *made) {
    const layer_device *device = device_of(handle);
    VkResult result = device->CreateFence(handle, info, allocator, made);
    if (result == VK_SUCCESS) judder_vk_name_fence(device->timing, *made, "VkFence");
    return result;
}

static void destroy_fence(VkDevice handle, VkFence fence, const VkAllocationCallbacks *allocator) {
    const layer_device *device = device_of(handle);
    judder_vk_name_fence(device->timing, fence, NULL);
    device->DestroyFence(handle, fence, allocator);
}

static VkResult create_semaphore(VkDevice handle, const VkSemaphoreCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkSemaphore *made) {
    const layer_device *device = device_of(handle);
    VkResult result = device->CreateSemaphore(handle, info, allocator, made);
    if (result != VK_SUCCESS) return result;
    const VkSemaphoreTypeCreateInfo *type =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    if (!type || type->semaphoreType == VK_SEMAPHORE_TYPE_BINARY)
        judder_vk_name_binary(device->timing, *made, "VkSemaphore");
    else if (!find_in_chain(info->pNext, VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO))
        judder_vk_name_timeline(device->timing, *made, "VkSemaphore");
    return result;
}

static void forget_semaphore(const layer_device *device, VkSemaphore semaphore) {
    judder_vk_name_binary(device->timing, semaphore, NULL);
}

static void destroy_semaphore(VkDevice handle, VkSemaphore semaphore,
                              const VkAllocationCallbacks *allocator) {
    const layer_device *device = device_of(handle);
    forget_semaphore(device, semaphore);
    device->DestroySemaphore(handle, semaphore, allocator);
}

static VkResult import_semaphore(VkDevice handle, const VkImportSemaphoreFdInfoKHR *info) {
    const layer_device *device = device_of(handle);
    forget_semaphore(device, info->semaphore);
    return device->ImportSemaphoreFdKHR(handle, info);
}

static VkResult bind_sparse(VkQueue handle, uint32_t count, const VkBindSparseInfo *batches,
                            VkFence fence) {
    const layer_device *device = device_of(handle);
    use_queue(device, handle);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < batches[i].signalSemaphoreCount; k++)
            forget_semaphore(device, batches[i].pSignalSemaphores[k]);
    return device->QueueBindSparse(handle, count, batches, fence);
}

static VkResult signal_semaphore(VkDevice handle, const VkSemaphoreSignalInfo *info) {
    return judder_vk_signal_semaphore(device_of(handle)->timing, info);
}

const intercept sync_intercepts[] = {INTERCEPT(CreateFence, create_fence),
                                     INTERCEPT(DestroyFence, destroy_fence),
                                     INTERCEPT(CreateSemaphore, create_semaphore),
                                     INTERCEPT(DestroySemaphore, destroy_semaphore),
                                     INTERCEPT(ImportSemaphoreFdKHR, import_semaphore),
                                     INTERCEPT(QueueBindSparse, bind_sparse),
                                     INTERCEPT(SignalSemaphore, signal_semaphore),
                                     {0}};
