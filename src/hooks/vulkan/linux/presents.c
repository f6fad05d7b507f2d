// Frames: which window each swapchain shows in, and the calls that present to it.
#include "hooks/marks/screenshots.h"
#include "hooks/vulkan/linux/queues.h"
#include "hooks/vulkan/linux/screenshots.h"

// A surface of an instance, or a swapchain of a device.
typedef struct view {
    struct view *next;
    const void *owner;
    uint64_t handle;
    window_id window;
    swapchain_screenshots *screenshots; // or NULL
} view;

static pthread_mutex_t views_lock = PTHREAD_MUTEX_INITIALIZER;
static view *views;

static view **place_of_view(const void *owner, uint64_t handle) {
    view **place = &views;
    while (*place && ((*place)->owner != owner || (*place)->handle != handle))
        place = &(*place)->next;
    return place;
}

// NULL if memory has run out.
static view *add_view(const void *owner, uint64_t handle, window_id window) {
    view *added = malloc(sizeof *added);
    if (!added) return NULL;
    pthread_mutex_lock(&views_lock);
    *added = (view){views, owner, handle, window, NULL};
    views = added;
    pthread_mutex_unlock(&views_lock);
    return added;
}

static void remove_view(const void *owner, uint64_t handle) {
    pthread_mutex_lock(&views_lock);
    view **place = place_of_view(owner, handle);
    view *old = *place;
    if (old) *place = old->next;
    pthread_mutex_unlock(&views_lock);
    free(old);
}

// A surface with no window, as that of a display, stands for itself.
static window_id window_of(const void *owner, uint64_t handle) {
    pthread_mutex_lock(&views_lock);
    const view *found = *place_of_view(owner, handle);
    window_id window = found ? found->window : handle;
    pthread_mutex_unlock(&views_lock);
    return window;
}

static swapchain_screenshots *screenshots_of(const layer_device *device, VkSwapchainKHR swapchain) {
    if (!marks_takes_screenshots()) return NULL;
    pthread_mutex_lock(&views_lock);
    const view *found = *place_of_view(device, BITS_OF(swapchain));
    swapchain_screenshots *screenshots = found ? found->screenshots : NULL;
    pthread_mutex_unlock(&views_lock);
    return screenshots;
}

// ---- Surfaces

static VkResult create_xcb_surface(VkInstance handle, const surface_info *info,
                                   const VkAllocationCallbacks *allocator, VkSurfaceKHR *made) {
    const layer_instance *instance = instance_of(handle);
    VkResult result = instance->CreateXcbSurfaceKHR(handle, info, allocator, made);
    if (result == VK_SUCCESS) add_view(instance, BITS_OF(*made), info->window.of_xcb);
    return result;
}

static VkResult create_xlib_surface(VkInstance handle, const surface_info *info,
                                    const VkAllocationCallbacks *allocator, VkSurfaceKHR *made) {
    const layer_instance *instance = instance_of(handle);
    VkResult result = instance->CreateXlibSurfaceKHR(handle, info, allocator, made);
    if (result == VK_SUCCESS) add_view(instance, BITS_OF(*made), info->window.of_xlib);
    return result;
}

static VkResult create_wayland_surface(VkInstance handle, const surface_info *info,
                                       const VkAllocationCallbacks *allocator, VkSurfaceKHR *made) {
    const layer_instance *instance = instance_of(handle);
    VkResult result = instance->CreateWaylandSurfaceKHR(handle, info, allocator, made);
    if (result == VK_SUCCESS)
        add_view(instance, BITS_OF(*made), (uintptr_t)info->window.of_wayland);
    return result;
}

static void destroy_surface(VkInstance handle, VkSurfaceKHR surface,
                            const VkAllocationCallbacks *allocator) {
    const layer_instance *instance = instance_of(handle);
    if (surface) marks_release_window(window_of(instance, BITS_OF(surface)));
    remove_view(instance, BITS_OF(surface));
    instance->DestroySurfaceKHR(handle, surface, allocator);
}

const intercept surface_intercepts[] = {
    {"vkCreateXcbSurfaceKHR", (PFN_vkVoidFunction)create_xcb_surface},
    {"vkCreateXlibSurfaceKHR", (PFN_vkVoidFunction)create_xlib_surface},
    {"vkCreateWaylandSurfaceKHR", (PFN_vkVoidFunction)create_wayland_surface},
    INTERCEPT(DestroySurfaceKHR, destroy_surface),
    {0}};

// ---- Swapchains

static VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *made) {
    static const char *const modes[] = {[VK_PRESENT_MODE_IMMEDIATE_KHR] = "immediate",
                                        [VK_PRESENT_MODE_MAILBOX_KHR] = "mailbox",
                                        [VK_PRESENT_MODE_FIFO_KHR] = "fifo",
                                        [VK_PRESENT_MODE_FIFO_RELAXED_KHR] = "fifo relaxed"};
    const layer_device *device = device_of(handle);
    VULKAN_ZONE(zone, vkCreateSwapchainKHR);
    judder_zone_int(zone, "width", info->imageExtent.width);
    judder_zone_int(zone, "height", info->imageExtent.height);
    judder_zone_int(zone, "images", info->minImageCount);
    size_t mode = info->presentMode;
    judder_zone_text(zone, "mode", mode < COUNT_OF(modes) ? modes[mode] : "other");
    VkSwapchainCreateInfoKHR widened = *info;
    bool has_screenshots = marks_takes_screenshots() && allow_screenshots(device, &widened);
    VkResult result = device->CreateSwapchainKHR(handle, &widened, allocator, made);
    if (result != VK_SUCCESS) return result;
    window_id window = window_of(device->instance, BITS_OF(info->surface));
    view *added = add_view(device, BITS_OF(*made), window);
    if (added && has_screenshots)
        added->screenshots = create_screenshots(device, *made, info, window);
    return result;
}

static void destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                              const VkAllocationCallbacks *allocator) {
    const layer_device *device = device_of(handle);
    VULKAN_ZONE(zone, vkDestroySwapchainKHR);
    swapchain_screenshots *screenshots = screenshots_of(device, swapchain);
    if (screenshots) finish_screenshots(screenshots);
    remove_view(device, BITS_OF(swapchain));
    device->DestroySwapchainKHR(handle, swapchain, allocator);
    if (screenshots) destroy_screenshots(screenshots);
}

static VkResult acquire_image(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout,
                              VkSemaphore semaphore, VkFence fence, uint32_t *index) {
    VULKAN_ZONE_IF(timeout, zone, vkAcquireNextImageKHR);
    return device_of(handle)->AcquireNextImageKHR(handle, swapchain, timeout, semaphore, fence,
                                                  index);
}

static VkResult acquire_image2(VkDevice handle, const VkAcquireNextImageInfoKHR *info,
                               uint32_t *index) {
    VULKAN_ZONE_IF(info->timeout, zone, vkAcquireNextImage2KHR);
    return device_of(handle)->AcquireNextImage2KHR(handle, info, index);
}

static VkResult wait_for_present(VkDevice handle, VkSwapchainKHR swapchain, uint64_t id,
                                 uint64_t timeout) {
    VULKAN_ZONE_IF(timeout, zone, vkWaitForPresentKHR);
    return device_of(handle)->WaitForPresentKHR(handle, swapchain, id, timeout);
}

static VkResult present_with_screenshots(const layer_device *device, VkQueue handle,
                                         VkPresentInfoKHR info, judder_zone zone) {
    for (uint32_t i = 0; i < info.swapchainCount; i++) {
        swapchain_screenshots *screenshots = screenshots_of(device, info.pSwapchains[i]);
        if (screenshots && take_screenshot(screenshots, handle, info.pImageIndices[i], &info))
            note_screenshot(zone);
    }
    VkResult result = device->QueuePresentKHR(handle, &info);
    for (uint32_t i = 0; i < info.swapchainCount; i++) {
        swapchain_screenshots *screenshots = screenshots_of(device, info.pSwapchains[i]);
        if (screenshots) collect_screenshot(screenshots);
    }
    return result;
}

// A software driver waits in this call until the image has been drawn, and then copies it.
static VkResult present_in_zone(const layer_device *device, VkQueue handle,
                                const VkPresentInfoKHR *info) {
    VULKAN_ZONE(zone, vkQueuePresentKHR);
    int64_t since = judder_now_ns();
    VkResult result = marks_takes_screenshots()
                          ? present_with_screenshots(device, handle, *info, zone)
                          : device->QueuePresentKHR(handle, info);
    if (device->is_software) collect_after_waiting(device, handle, since);
    else collect_results(device);
    return result;
}

static VkResult present(VkQueue handle, const VkPresentInfoKHR *info) {
    const layer_device *device = device_of(handle);
    use_queue(device, handle);
    // OpenGL on top of Vulkan has marked the frame already.
    if (!marks_enter()) return device->QueuePresentKHR(handle, info);
    VkResult result = present_in_zone(device, handle, info);
    for (uint32_t i = 0; i < info->swapchainCount; i++)
        marks_frame(window_of(device, BITS_OF(info->pSwapchains[i])));
    marks_leave();
    return result;
}

const intercept swapchain_intercepts[] = {INTERCEPT(CreateSwapchainKHR, create_swapchain),
                                          INTERCEPT(DestroySwapchainKHR, destroy_swapchain),
                                          INTERCEPT(AcquireNextImageKHR, acquire_image),
                                          INTERCEPT(AcquireNextImage2KHR, acquire_image2),
                                          INTERCEPT(WaitForPresentKHR, wait_for_present),
                                          INTERCEPT(QueuePresentKHR, present),
                                          {0}};
