// Draws a fractal with Vulkan, in two batches a frame. The first waits on a timeline semaphore for
// the CPU's inputs, the second on a binary one for the first, and the CPU on a fence for both.
//
//     judder record --view -- build/examples/gpu_vulkan
//
// With --basic it does without calibrated timestamps, hostQueryReset and vkQueueSubmit2.
#include <judder/judder_vulkan.h>

#include "load.h"
#include "vulkan_device.h"

typedef struct {
    gpu device;
    judder_vk *profiler;
    judder_vk_queue *queue;
    VkCommandBuffer clearing, drawing;
    VkSemaphore inputs, cleared;
    VkFence done;
} renderer;

static renderer open_renderer(const load *chosen) {
    renderer self = {.device = open_gpu(chosen->is_basic)};
    VkDevice device = self.device.device;
    self.profiler = judder_vk_create(&(judder_vk_options){
        .get_instance_proc_addr = vkGetInstanceProcAddr,
        .instance = self.device.instance,
        .physical_device = self.device.physical,
        .device = device,
        .max_zones = (uint32_t)chosen->queries / 2,
        .has_host_query_reset = !chosen->is_basic,
    });
    CHECK(self.profiler);
    self.queue =
        judder_vk_add_queue(self.profiler, self.device.queue, self.device.family, "Compute");
    CHECK(self.queue);

    VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = self.device.pool, .commandBufferCount = 1};
    VkSemaphoreTypeCreateInfo counts = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                        .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &counts, 0},
                          binary = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, NULL, 0};
    VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, NULL, 0};
    CHECK(!vkAllocateCommandBuffers(device, &one, &self.clearing));
    CHECK(!vkAllocateCommandBuffers(device, &one, &self.drawing));
    CHECK(!vkCreateSemaphore(device, &timeline, NULL, &self.inputs));
    CHECK(!vkCreateSemaphore(device, &binary, NULL, &self.cleared));
    CHECK(!vkCreateFence(device, &fence, NULL, &self.done));
    judder_vk_name_timeline(self.profiler, self.inputs, "inputs ready");
    judder_vk_name_binary(self.profiler, self.cleared, "cleared");
    judder_vk_name_fence(self.profiler, self.done, "frame done");
    return self;
}

static void record_pass(renderer *self, VkCommandBuffer commands, const char *name,
                        pass constants) {
    judder_vk_zone zone = judder_vk_begin(self->queue, commands, name);
    dispatch(&self->device, commands, constants);
    judder_vk_end(self->queue, commands, zone);
}

static void record_frame(renderer *self, float span, uint32_t iterations) {
    VkCommandBufferBeginInfo once = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    CHECK(!vkBeginCommandBuffer(self->clearing, &once));
    record_pass(self, self->clearing, "clear", (pass){0});
    CHECK(!vkEndCommandBuffer(self->clearing));

    CHECK(!vkBeginCommandBuffer(self->drawing, &once));
    judder_vk_zone scene = judder_vk_begin(self->queue, self->drawing, "scene");
    record_pass(self, self->drawing, "fractal", (pass){span, iterations, 0});
    record_pass(self, self->drawing, "shade", (pass){span, iterations, 1});
    judder_vk_end(self->queue, self->drawing, scene);
    CHECK(!vkEndCommandBuffer(self->drawing));
}

static void submit_clearing(renderer *self, uint64_t inputs) {
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .waitSemaphoreValueCount = 1,
                                            .pWaitSemaphoreValues = &inputs};
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          &values,
                          1,
                          &self->inputs,
                          &stage,
                          1,
                          &self->clearing,
                          1,
                          &self->cleared};
    CHECK(!judder_vk_queue_submit(self->queue, 1, &batch, VK_NULL_HANDLE));
}

static void submit_drawing(renderer *self, bool is_basic) {
    if (is_basic) {
        VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              NULL,
                              1,
                              &self->cleared,
                              &stage,
                              1,
                              &self->drawing,
                              0,
                              NULL};
        CHECK(!judder_vk_queue_submit(self->queue, 1, &batch, self->done));
        return;
    }
    VkSemaphoreSubmitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                  .semaphore = self->cleared,
                                  .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    VkCommandBufferSubmitInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                          .commandBuffer = self->drawing};
    VkSubmitInfo2 batch = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 1, &wait, 1, &commands, 0, NULL};
    CHECK(!judder_vk_queue_submit2(self->queue, 1, &batch, self->done));
}

static void submit_frame(renderer *self, const load *chosen, long frame, float span) {
    JUDDER_ZONE("submit");
    record_frame(self, span, (uint32_t)chosen->iterations);
    VkSemaphoreSignalInfo inputs = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, self->inputs,
                                    (uint64_t)frame + 1};
    submit_clearing(self, inputs.value);
    CHECK(!judder_vk_signal_semaphore(self->profiler, &inputs));
    submit_drawing(self, chosen->is_basic);
}

static void finish_frame(renderer *self) {
    JUDDER_ZONE("wait for the GPU");
    CHECK(!judder_vk_wait_for_fences(self->profiler, 1, &self->done, VK_TRUE, UINT64_MAX));
    CHECK(!vkResetFences(self->device.device, 1, &self->done));
}

int main(int argc, char **argv) {
    load chosen = parse_load(argc, argv);
    judder_thread_name("Main", NULL);
    renderer self = open_renderer(&chosen);

    // The CPU prepares each frame while the GPU draws the one before.
    float span = simulate(&chosen, 0);
    JUDDER_FRAME();
    for (long frame = 0; frame < chosen.frames; frame++) {
        submit_frame(&self, &chosen, frame, span);
        span = simulate(&chosen, frame + 1);
        finish_frame(&self);
        judder_vk_collect(self.profiler);
        JUDDER_FRAME();
    }
    long inside = 0;
    for (int i = 0; i < PIXELS; i++) inside += self.device.pixels[i] == 255;
    printf("%ld of %d pixels are in the set\n", inside, PIXELS);

    judder_vk_destroy(self.profiler);
    vkDestroyFence(self.device.device, self.done, NULL);
    vkDestroySemaphore(self.device.device, self.cleared, NULL);
    vkDestroySemaphore(self.device.device, self.inputs, NULL);
    close_gpu(&self.device);
    return 0;
}
