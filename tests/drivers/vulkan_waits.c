// The rarer paths of the Vulkan adapter. It starts with the system "gpu" switched off.
#include <judder/judder_vulkan.h>

#include "load.h"
#include "vulkan_device.h"

enum { MAX_BATCHES = 4 };

static gpu device;
static judder_vk *vk;
static judder_vk_queue *queue;

static VkSemaphore make_timeline(const char *name, uint64_t initial) {
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                      VK_SEMAPHORE_TYPE_TIMELINE, initial};
    VkSemaphoreCreateInfo wanted = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0};
    VkSemaphore made;
    CHECK(!vkCreateSemaphore(device.device, &wanted, NULL, &made));
    judder_vk_name_timeline(vk, made, name);
    return made;
}

// One submission, with a batch for each value. The first has `commands`, if there are any.
static void signal_values(VkSemaphore timeline, uint64_t first, uint32_t count,
                          VkCommandBuffer commands) {
    uint64_t values[2 * MAX_BATCHES];
    VkTimelineSemaphoreSubmitInfo signals[2 * MAX_BATCHES];
    VkSubmitInfo batches[2 * MAX_BATCHES];
    for (uint32_t i = 0; i < count; i++) {
        values[i] = first + i;
        signals[i] = (VkTimelineSemaphoreSubmitInfo){
            VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, 0, NULL, 1, &values[i]};
        batches[i] = (VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                    &signals[i],
                                    0,
                                    NULL,
                                    NULL,
                                    !i && commands,
                                    &commands,
                                    1,
                                    &timeline};
    }
    CHECK(!judder_vk_queue_submit(queue, count, batches, VK_NULL_HANDLE));
}

static VkResult wait_for(VkSemaphore timeline, uint64_t value, uint64_t timeout) {
    VkSemaphoreWaitInfo wait = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &value};
    VkResult result = judder_vk_wait_semaphores(vk, &wait, timeout);
    judder_vk_collect(vk);
    return result;
}

static void record_zone(VkCommandBuffer commands, const char *name) {
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(!vkBeginCommandBuffer(commands, &begin));
    judder_vk_end(queue, commands, judder_vk_begin(queue, commands, name));
    CHECK(!vkEndCommandBuffer(commands));
}

int main(int argc, char **argv) {
    bool is_basic = parse_load(argc, argv).is_basic;
    device = open_gpu(is_basic);
    vk = judder_vk_create(&(judder_vk_options){
        vkGetInstanceProcAddr, device.instance, device.physical, device.device, .max_zones = 1,
        .max_batches = MAX_BATCHES, .has_host_query_reset = !is_basic});
    CHECK(vk && !judder_vk_add_queue(vk, device.queue, 1000, "no such family"));
    queue = judder_vk_add_queue(vk, device.queue, device.family, "Queue");
    VkSemaphore steps = make_timeline("steps", 5), idle = make_timeline("idle", 0);

    // Waits for values that were reached out of sight are left out.
    signal_values(steps, 6, 1, NULL);
    judder_system_switch("gpu", 1);
    CHECK(!wait_for(steps, 5, UINT64_MAX) && !wait_for(steps, 6, UINT64_MAX));

    // The one slot for zones comes back from a buffer that is dropped.
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = device.pool, .commandBufferCount = 1};
    CHECK(!vkAllocateCommandBuffers(device.device, &one, &commands));
    record_zone(commands, "dropped");
    judder_vk_discard(queue, commands);
    record_zone(commands, "kept");

    // Two batches too many still run.
    signal_values(steps, 7, MAX_BATCHES + 2, commands);
    CHECK(!wait_for(steps, 7 + MAX_BATCHES + 1, UINT64_MAX));

    // A wait that times out was not released, and one for any is only for what came.
    CHECK(wait_for(idle, 1, 1000) == VK_TIMEOUT);
    CHECK(!judder_vk_signal_semaphore(
        vk, &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, steps, 20}));
    VkSemaphoreWaitInfo any = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                               NULL,
                               VK_SEMAPHORE_WAIT_ANY_BIT,
                               2,
                               (VkSemaphore[]){idle, steps},
                               (uint64_t[]){1, 15}};
    CHECK(!judder_vk_wait_semaphores(vk, &any, UINT64_MAX));
    judder_vk_name_timeline(vk, steps, NULL);
    CHECK(!wait_for(steps, 20, UINT64_MAX));

    judder_vk_destroy(vk);
    vkDestroySemaphore(device.device, steps, NULL);
    vkDestroySemaphore(device.device, idle, NULL);
    close_gpu(&device);
    return 0;
}
