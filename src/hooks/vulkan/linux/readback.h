// Memory that a queue copies timestamps into, and that the host reads with no call to the driver.
#ifndef JUDDER_HOOKS_VULKAN_LINUX_READBACK_H
#define JUDDER_HOOKS_VULKAN_LINUX_READBACK_H

#include "hooks/vulkan/linux/layer.h"

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint64_t *words; // zeroed at first
    size_t capacity;
} readback;

// After a failure it is zeroed.
bool create_readback(const layer_device *device, size_t words, readback *made);
// It takes a zeroed one, and leaves one.
void destroy_readback(const layer_device *device, readback *old);

// The queue waits for these queries, so each must have been written.
void copy_timestamps(const layer_device *device, VkCommandBuffer commands, VkQueryPool pool,
                     uint32_t first, uint32_t count, const readback *to, size_t word);
// Shows the copies so far to the host, and puts later ones after them.
void publish_copies(const layer_device *device, VkCommandBuffer commands);

#endif
