// Creates devices, with what makes their queues easier to time, and hands them to the adapter.
#include <stdio.h>

#include "hooks/vulkan/linux/chains.h"
#include "hooks/vulkan/linux/command_labels.h"
#include "hooks/vulkan/linux/queues.h"

static _Atomic(keyed *) devices;

layer_device *device_of(const void *object) { return find_keyed(&devices, object); }

// ---- What the layer adds

typedef struct {
    VkDeviceCreateInfo info;
    VkExtensionProperties *offered;
    uint32_t offered_count;
    const char **extensions;
    chain_copy chain;
    VkPhysicalDeviceVulkan12Features features;
    VkPhysicalDeviceHostQueryResetFeatures host_reset;
} device_request;

static void list_extensions(device_request *request, const layer_instance *instance,
                            VkPhysicalDevice physical) {
    uint32_t count = 0;
    if (instance->EnumerateDeviceExtensionProperties(physical, NULL, &count, NULL) < 0) return;
    request->offered = calloc(count + 1, sizeof *request->offered);
    if (request->offered &&
        instance->EnumerateDeviceExtensionProperties(physical, NULL, &count, request->offered) >= 0)
        request->offered_count = count;
}

// Returns whether it is enabled now.
static bool add_extension(device_request *request, const char *name) {
    if (has_name(request->extensions, request->info.enabledExtensionCount, name)) return true;
    for (uint32_t i = 0; i < request->offered_count; i++) {
        if (strcmp(request->offered[i].extensionName, name) != 0) continue;
        request->extensions[request->info.enabledExtensionCount++] = name;
        return true;
    }
    return false;
}

static const VkPhysicalDeviceVulkan12Features *features_in(const VkDeviceCreateInfo *info) {
    return find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
}

static const VkPhysicalDeviceHostQueryResetFeatures *host_reset_in(const VkDeviceCreateInfo *info) {
    return find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
}

static bool has_host_reset(const VkDeviceCreateInfo *info) {
    if (features_in(info)) return features_in(info)->hostQueryReset;
    return host_reset_in(info) && host_reset_in(info)->hostQueryReset;
}

static bool has_imageless_framebuffers(const VkDeviceCreateInfo *info) {
    if (features_in(info)) return features_in(info)->imagelessFramebuffer;
    const VkPhysicalDeviceImagelessFramebufferFeatures *features = find_in_chain(
        info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES);
    return features && features->imagelessFramebuffer;
}

// A chain may have the feature in only one of the two structs.
static void add_host_reset(device_request *request) {
    VkDeviceCreateInfo *info = &request->info;
    if (has_host_reset(info) || !add_extension(request, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME))
        return;
    const VkPhysicalDeviceVulkan12Features *features = features_in(info);
    const void *old = features ? (const void *)features : host_reset_in(info);
    if (old && !remove_link(&info->pNext, old, &request->chain)) return;
    if (features) {
        request->features = *features;
        request->features.hostQueryReset = VK_TRUE;
        request->features.pNext = (void *)info->pNext;
        info->pNext = &request->features;
    } else {
        request->host_reset = (VkPhysicalDeviceHostQueryResetFeatures){
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES, (void *)info->pNext,
            VK_TRUE};
        info->pNext = &request->host_reset;
    }
}

static bool needs_host_reset(const layer_device *device, const VkDeviceCreateInfo *info) {
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        if (!handles_queries(device, info->pQueueCreateInfos[i].queueFamilyIndex)) return true;
    return false;
}

static void extend_request(device_request *request, const layer_device *device,
                           VkPhysicalDevice physical) {
    enum { MOST_ADDED = 2 };
    VkDeviceCreateInfo *info = &request->info;
    request->extensions =
        copy_names(info->ppEnabledExtensionNames, info->enabledExtensionCount, MOST_ADDED);
    if (!request->extensions) return;
    info->ppEnabledExtensionNames = request->extensions;
    list_extensions(request, device->instance, physical);
    if (!add_extension(request, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME))
        add_extension(request, "VK_KHR_calibrated_timestamps");
    if (needs_host_reset(device, info)) add_host_reset(request);
}

// ---- What the adapter calls

VkResult allocate_own_commands(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                               VkCommandBuffer *commands) {
    const layer_device *device = device_of(handle);
    VkResult result = device->AllocateCommandBuffers(handle, info, commands);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++)
        result = device->set_loader_data(handle, commands[i]);
    return result;
}

static PFN_vkVoidFunction device_function_below(VkDevice handle, const char *name) {
    if (strcmp(name, "vkAllocateCommandBuffers") == 0)
        return (PFN_vkVoidFunction)allocate_own_commands;
    return device_of(handle)->next_function(handle, name);
}

static PFN_vkVoidFunction instance_function_below(VkInstance handle, const char *name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)device_function_below;
    const layer_instance *instance = instance_of(handle);
#define OFFER(function)                                                                            \
    if (strcmp(name, "vk" #function) == 0) return (PFN_vkVoidFunction)instance->function;
    INSTANCE_FUNCTIONS(OFFER)
    OFFER(GetPhysicalDeviceCalibrateableTimeDomainsKHR)
    return NULL;
}

// GPUs are numbered in the order in which the process first uses each model.
static int gpu_number(const VkPhysicalDeviceProperties *properties) {
    static _Atomic uint64_t models[16];
    uint64_t model = (uint64_t)properties->vendorID << 32 | properties->deviceID;
    int number = 0;
    for (; number < (int)COUNT_OF(models); number++) {
        uint64_t known = 0;
        if (atomic_compare_exchange_strong(&models[number], &known, model) || known == model) break;
    }
    return number;
}

// On any other, nothing would reset the queries of a label.
static bool times_all_queues(const VkDeviceCreateInfo *info) {
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        if (!suits_adapter(info->pQueueCreateInfos[i].flags)) return false;
    return true;
}

// The GPUs of a group each have queries and a clock of their own.
static void start_timing(layer_device *device, VkPhysicalDevice physical,
                         const VkDeviceCreateInfo *info) {
    const VkDeviceGroupDeviceCreateInfo *group =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    if (!device->set_loader_data || (group && group->physicalDeviceCount > 1)) return;
    VkPhysicalDeviceProperties properties;
    device->instance->GetPhysicalDeviceProperties(physical, &properties);
    device->instance->GetPhysicalDeviceMemoryProperties(physical, &device->memory);
    device->is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    judder_vk_options options = {instance_function_below,
                                 device->instance->handle,
                                 physical,
                                 device->handle,
                                 .gpu = gpu_number(&properties),
                                 .max_zones = 1, // labels have queries of their own
                                 .max_batches = BATCH_LIMIT,
                                 .has_host_query_reset = has_host_reset(info)};
    device->timing = judder_vk_create(&options);
    if (device->timing && device->instance->has_labels && times_all_queues(info))
        device->labels = create_label_recorder();
}

// ---- Creating and destroying

// The form of an extension comes first: it exists only if that is enabled, while a device may have
// the core functions of a version that the program has not asked for.
static PFN_vkVoidFunction load_next(const layer_device *device, const char *name) {
    char extended[NAME_SIZE];
    snprintf(extended, sizeof extended, "%sKHR", name);
    PFN_vkVoidFunction found = device->next_function(device->handle, extended);
    return found ? found : device->next_function(device->handle, name);
}

static void load_functions(layer_device *device) {
#define LOAD_NEXT(name) device->name = (PFN_vk##name)load_next(device, "vk" #name);
    DEVICE_FUNCTIONS(LOAD_NEXT)
    device->CreateShadersEXT = (create_shaders *)load_next(device, "vkCreateShadersEXT");
}

static VkLayerDeviceCreateInfo *find_loader_link(const void *chain, VkLayerFunction function) {
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    const VkLayerDeviceCreateInfo *link = find_in_chain(chain, type);
    while (link && link->function != function) link = find_in_chain(link->pNext, type);
    return (VkLayerDeviceCreateInfo *)link;
}

// What the program asked for is tried too, in case the additions are what failed. `request` is left
// with the one that was tried last.
static VkResult create_below(layer_device *device, VkPhysicalDevice physical,
                             device_request *request, const VkAllocationCallbacks *allocator,
                             VkDevice *made) {
    const VkDeviceCreateInfo asked = request->info;
    VkLayerDeviceCreateInfo *link = find_loader_link(asked.pNext, VK_LAYER_LINK_INFO);
    const VkLayerDeviceLink *own = link->u.pLayerInfo;
    device->next_function = own->pfnNextGetDeviceProcAddr;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)own->pfnNextGetInstanceProcAddr(
        device->instance->handle, "vkCreateDevice");
    link->u.pLayerInfo = own->pNext;
    if (device->instance->is_marked && device->instance->can_extend)
        extend_request(request, device, physical);
    bool has_additions = request->info.enabledExtensionCount != asked.enabledExtensionCount ||
                         request->info.pNext != asked.pNext;

    VkDevice loaders = *made; // the loader passes its own object down in it
    VkResult result = create(physical, &request->info, allocator, made);
    if (result == VK_SUCCESS || !has_additions) return result;
    link->u.pLayerInfo = own->pNext;
    *made = loaders;
    request->info = asked;
    return create(physical, &asked, allocator, made);
}

static VkResult adopt_device(layer_device *device, VkPhysicalDevice physical,
                             const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator) {
    load_functions(device);
    if (!add_keyed(&devices, device->handle, device)) {
        device->DestroyDevice(device->handle, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    const VkLayerDeviceCreateInfo *callback =
        find_loader_link(info->pNext, VK_LOADER_DATA_CALLBACK);
    if (callback) device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
    if (device->instance->is_marked) start_timing(device, physical, info);
    return VK_SUCCESS;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *made) {
    layer_device *device = calloc(1, sizeof *device);
    if (!device) return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->instance = instance_of(physical);
    device->physical = physical;
    device->has_imageless_framebuffers = has_imageless_framebuffers(info);
    device->family_count = FAMILY_LIMIT;
    device->instance->GetPhysicalDeviceQueueFamilyProperties(physical, &device->family_count,
                                                             device->families);
    device_request request = {.info = *info};
    VkResult result = create_below(device, physical, &request, allocator, made);
    if (result == VK_SUCCESS) {
        device->handle = *made;
        result = adopt_device(device, physical, &request.info, allocator);
    }
    free(request.extensions);
    free(request.offered);
    if (result != VK_SUCCESS) free(device);
    return result;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator) {
    if (!handle) return;
    layer_device *device = device_of(handle);
    if (device->timing) stop_timing(device);
    if (device->labels) destroy_label_recorder(device);
    remove_keyed(&devices, handle);
    device->DestroyDevice(handle, allocator);
    free(device);
}

const intercept device_lifetime_intercepts[] = {
    INTERCEPT(CreateDevice, create_device), INTERCEPT(DestroyDevice, destroy_device), {0}};
