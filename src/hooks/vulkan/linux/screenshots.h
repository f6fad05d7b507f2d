// The screenshots of one swapchain; see marks/screenshots.h. The program has a swapchain to itself
// in each of these calls.
#ifndef JUDDER_HOOKS_VULKAN_LINUX_SCREENSHOTS_H
#define JUDDER_HOOKS_VULKAN_LINUX_SCREENSHOTS_H

#include "hooks/vulkan/linux/layer.h"

typedef struct swapchain_screenshots swapchain_screenshots;

// Whether the images can be copied from. If so it adds that to their usage.
bool allow_screenshots(const layer_device *device, VkSwapchainCreateInfoKHR *info);
// For a swapchain that was made so. NULL if memory has run out.
swapchain_screenshots *create_screenshots(const layer_device *device, VkSwapchainKHR swapchain,
                                          const VkSwapchainCreateInfoKHR *info, window_id window);
// Waits for the picture that is under way, which reads the swapchain, and hands it over.
void finish_screenshots(swapchain_screenshots *self);
// After the swapchain has been destroyed, when no present waits for a semaphore any more.
void destroy_screenshots(swapchain_screenshots *self);

// Before a present of that image. If a picture is due, its copy takes over the present's waits, and
// `present` is changed to wait for the copy. Returns whether it did so.
bool take_screenshot(swapchain_screenshots *self, VkQueue queue, uint32_t image,
                     VkPresentInfoKHR *present);
// Hands the picture over if it is ready.
void collect_screenshot(swapchain_screenshots *self);

#endif
