// Times Vulkan queues. Compile judder_vulkan.c with your program, or link
// libjudder_vulkan.a. It needs Vulkan 1.0, and links to nothing: it takes your loader.
//
// Submit and wait through the functions here, which do what Vulkan's of the same name do, and call
// judder_vk_collect() once a frame. They are as thread-safe as Vulkan's. While nothing records,
// they add no commands.
#ifndef JUDDER_JUDDER_VULKAN_H
#define JUDDER_JUDDER_VULKAN_H

#include <vulkan/vulkan_core.h>

#include "judder.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct judder_vk judder_vk;
typedef struct judder_vk_queue judder_vk_queue;

// The first four are needed. For the rest, zero means the default. Later versions may add fields.
typedef struct judder_vk_options {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;

    int gpu; // its number in the trace
    // How many may await collection on each queue: 2048 and 256. Further ones are counted as lost.
    uint32_t max_zones, max_batches;
    // Set it if the device has the feature hostQueryReset enabled. Only then can queues be timed
    // that do nothing but transfers.
    VkBool32 has_host_query_reset;
} judder_vk_options;

judder_vk *judder_vk_create_(const judder_vk_options *options, size_t size);

// Starts to time a device. Enable VK_EXT_calibrated_timestamps, or its KHR form, for the best
// times. Returns NULL if Vulkan fails.
JUDDER_WRAPPER_ judder_vk *judder_vk_create(const judder_vk_options *options) {
    return judder_vk_create_(options, sizeof *options);
}
// Gives a queue a track. It submits to the queue and waits for it, so call it while that is idle.
// One that cannot be timed still passes submissions on. Returns NULL if there is no such family, or
// memory has run out.
judder_vk_queue *judder_vk_add_queue(judder_vk *vk, VkQueue queue, uint32_t family,
                                     const char *name);
// Waits for the queues to be idle, and collects what is left.
void judder_vk_destroy(judder_vk *vk);

// Reports what the GPU has finished. It waits for nothing.
void judder_vk_collect(judder_vk *vk);

// ---- Zones
//
// A command buffer with zones must be submitted to their queue, and once for each recording of it.
// They cannot begin or end inside a render pass with multiview.

typedef struct judder_vk_zone {
    uint32_t slot_;
} judder_vk_zone;

// Begins a zone in a command buffer, named by up to 63 bytes.
judder_vk_zone judder_vk_begin(judder_vk_queue *queue, VkCommandBuffer commands, const char *name);
// Ends it, in the same command buffer.
void judder_vk_end(judder_vk_queue *queue, VkCommandBuffer commands, judder_vk_zone zone);
// Frees the zones of a command buffer that was recorded and will not be submitted after all.
void judder_vk_discard(judder_vk_queue *queue, VkCommandBuffer commands);

// ---- Submitting and waiting
//
// The trace shows the semaphores and fences that have been named. Name each when you create it, and
// give it a NULL name when you destroy it.

// Names a binary semaphore.
void judder_vk_name_binary(judder_vk *vk, VkSemaphore semaphore, const char *name);
// Names a timeline semaphore.
void judder_vk_name_timeline(judder_vk *vk, VkSemaphore semaphore, const char *name);
// Names a VkFence.
void judder_vk_name_fence(judder_vk *vk, VkFence fence, const char *name);

// vkQueueSubmit, which times each batch and records its waits and signals.
VkResult judder_vk_queue_submit(judder_vk_queue *queue, uint32_t count, const VkSubmitInfo *batches,
                                VkFence fence);
// The same for vkQueueSubmit2.
VkResult judder_vk_queue_submit2(judder_vk_queue *queue, uint32_t count,
                                 const VkSubmitInfo2 *batches, VkFence fence);
// vkWaitForFences, as waits of the calling thread.
VkResult judder_vk_wait_for_fences(judder_vk *vk, uint32_t count, const VkFence *fences,
                                   VkBool32 wait_all, uint64_t timeout);
// The same for vkWaitSemaphores.
VkResult judder_vk_wait_semaphores(judder_vk *vk, const VkSemaphoreWaitInfo *wait,
                                   uint64_t timeout);
// vkSignalSemaphore, as a signal of the calling thread.
VkResult judder_vk_signal_semaphore(judder_vk *vk, const VkSemaphoreSignalInfo *signal);

#ifdef __cplusplus
}
#endif

#endif
