#include "hooks/vulkan/linux/screenshots.h"

#include "hooks/marks/screenshots.h"
#include "hooks/vulkan/linux/queues.h"

enum { SWAPCHAIN_IMAGE_LIMIT = 16, PRESENT_WAIT_LIMIT = 32 };

struct swapchain_screenshots {
    const layer_device *device;
    VkSwapchainKHR swapchain;
    window_id window;
    VkExtent2D extent;
    VkFormat scaled_format;
    bool is_broken, has_complained, is_under_way;
    given_image image;

    // These are made for the first picture.
    uint32_t family, image_count;
    VkImage images[SWAPCHAIN_IMAGE_LIMIT];
    // A present has waited for its semaphore by the time that its image is presented again.
    VkSemaphore copied[SWAPCHAIN_IMAGE_LIMIT];
    VkImage scaled;
    VkDeviceMemory scaled_memory;
    readback pixels;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
};

// ---- Swapchains

static bool can_copy_from(const layer_device *device, const VkSwapchainCreateInfoKHR *info) {
    const layer_instance *instance = device->instance;
    bool is_shared = info->presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
                     info->presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR;
    if (!device->timing || is_shared || info->flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR)
        return false;
    const VkFormatFeatureFlags needed =
        VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    VkFormatProperties format;
    instance->GetPhysicalDeviceFormatProperties(device->physical, info->imageFormat, &format);
    if ((format.optimalTilingFeatures & needed) != needed) return false;
    if (info->imageUsage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) return true;
    // Such a framebuffer repeats the usage of its images, and the two have to agree.
    if (device->has_imageless_framebuffers) return false;
    VkSurfaceCapabilitiesKHR surface;
    return instance->GetPhysicalDeviceSurfaceCapabilitiesKHR(device->physical, info->surface,
                                                             &surface) == VK_SUCCESS &&
           surface.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
}

bool allow_screenshots(const layer_device *device, VkSwapchainCreateInfoKHR *info) {
    bool is_allowed = can_copy_from(device, info);
    if (is_allowed) info->imageUsage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    else jd_write_image_problem(IMAGE_UNREADABLE_SWAPCHAIN);
    return is_allowed;
}

// A blit reads these as linear light, which has to be encoded again.
static bool reads_as_linear(VkFormat format) {
    return format == VK_FORMAT_B8G8R8A8_SRGB || format == VK_FORMAT_R8G8B8A8_SRGB ||
           format == VK_FORMAT_A8B8G8R8_SRGB_PACK32 || format == VK_FORMAT_R16G16B16A16_SFLOAT;
}

swapchain_screenshots *create_screenshots(const layer_device *device, VkSwapchainKHR swapchain,
                                          const VkSwapchainCreateInfoKHR *info, window_id window) {
    swapchain_screenshots *self = malloc(sizeof *self);
    if (!self) return NULL;
    image_size size = {info->imageExtent.width, info->imageExtent.height};
    *self = (swapchain_screenshots){device,
                                    swapchain,
                                    window,
                                    info->imageExtent,
                                    reads_as_linear(info->imageFormat) ? VK_FORMAT_R8G8B8A8_SRGB
                                                                       : VK_FORMAT_R8G8B8A8_UNORM,
                                    .image.size = jd_fit_image(size, SCREENSHOT_SIDE_LIMIT)};
    return self;
}

void finish_screenshots(swapchain_screenshots *self) {
    if (!self->is_under_way) return;
    self->device->WaitForFences(self->device->handle, 1, &self->fence, VK_TRUE, UINT64_MAX);
    collect_screenshot(self);
}

void destroy_screenshots(swapchain_screenshots *self) {
    const layer_device *device = self->device;
    for (uint32_t i = 0; i < SWAPCHAIN_IMAGE_LIMIT; i++)
        device->DestroySemaphore(device->handle, self->copied[i], NULL);
    device->DestroyFence(device->handle, self->fence, NULL);
    device->DestroyCommandPool(device->handle, self->pool, NULL);
    device->DestroyImage(device->handle, self->scaled, NULL);
    device->FreeMemory(device->handle, self->scaled_memory, NULL);
    destroy_readback(device, &self->pixels);
    free(self);
}

// ---- What a copy needs. What a call that fails leaves in its handle is undefined, so `self` gets
// only good ones.

static bool make_scaled_image(swapchain_screenshots *self) {
    const layer_device *device = self->device;
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = self->scaled_format,
                              .extent = {self->image.size.width, self->image.size.height, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImage image;
    if (device->CreateImage(device->handle, &info, NULL, &image)) return false;
    self->scaled = image;

    VkMemoryRequirements needs;
    device->GetImageMemoryRequirements(device->handle, image, &needs);
    // Any type will do, and Vulkan lists the plainer ones first.
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    VkDeviceMemory memory;
    if (device->AllocateMemory(device->handle, &allocation, NULL, &memory)) return false;
    self->scaled_memory = memory;
    return device->BindImageMemory(device->handle, image, memory, 0) == VK_SUCCESS;
}

static bool make_commands(swapchain_screenshots *self) {
    const layer_device *device = self->device;
    VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                         VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                         self->family};
    VkCommandPool pool;
    if (device->CreateCommandPool(device->handle, &pool_info, NULL, &pool)) return false;
    self->pool = pool;
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    return allocate_own_commands(device->handle, &info, &self->commands) == VK_SUCCESS;
}

static bool make_syncs(swapchain_screenshots *self) {
    const layer_device *device = self->device;
    for (uint32_t i = 0; i < self->image_count; i++) {
        VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
        VkSemaphore semaphore;
        if (device->CreateSemaphore(device->handle, &info, NULL, &semaphore)) return false;
        self->copied[i] = semaphore;
    }
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    if (device->CreateFence(device->handle, &info, NULL, &fence)) return false;
    self->fence = fence;
    return true;
}

static bool list_images(swapchain_screenshots *self) {
    const layer_device *device = self->device;
    uint32_t count;
    if (device->GetSwapchainImagesKHR(device->handle, self->swapchain, &count, NULL) ||
        count > SWAPCHAIN_IMAGE_LIMIT ||
        device->GetSwapchainImagesKHR(device->handle, self->swapchain, &count, self->images))
        return false;
    self->image_count = count;
    return true;
}

static bool prepare_copies(swapchain_screenshots *self, uint32_t family) {
    self->family = family;
    return list_images(self) && make_scaled_image(self) && make_commands(self) &&
           create_readback(self->device, SCREENSHOT_BYTES / sizeof(uint64_t), &self->pixels) &&
           make_syncs(self);
}

// ---- Copying

static void change_layout(const swapchain_screenshots *self, VkImage image, VkImageLayout from,
                          VkImageLayout to) {
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    if (to == VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL)
        barrier.dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT;
    if (to == VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL)
        barrier.dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
    self->device->CmdPipelineBarrier(self->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                     VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1,
                                     &barrier);
}

static bool record_copy(const swapchain_screenshots *self, VkImage shown) {
    const layer_device *device = self->device;
    const VkImageLayout source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    const VkImageLayout target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const VkImageSubresourceLayers colors = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    image_size size = self->image.size;
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (device->BeginCommandBuffer(self->commands, &begin)) return false;

    change_layout(self, shown, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, source);
    change_layout(self, self->scaled, VK_IMAGE_LAYOUT_UNDEFINED, target);
    VkImageBlit blit = {colors,
                        {{0}, {(int32_t)self->extent.width, (int32_t)self->extent.height, 1}},
                        colors,
                        {{0}, {(int32_t)size.width, (int32_t)size.height, 1}}};
    device->CmdBlitImage(self->commands, shown, source, self->scaled, target, 1, &blit,
                         VK_FILTER_LINEAR);
    change_layout(self, shown, source, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);

    change_layout(self, self->scaled, target, source);
    VkBufferImageCopy copy = {.imageSubresource = colors,
                              .imageExtent = {size.width, size.height, 1}};
    device->CmdCopyImageToBuffer(self->commands, self->scaled, source, self->pixels.buffer, 1,
                                 &copy);
    publish_copies(device, self->commands);
    return device->EndCommandBuffer(self->commands) == VK_SUCCESS;
}

static bool submit_copy(const swapchain_screenshots *self, VkQueue queue, uint32_t image,
                        VkPresentInfoKHR *present) {
    VkPipelineStageFlags stages[PRESENT_WAIT_LIMIT];
    for (uint32_t i = 0; i < present->waitSemaphoreCount; i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .waitSemaphoreCount = present->waitSemaphoreCount,
                          .pWaitSemaphores = present->pWaitSemaphores,
                          .pWaitDstStageMask = stages,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &self->commands,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &self->copied[image]};
    if (self->device->QueueSubmit(queue, 1, &batch, self->fence)) return false;
    present->waitSemaphoreCount = 1;
    present->pWaitSemaphores = &self->copied[image];
    return true;
}

static bool start_copy(swapchain_screenshots *self, VkQueue handle, uint32_t image,
                       VkPresentInfoKHR *present) {
    const layer_device *device = self->device;
    const layer_queue *queue = find_queue(device, handle);
    if (self->is_broken || !queue || present->waitSemaphoreCount > PRESENT_WAIT_LIMIT ||
        !(device->families[queue->family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
        return false;
    if (!self->fence) self->is_broken = !prepare_copies(self, queue->family);
    return !self->is_broken && queue->family == self->family && image < self->image_count &&
           record_copy(self, self->images[image]) && submit_copy(self, handle, image, present);
}

bool take_screenshot(swapchain_screenshots *self, VkQueue queue, uint32_t image,
                     VkPresentInfoKHR *present) {
    collect_screenshot(self);
    if (!marks_screenshot_is_due(self->window, !self->is_under_way, &self->image)) return false;
    self->is_under_way = start_copy(self, queue, image, present);
    if (self->is_under_way) return true;
    if (!self->has_complained) jd_write_image_problem(IMAGE_UNREADABLE_SWAPCHAIN);
    self->has_complained = true;
    return false;
}

void collect_screenshot(swapchain_screenshots *self) {
    const layer_device *device = self->device;
    if (!self->is_under_way || device->GetFenceStatus(device->handle, self->fence) != VK_SUCCESS)
        return;
    self->is_under_way = false;
    self->is_broken = device->ResetFences(device->handle, 1, &self->fence) != VK_SUCCESS;
    self->image.pixels = (const uint8_t *)self->pixels.words;
    jd_write_image(&self->image);
}
