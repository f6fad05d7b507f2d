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
                                     .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                     .imageExtent = {SIDE, SIDE},
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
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

static window open_window(void) {
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(server)).data;
    window shown = {.id = xcb_generate_id(server)};
    xcb_create_window(server, XCB_COPY_FROM_PARENT, shown.id, screen->root, 0, 0, SIDE, SIDE, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, NULL);
    make_surface(&shown);
    return shown;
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

    VkImageMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
        .image = images[index], .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkCommandBuffer commands = begin_commands(&gpu);
    fill_buffer(&gpu, commands, fills, 1);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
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
    window first = open_window(), second = open_window();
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
    window shown = open_window();
    draw(&shown, 0);
    for (int frame = 0; frame < 20; frame++) {
        if (frame < 10) nanosleep(&(struct timespec){0, 30000000}, NULL);
        draw(&shown, frame < 10 ? 0 : 150);
    }
    destroy_surface(&shown);
    close_device(&gpu);
}
