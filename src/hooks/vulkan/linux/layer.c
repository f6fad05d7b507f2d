// The layer's interface to the loader, and its instances.
#include "hooks/vulkan/linux/layer.h"

#include "hooks/vulkan/linux/chains.h"

// ---- Lists

static pthread_mutex_t lists_lock = PTHREAD_MUTEX_INITIALIZER;

static const void *key_of(const void *object) { return *(const void *const *)object; }

static keyed *entry_with(_Atomic(keyed *) *list, const void *key) {
    keyed *entry = *list;
    while (entry && entry->key != key) entry = entry->next;
    return entry;
}

bool add_keyed(_Atomic(keyed *) *list, const void *object, void *value) {
    pthread_mutex_lock(&lists_lock);
    keyed *entry = entry_with(list, NULL);
    if (!entry && (entry = calloc(1, sizeof *entry))) {
        entry->next = *list;
        *list = entry;
    }
    if (entry) {
        entry->value = value;
        entry->key = key_of(object);
    }
    pthread_mutex_unlock(&lists_lock);
    return entry != NULL;
}

void *find_keyed(_Atomic(keyed *) *list, const void *object) {
    keyed *entry = entry_with(list, key_of(object));
    return entry ? entry->value : NULL;
}

void remove_keyed(_Atomic(keyed *) *list, const void *object) {
    keyed *entry = entry_with(list, key_of(object));
    if (entry) entry->key = NULL;
}

// ---- Instances

static _Atomic(keyed *) instances;

layer_instance *instance_of(const void *object) { return find_keyed(&instances, object); }

static VkLayerInstanceCreateInfo *find_layer_link(const void *chain) {
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO;
    const VkLayerInstanceCreateInfo *link = find_in_chain(chain, type);
    while (link->function != VK_LAYER_LINK_INFO) link = find_in_chain(link->pNext, type);
    return (VkLayerInstanceCreateInfo *)link;
}

static bool enables(const VkInstanceCreateInfo *info, const char *extension) {
    return has_name(info->ppEnabledExtensionNames, info->enabledExtensionCount, extension);
}

// The hooks for OpenGL see its frames and its time. It presents from a thread of its own.
static bool is_opengl(const VkInstanceCreateInfo *info) {
    const char *engine = info->pApplicationInfo ? info->pApplicationInfo->pEngineName : NULL;
    return engine && strcmp(engine, "mesa zink") == 0;
}

// Calibrated timestamps depend on this extension, or on Vulkan 1.1. The loader has checked the
// program's list already, and gives each driver only those extensions that it has.
static VkResult create_extensible(layer_instance *instance, VkInstanceCreateInfo info,
                                  const VkAllocationCallbacks *allocator, VkInstance *made) {
    static const char needed[] = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
    uint32_t version = info.pApplicationInfo ? info.pApplicationInfo->apiVersion : 0;
    instance->can_extend = version >= VK_API_VERSION_1_1 || enables(&info, needed);
    const char **names = NULL;
    if (instance->is_marked && !instance->can_extend)
        names = copy_names(info.ppEnabledExtensionNames, info.enabledExtensionCount, 1);
    if (names) {
        names[info.enabledExtensionCount++] = needed;
        info.ppEnabledExtensionNames = names;
        instance->can_extend = true;
    }
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)instance->next_function(NULL, "vkCreateInstance");
    VkResult result = create(&info, allocator, made);
    free(names);
    return result;
}

static void load_functions(layer_instance *instance) {
#define LOAD_NEXT(name)                                                                            \
    instance->name =                                                                               \
        (__typeof__(instance->name))instance->next_function(instance->handle, "vk" #name);
    INSTANCE_FUNCTIONS(LOAD_NEXT)
    LOAD_NEXT(CreateXcbSurfaceKHR)
    LOAD_NEXT(CreateXlibSurfaceKHR)
    LOAD_NEXT(CreateWaylandSurfaceKHR)
    LOAD_NEXT(GetPhysicalDeviceCalibrateableTimeDomainsKHR)
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *made) {
    layer_instance *instance = calloc(1, sizeof *instance);
    if (!instance) return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkLayerInstanceCreateInfo *link = find_layer_link(info->pNext);
    instance->next_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    instance->next_physical_function = link->u.pLayerInfo->pfnNextGetPhysicalDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    instance->is_marked = !is_opengl(info) && marks_start();
    instance->has_labels = instance->is_marked && enables(info, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);

    VkResult result = create_extensible(instance, *info, allocator, made);
    if (result == VK_SUCCESS) {
        instance->handle = *made;
        load_functions(instance);
        if (add_keyed(&instances, *made, instance)) return VK_SUCCESS;
        instance->DestroyInstance(*made, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(instance);
    return result;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator) {
    layer_instance *instance = instance_of(handle);
    remove_keyed(&instances, handle);
    instance->DestroyInstance(handle, allocator);
    free(instance);
}

// ---- Finding functions

// `tables` ends with NULL.
static PFN_vkVoidFunction find_intercept(const intercept *const *tables, const char *name) {
    for (; *tables; tables++) {
        for (const intercept *row = *tables; row->name; row++) {
            size_t length = strlen(row->name);
            if (strncmp(name, row->name, length) != 0) continue;
            if (!name[length] || strcmp(name + length, "KHR") == 0) return row->function;
        }
    }
    return NULL;
}

#define FIND_IN(name, ...) find_intercept((const intercept *const[]){__VA_ARGS__, NULL}, name)

static PFN_vkVoidFunction find_debug_intercept(const layer_instance *instance, const char *name) {
    if (!instance->has_labels) return NULL;
    return FIND_IN(name, name_intercepts, queue_label_intercepts, command_label_intercepts);
}

// A function that is missing below, as that of an extension which is not enabled, stays missing.
static PFN_vkVoidFunction get_device_function(VkDevice handle, const char *name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)get_device_function;
    const layer_device *device = device_of(handle);
    PFN_vkVoidFunction next = device->next_function(handle, name);
    if (!next) return NULL;
    PFN_vkVoidFunction own = FIND_IN(name, device_lifetime_intercepts);
    if (!own && device->instance->is_marked)
        own = FIND_IN(name, swapchain_intercepts, creation_intercepts, wait_intercepts);
    if (!own && device->timing)
        own = FIND_IN(name, queue_intercepts, submission_intercepts, sync_intercepts);
    if (!own && device->labels) own = FIND_IN(name, command_buffer_intercepts);
    if (!own) own = find_debug_intercept(device->instance, name);
    return own ? own : next;
}

static PFN_vkVoidFunction get_physical_function(VkInstance handle, const char *name) {
    const layer_instance *instance = instance_of(handle);
    if (!instance || !instance->next_physical_function) return NULL;
    return instance->next_physical_function(handle, name);
}

static PFN_vkVoidFunction get_instance_function(VkInstance handle, const char *name) {
    static const intercept own_intercepts[] = {
        INTERCEPT(CreateInstance, create_instance),
        INTERCEPT(DestroyInstance, destroy_instance),
        INTERCEPT(GetInstanceProcAddr, get_instance_function),
        INTERCEPT(GetDeviceProcAddr, get_device_function),
        {"vk_layerGetPhysicalDeviceProcAddr", (PFN_vkVoidFunction)get_physical_function},
        {0}};
    PFN_vkVoidFunction own = FIND_IN(name, own_intercepts, device_lifetime_intercepts);
    if (own) return own;
    const layer_instance *instance = handle ? instance_of(handle) : NULL;
    PFN_vkVoidFunction next = instance ? instance->next_function(handle, name) : NULL;
    if (!next || !instance->is_marked) return next;
    own = FIND_IN(name, surface_intercepts);
    if (!own) own = find_debug_intercept(instance, name);
    return own ? own : next;
}

// The manifest gives the loader this name.
__attribute__((visibility("default"))) VkResult
judder_marks_negotiate_vulkan(VkNegotiateLayerInterface *interface) {
    enum { INTERFACE_VERSION = 2 }; // the first that has this function
    interface->loaderLayerInterfaceVersion = INTERFACE_VERSION;
    interface->pfnGetInstanceProcAddr = get_instance_function;
    interface->pfnGetDeviceProcAddr = get_device_function;
    interface->pfnGetPhysicalDeviceProcAddr = get_physical_function;
    return VK_SUCCESS;
}
