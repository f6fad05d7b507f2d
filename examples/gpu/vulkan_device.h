// Vulkan's boilerplate for a compute shader over one buffer. Nothing here concerns Judder.
#ifndef JUDDER_EXAMPLES_GPU_VULKAN_DEVICE_H
#define JUDDER_EXAMPLES_GPU_VULKAN_DEVICE_H

#include <stdbool.h>

#include <vulkan/vulkan_core.h>

enum { PIXELS = 256 * 256, GROUP_SIZE = 64 };

typedef struct {
    float span;
    uint32_t iterations, shades;
} pass;

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkCommandPool pool;

    VkBuffer buffer;
    VkDeviceMemory memory;
    const uint32_t *pixels;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool set_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} gpu;

// A basic device has timeline semaphores and no more. Any other also has synchronization2,
// hostQueryReset, and calibrated timestamps if it can.
gpu open_gpu(bool is_basic);
// Records one pass over the buffer, and a barrier that shows it to later passes and to the host.
void dispatch(const gpu *self, VkCommandBuffer commands, pass constants);
void close_gpu(gpu *self);

#endif
