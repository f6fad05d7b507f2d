// A Vulkan program with no marks: unmarked_vulkan SCENARIO.
#ifndef JUDDER_TESTS_PROGRAMS_VULKAN_DEVICE_H
#define JUDDER_TESTS_PROGRAMS_VULKAN_DEVICE_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#define NEED(condition) need(condition, #condition)
#define CALL(call) need((call) >= VK_SUCCESS, #call)
void need(bool holds, const char *what);

enum { BUFFER_BYTES = 8 << 20 };

typedef struct {
    VkDevice handle;
    VkQueue queue;
    VkCommandPool pool;
    VkFence fence;
    VkBuffer buffer;
    VkDeviceMemory memory;
    const uint32_t *words; // of the buffer
} device;

extern VkInstance instance;

device open_device(void);
void close_device(const device *gpu);

VkCommandBuffer allocate_commands(const device *gpu, VkCommandBufferLevel level);
// A primary one, which may be submitted any number of times at once.
VkCommandBuffer begin_commands(const device *gpu);
void fill_buffer(const device *gpu, VkCommandBuffer commands, int times, uint32_t value);
void submit(const device *gpu, VkCommandBuffer commands, VkFence fence);
void await_fence(const device *gpu);

void run_labels(void);
void run_labels_and_gate(void);
void run_transfers(void);
void run_windows(void);
void run_verdicts(void);
void run_colors(void);

#endif
