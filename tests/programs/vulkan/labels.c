// Scenarios with no window: debug labels wherever they may lie, and plain transfers.
#include "device.h"

#define DEBUG(name) ((PFN_vk##name##EXT)vkGetInstanceProcAddr(instance, "vk" #name "EXT"))
#define LABEL(name)                                                                                \
    (&(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = (name)})

static void begin_label(VkCommandBuffer commands, const char *name) {
    DEBUG(CmdBeginDebugUtilsLabel)(commands, LABEL(name));
}

static void end_label(VkCommandBuffer commands) { DEBUG(CmdEndDebugUtilsLabel)(commands); }

static void put_label(VkCommandBuffer commands, const char *name) {
    begin_label(commands, name);
    end_label(commands);
}

static void name_object(const device *gpu, VkObjectType type, const void *handle,
                        const char *name) {
    VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                          type, (uintptr_t)handle, name};
    CALL(DEBUG(SetDebugUtilsObjectName)(gpu->handle, &info));
}

static void finish(const device *gpu, VkCommandBuffer commands) {
    CALL(vkEndCommandBuffer(commands));
    submit(gpu, commands, gpu->fence);
    await_fence(gpu);
}

static VkCommandBuffer record_scene(const device *gpu) {
    VkCommandBuffer commands = begin_commands(gpu);
    begin_label(commands, "scene");
    begin_label(commands, "heavy");
    fill_buffer(gpu, commands, 4, 7);
    end_label(commands);
    put_label(commands, "light");
    end_label(commands);
    CALL(vkEndCommandBuffer(commands));
    return commands;
}

// Six runs, of which five are pending at once.
static void repeat_scene(const device *gpu) {
    VkCommandBuffer scene = record_scene(gpu);
    VkCommandBufferSubmitInfo item = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                      .commandBuffer = scene};
    VkCommandBufferSubmitInfo twice[] = {item, item};
    VkSubmitInfo2 batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .commandBufferInfoCount = 2,
                           .pCommandBufferInfos = twice};
    DEBUG(QueueBeginDebugUtilsLabel)(gpu->queue, LABEL("five scenes"));
    for (int i = 0; i < 3; i++) submit(gpu, scene, VK_NULL_HANDLE);
    CALL(vkQueueSubmit2(gpu->queue, 1, &batch, gpu->fence));
    DEBUG(QueueEndDebugUtilsLabel)(gpu->queue);
    await_fence(gpu);
    NEED(gpu->words[BUFFER_BYTES / 4 - 1] == 7);

    VkDeviceGroupSubmitInfo group = {VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                     .commandBufferCount = 1,
                                     .pCommandBufferDeviceMasks = &(uint32_t){1}};
    VkSubmitInfo grouped = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &group, .commandBufferCount = 1,
                            .pCommandBuffers = &scene};
    CALL(vkQueueSubmit(gpu->queue, 1, &grouped, VK_NULL_HANDLE));
    CALL(vkQueueWaitIdle(gpu->queue));
    vkFreeCommandBuffers(gpu->handle, gpu->pool, 1, &scene);
}

static void span_submissions(const device *gpu) {
    VkCommandBuffer first = begin_commands(gpu), second = begin_commands(gpu);
    begin_label(first, "spanning");
    finish(gpu, first);
    for (int i = 0; i < 40; i++) put_label(second, "one of many");
    end_label(second);
    finish(gpu, second);
}

static VkRenderPass create_stereo_pass(const device *gpu) {
    VkRenderPassMultiviewCreateInfo views = {VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                             .subpassCount = 2, .pViewMasks = (uint32_t[]){3, 3}};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, &views,
                                   .subpassCount = 2, .pSubpasses = (VkSubpassDescription[2]){{0}}};
    VkRenderPass pass;
    CALL(vkCreateRenderPass(gpu->handle, &info, NULL, &pass));
    return pass;
}

static void draw_in_stereo(const device *gpu) {
    VkRenderPass pass = create_stereo_pass(gpu);
    VkFramebufferCreateInfo target = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, .renderPass = pass,
                                      .width = 8, .height = 8, .layers = 1};
    VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = pass,
                                   .renderArea.extent = {8, 8}};
    CALL(vkCreateFramebuffer(gpu->handle, &target, NULL, &begin.framebuffer));

    VkCommandBuffer secondary = allocate_commands(gpu, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    VkCommandBufferInheritanceInfo inherited = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                .renderPass = pass, .subpass = 1};
    VkCommandBufferBeginInfo inside = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                       VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                       &inherited};
    CALL(vkBeginCommandBuffer(secondary, &inside));
    put_label(secondary, "secondary");
    CALL(vkEndCommandBuffer(secondary));

    VkCommandBuffer commands = allocate_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBufferBeginInfo plain = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    for (int recording = 0; recording < 2; recording++) {
        CALL(vkBeginCommandBuffer(commands, &plain));
        begin_label(commands, "stereo");
        vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
        put_label(commands, "both eyes");
        vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
        vkCmdExecuteCommands(commands, 1, &secondary);
        vkCmdEndRenderPass(commands);
        end_label(commands);
        finish(gpu, commands);
    }
    vkDestroyFramebuffer(gpu->handle, begin.framebuffer, NULL);
    vkDestroyRenderPass(gpu->handle, pass, NULL);
}

static void split_pass(const device *gpu) {
    VkRenderingInfo part = {VK_STRUCTURE_TYPE_RENDERING_INFO, .flags = VK_RENDERING_SUSPENDING_BIT,
                            .renderArea.extent = {8, 8}, .layerCount = 1};
    VkCommandBuffer commands = begin_commands(gpu);
    begin_label(commands, "split pass");
    vkCmdBeginRendering(commands, &part);
    vkCmdEndRendering(commands);
    put_label(commands, "while suspended");
    part.flags = VK_RENDERING_RESUMING_BIT;
    vkCmdBeginRendering(commands, &part);
    vkCmdEndRendering(commands);
    end_label(commands);
    finish(gpu, commands);
}

// The queue waits for a signal that the host gives only after other calls.
static void wait_before_signal(const device *gpu) {
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0};
    VkSemaphore gate;
    CALL(vkCreateSemaphore(gpu->handle, &info, NULL, &gate));
    name_object(gpu, VK_OBJECT_TYPE_SEMAPHORE, gate, "gate");
    VkSemaphoreSubmitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, .semaphore = gate,
                                  .value = 1, .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    VkSubmitInfo2 batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .waitSemaphoreInfoCount = 1,
                           .pWaitSemaphoreInfos = &wait};
    CALL(vkQueueSubmit2(gpu->queue, 1, &batch, gpu->fence));
    NEED(vkWaitForFences(gpu->handle, 1, &gpu->fence, VK_TRUE, 2000000) == VK_TIMEOUT);
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, gate, 1};
    CALL(vkSignalSemaphore(gpu->handle, &signal));
    await_fence(gpu);
    vkDestroySemaphore(gpu->handle, gate, NULL);
}

static void transfer(const device *gpu, int times) {
    VkCommandBuffer commands = begin_commands(gpu);
    begin_label(commands, "upload");
    fill_buffer(gpu, commands, 1, 9);
    end_label(commands);
    CALL(vkEndCommandBuffer(commands));
    while (times--) {
        submit(gpu, commands, gpu->fence);
        await_fence(gpu);
    }
    NEED(gpu->words[0] == 9);
}

static void run_with_labels(bool has_gate) {
    device gpu = open_device(), other = open_device();
    name_object(&gpu, VK_OBJECT_TYPE_QUEUE, gpu.queue, "Render");
    name_object(&gpu, VK_OBJECT_TYPE_FENCE, gpu.fence, "rendered");
    repeat_scene(&gpu);
    span_submissions(&gpu);
    draw_in_stereo(&gpu);
    split_pass(&gpu);
    if (has_gate) wait_before_signal(&gpu);
    transfer(&other, 1);
    close_device(&gpu);
    close_device(&other);
}

void run_labels(void) { run_with_labels(false); }

void run_labels_and_gate(void) { run_with_labels(true); }

void run_transfers(void) {
    device gpu = open_device();
    transfer(&gpu, 5);
    close_device(&gpu);
}
