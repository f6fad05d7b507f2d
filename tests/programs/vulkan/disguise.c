// A layer that makes lavapipe look like another driver, by the variable DISGUISE:
//
//     hardware   a discrete GPU
//     transfer   one whose only queue does transfers alone
//     choosy     one that fails to make a device with calibrated timestamps, which it lists
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

static VkInstance instance;
static PFN_vkGetInstanceProcAddr next_of_instance;
static PFN_vkGetDeviceProcAddr next_of_device;
static PFN_vkGetPhysicalDeviceProperties next_properties;
static PFN_vkGetPhysicalDeviceQueueFamilyProperties next_families;

static bool is_disguised_as(const char *name) {
    const char *wanted = getenv("DISGUISE");
    return wanted && strcmp(wanted, name) == 0;
}

// The loader's two structs begin alike.
static void *find_link(const void *chain, VkStructureType type) {
    const VkLayerDeviceCreateInfo *link = chain;
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO) link = link->pNext;
    return (void *)link;
}

#define NEXT(name) ((PFN_##name)next_of_instance(instance, #name))

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *made) {
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_of_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    instance = VK_NULL_HANDLE;
    VkResult result = NEXT(vkCreateInstance)(info, allocator, made);
    instance = *made;
    next_properties = NEXT(vkGetPhysicalDeviceProperties);
    next_families = NEXT(vkGetPhysicalDeviceQueueFamilyProperties);
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *made) {
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_of_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    for (uint32_t i = 0; is_disguised_as("choosy") && i < info->enabledExtensionCount; i++) {
        if (!strstr(info->ppEnabledExtensionNames[i], "calibrated")) continue;
        *made = VK_NULL_HANDLE;
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    return NEXT(vkCreateDevice)(physical, info, allocator, made);
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties) {
    next_properties(physical, properties);
    if (!is_disguised_as("choosy")) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static void get_families(VkPhysicalDevice physical, uint32_t *count,
                         VkQueueFamilyProperties *families) {
    next_families(physical, count, families);
    if (families && is_disguised_as("transfer")) families->queueFlags = VK_QUEUE_TRANSFER_BIT;
}

static PFN_vkVoidFunction get_device_function(VkDevice device, const char *name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)get_device_function;
    return next_of_device(device, name);
}

static PFN_vkVoidFunction get_instance_function(VkInstance handle, const char *name) {
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_function;
    if (strcmp(name, "vkCreateInstance") == 0) return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0) return (PFN_vkVoidFunction)create_device;
    if (strcmp(name, "vkGetPhysicalDeviceProperties") == 0)
        return (PFN_vkVoidFunction)get_properties;
    if (strcmp(name, "vkGetPhysicalDeviceQueueFamilyProperties") == 0)
        return (PFN_vkVoidFunction)get_families;
    return next_of_instance(handle, name);
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface) {
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = get_instance_function;
    interface->pfnGetDeviceProcAddr = get_device_function;
    interface->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
