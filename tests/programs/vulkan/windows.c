// Scenarios with frames.
#include <stdio.h>
#include <time.h>
#include <xcb/xcb.h>

#include "device.h"

#include <vulkan/vulkan_xcb.h>

// long.comp, as the build compiles it.
extern const uint32_t long_code[];
extern const size_t long_size;

enum { SIDE = 32, IMAGE_LIMIT = 8 };

typedef struct {
    xcb_window_t id;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkFormat format;
} window;

static xcb_connection_t *server;
static device gpu;

static void start(void) {
    server = xcb_connect(NULL, NULL);
    NEED(!xcb_connection_has_error(server));
    gpu = open_device();
}

static void make_swapchain(window *shown) {
    VkSwapchainCreateInfoKHR info = {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                     .surface = shown->surface,
                                     .minImageCount = 3,
                                     .imageFormat = shown->format,
                                     .imageExtent = {SIDE, SIDE},
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                                   VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                     .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                     .oldSwapchain = shown->swapchain};
    CALL(vkCreateSwapchainKHR(gpu.handle, &info, NULL, &shown->swapchain));
    vkDestroySwapchainKHR(gpu.handle, info.oldSwapchain, NULL);
}

static void make_surface(window *shown) {
    VkXcbSurfaceCreateInfoKHR info = {VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                                      .connection = server, .window = shown->id};
    CALL(vkCreateXcbSurfaceKHR(instance, &info, NULL, &shown->surface));
    shown->swapchain = VK_NULL_HANDLE;
    make_swapchain(shown);
}

static void destroy_surface(const window *shown) {
    vkDestroySwapchainKHR(gpu.handle, shown->swapchain, NULL);
    vkDestroySurfaceKHR(instance, shown->surface, NULL);
}

static window open_window(VkFormat format) {
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(server)).data;
    window shown = {.id = xcb_generate_id(server), .format = format};
    xcb_create_window(server, XCB_COPY_FROM_PARENT, shown.id, screen->root, 0, 0, SIDE, SIDE, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, NULL);
    make_surface(&shown);
    return shown;
}

static void paint_orange(VkCommandBuffer commands, VkImage image) {
    VkImageMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    vkCmdClearColorImage(commands, image, barrier.newLayout, &(VkClearColorValue){{1, 0.5F, 0, 1}},
                         1, &barrier.subresourceRange);
    barrier.srcAccessMask = barrier.dstAccessMask;
    barrier.dstAccessMask = 0;
    barrier.oldLayout = barrier.newLayout;
    barrier.newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static void draw(const window *shown, int fills) {
    VkImage images[IMAGE_LIMIT];
    uint32_t count, index;
    CALL(vkGetSwapchainImagesKHR(gpu.handle, shown->swapchain, &count, NULL));
    NEED(count <= IMAGE_LIMIT);
    CALL(vkGetSwapchainImagesKHR(gpu.handle, shown->swapchain, &count, images));
    CALL(vkAcquireNextImageKHR(gpu.handle, shown->swapchain, UINT64_MAX, VK_NULL_HANDLE, gpu.fence,
                               &index));
    await_fence(&gpu);

    VkCommandBuffer commands = begin_commands(&gpu);
    fill_buffer(&gpu, commands, fills, 1);
    paint_orange(commands, images[index]);
    CALL(vkEndCommandBuffer(commands));
    submit(&gpu, commands, gpu.fence);
    await_fence(&gpu);
    vkFreeCommandBuffers(gpu.handle, gpu.pool, 1, &commands);

    VkPresentInfoKHR present = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                                .pSwapchains = &shown->swapchain, .pImageIndices = &index};
    CALL(vkQueuePresentKHR(gpu.queue, &present));
}

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

// Prints the size of the shader, and how long the pipeline took.
static __attribute__((noinline)) void load_material(void) {
    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = long_size, .pCode = long_code};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"}};
    VkPipeline pipeline;
    CALL(vkCreateShaderModule(gpu.handle, &code, NULL, &info.stage.module));
    CALL(vkCreatePipelineLayout(gpu.handle, &layout, NULL, &info.layout));
    double before = now_ns();
    CALL(vkCreateComputePipelines(gpu.handle, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    printf("%zu %.0f\n", long_size, now_ns() - before);
    vkDestroyPipeline(gpu.handle, pipeline, NULL);
    vkDestroyPipelineLayout(gpu.handle, info.layout, NULL);
    vkDestroyShaderModule(gpu.handle, info.stage.module, NULL);
}

// The first window presents 20 times and the second 10. Both lose their surfaces at once, and the
// second is the first to present again.
void run_windows(void) {
    start();
    window first = open_window(VK_FORMAT_B8G8R8A8_UNORM),
           second = open_window(VK_FORMAT_B8G8R8A8_UNORM);
    for (int round = 0; round < 20; round++) {
        if (round == 4) make_swapchain(&first);
        if (round == 15) load_material();
        draw(&first, 0);
        if (round == 8) {
            destroy_surface(&first);
            destroy_surface(&second);
            make_surface(&second);
            make_surface(&first);
        }
        if (round % 2 == 0) draw(&second, 0);
    }
    destroy_surface(&first);
    destroy_surface(&second);
    close_device(&gpu);
}

// Frames 0 to 9 sleep, and 10 to 19 wait for the queue.
void run_verdicts(void) {
    start();
    window shown = open_window(VK_FORMAT_B8G8R8A8_UNORM);
    draw(&shown, 0);
    for (int frame = 0; frame < 20; frame++) {
        if (frame < 10) nanosleep(&(struct timespec){0, 30000000}, NULL);
        draw(&shown, frame < 10 ? 0 : 150);
    }
    destroy_surface(&shown);
    close_device(&gpu);
}

// Two windows have three frames each, which are so long that each gets a screenshot.
void run_colors(void) {
    start();
    window plain = open_window(VK_FORMAT_B8G8R8A8_UNORM);
    window encoded = open_window(VK_FORMAT_B8G8R8A8_SRGB);
    for (int round = 0; round < 4; round++) {
        if (round) nanosleep(&(struct timespec){0, 110000000}, NULL);
        if (round == 2) make_swapchain(&plain);
        draw(&plain, 0);
        draw(&encoded, 0);
    }
    destroy_surface(&plain);
    destroy_surface(&encoded);
    close_device(&gpu);
}
