// The implicit layer in libjudder_marks.so, which marks a Vulkan program as its author might have.
// The loader finds its manifest only through the environment that `judder record` makes.
//
// It wraps no handle. Each subject has a file with a table of the calls that it intercepts. Draw
// calls are in none, so the loader sends them straight to the driver.
#ifndef JUDDER_HOOKS_VULKAN_LINUX_LAYER_H
#define JUDDER_HOOKS_VULKAN_LINUX_LAYER_H

#include <pthread.h>
#include <stdatomic.h>
#include <vulkan/vk_layer.h>

#include "adapters/vulkan_private.h"
#include "base/macros.h"
#include "hooks/marks/marks.h"

// What the structs of X11 and Wayland have in common. Their own headers need those systems'.
typedef struct {
    VkStructureType type;
    const void *next;
    VkFlags flags;
    void *connection;
    union {
        uint32_t of_xcb;
        unsigned long of_xlib;
        void *of_wayland;
    } window;
} surface_info;

typedef VkResult create_window_surface(VkInstance instance, const surface_info *info,
                                       const VkAllocationCallbacks *allocator, VkSurfaceKHR *made);
// Only later headers declare it. Its structs are passed on unread.
typedef VkResult create_shaders(VkDevice device, uint32_t count, const void *infos,
                                const VkAllocationCallbacks *allocator, void *shaders);

// clang-format off
#define INSTANCE_FUNCTIONS(each)                                                                   \
    each(CmdBeginDebugUtilsLabelEXT) each(CmdEndDebugUtilsLabelEXT) each(DestroyInstance)          \
    each(DestroySurfaceKHR) each(EnumerateDeviceExtensionProperties)                               \
    each(GetPhysicalDeviceCalibrateableTimeDomainsEXT) each(GetPhysicalDeviceMemoryProperties)     \
    each(GetPhysicalDeviceProperties) each(GetPhysicalDeviceQueueFamilyProperties)                 \
    each(QueueBeginDebugUtilsLabelEXT) each(QueueEndDebugUtilsLabelEXT)                            \
    each(GetPhysicalDeviceFormatProperties) each(GetPhysicalDeviceSurfaceCapabilitiesKHR)          \
    each(SetDebugUtilsObjectNameEXT)
#define DEVICE_FUNCTIONS(each)                                                                     \
    each(AcquireNextImage2KHR) each(AcquireNextImageKHR) each(AllocateCommandBuffers)              \
    each(AllocateMemory) each(BeginCommandBuffer) each(BindBufferMemory)                           \
    each(CmdBeginRenderPass) each(CmdBeginRenderPass2) each(CmdBeginRendering)                     \
    each(CmdCopyQueryPoolResults) each(CmdEndRenderPass) each(CmdEndRenderPass2)                   \
    each(CmdEndRendering) each(CmdExecuteCommands) each(CmdFillBuffer) each(CmdNextSubpass)        \
    each(CmdNextSubpass2) each(CmdPipelineBarrier) each(CmdResetQueryPool)                         \
    each(CmdWriteTimestamp) each(CreateBuffer) each(CreateCommandPool)                             \
    each(CreateComputePipelines) each(CreateFence) each(CreateGraphicsPipelines)                   \
    each(CreatePipelineCache) each(CreateQueryPool) each(CreateRayTracingPipelinesKHR)             \
    each(CreateRenderPass) each(CreateRenderPass2) each(CreateSemaphore) each(CreateShaderModule)  \
    each(CreateSwapchainKHR) each(DestroyBuffer) each(DestroyCommandPool) each(DestroyDevice)      \
    each(DestroyFence) each(DestroyQueryPool) each(DestroySemaphore) each(DestroySwapchainKHR)     \
    each(DeviceWaitIdle) each(EndCommandBuffer) each(FreeCommandBuffers) each(FreeMemory)          \
    each(GetBufferMemoryRequirements) each(GetDeviceQueue) each(GetDeviceQueue2)                   \
    each(GetFenceStatus) each(GetQueryPoolResults)                                                 \
    each(ImportSemaphoreFdKHR) each(MapMemory) each(QueueBindSparse) each(QueuePresentKHR)         \
    each(QueueSubmit) each(QueueSubmit2) each(QueueWaitIdle) each(ResetFences)                     \
    each(BindImageMemory) each(CmdBlitImage) each(CmdCopyImageToBuffer) each(CreateImage)          \
    each(DestroyImage) each(GetImageMemoryRequirements) each(GetSwapchainImagesKHR)                \
    each(SignalSemaphore) each(WaitForFences) each(WaitForPresentKHR) each(WaitSemaphores)
// clang-format on

#define NEXT_FUNCTION(name) PFN_vk##name name;

// An entry of a list that is read without a lock, and so is reused and never freed. A dispatchable
// object begins with a pointer of the loader's, which it shares with its instance or device.
typedef struct keyed {
    struct keyed *next;
    _Atomic(const void *) key; // NULL while it is free
    void *value;
} keyed;

// Returns false if memory has run out.
bool add_keyed(_Atomic(keyed *) *list, const void *object, void *value);
void *find_keyed(_Atomic(keyed *) *list, const void *object);
void remove_keyed(_Atomic(keyed *) *list, const void *object);

typedef struct {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr next_function;
    PFN_GetPhysicalDeviceProcAddr next_physical_function;
    // These are looked up as the instance is created. Later the loader answers with the top of the
    // chain, which would lead back here.
    INSTANCE_FUNCTIONS(NEXT_FUNCTION)
    create_window_surface *CreateXcbSurfaceKHR, *CreateXlibSurfaceKHR, *CreateWaylandSurfaceKHR;
    PFN_vkVoidFunction GetPhysicalDeviceCalibrateableTimeDomainsKHR;
    bool is_marked;  // otherwise all calls pass the layer by
    bool has_labels; // VK_EXT_debug_utils is enabled
    bool can_extend; // it has what the extensions that the layer adds to a device depend on
} layer_instance;

typedef struct {
    VkDevice handle;
    VkPhysicalDevice physical;
    const layer_instance *instance;
    PFN_vkGetDeviceProcAddr next_function;
    PFN_vkSetDeviceLoaderData set_loader_data;
    DEVICE_FUNCTIONS(NEXT_FUNCTION)
    create_shaders *CreateShadersEXT;

    bool is_software, has_imageless_framebuffers;
    VkPhysicalDeviceMemoryProperties memory;
    VkQueueFamilyProperties families[FAMILY_LIMIT];
    uint32_t family_count;

    judder_vk *timing;                    // NULL if its queues are not timed
    _Atomic(struct layer_queue *) queues; // those that the program has asked for, and are timed
    struct label_recorder *labels;        // NULL if command buffers get no timestamps
} layer_device;

// They take any dispatchable object of the instance or the device.
layer_instance *instance_of(const void *object);
layer_device *device_of(const void *object);

// Allocates command buffers that the layers below can dispatch on.
VkResult allocate_own_commands(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                               VkCommandBuffer *commands);

// A table ends with a zeroed row. A name also stands for its form that ends in KHR.
typedef struct {
    const char *name;
    PFN_vkVoidFunction function;
} intercept;

#define INTERCEPT(name, function)                                                                  \
    { "vk" #name, (PFN_vkVoidFunction)(1 ? (function) : (PFN_vk##name)NULL) }

// Of every instance and device.
extern const intercept device_lifetime_intercepts[];
// Of a marked instance, and of its devices.
extern const intercept surface_intercepts[], swapchain_intercepts[], creation_intercepts[],
    wait_intercepts[];
// Of a device that is timed, and of one that has `labels`.
extern const intercept queue_intercepts[], submission_intercepts[], sync_intercepts[],
    command_buffer_intercepts[];
// Of an instance that has labels.
extern const intercept name_intercepts[], queue_label_intercepts[], command_label_intercepts[];

// Declares a zone that lasts to the end of the scope, and is named after a function of Vulkan's.
#define VULKAN_ZONE(zone, function) VULKAN_ZONE_IF(true, zone, function)
#define VULKAN_ZONE_IF(is_wanted, zone, function)                                                  \
    static judder_site_ site_of_##zone = MARKS_SITE("vulkan", #function);                          \
    JUDDER_GUARD_(zone, (is_wanted) && marks_start() ? judder_open_(&site_of_##zone)               \
                                                     : judder_no_zone_())

#endif
