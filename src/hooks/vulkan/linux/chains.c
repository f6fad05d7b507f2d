#include "hooks/vulkan/linux/chains.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

// 0 if it is not known.
static size_t size_of(VkStructureType type) {
    switch (type) {
    case VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO: return sizeof(VkLayerDeviceCreateInfo);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2: return sizeof(VkPhysicalDeviceFeatures2);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
        return sizeof(VkPhysicalDeviceVulkan11Features);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES:
        return sizeof(VkPhysicalDeviceVulkan13Features);
    case VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO: return sizeof(VkProtectedSubmitInfo);
    case VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO:
        return sizeof(VkTimelineSemaphoreSubmitInfo);
    default: return 0;
    }
}

bool remove_link(const void **chain, const void *unwanted, chain_copy *room) {
    size_t count = 0;
    for (const VkBaseInStructure *link = *chain; link != unwanted; link = link->pNext) {
        if (count == COUNT_OF(room->links) || !size_of(link->sType)) return false;
        memcpy(&room->links[count++], link, size_of(link->sType));
    }
    *chain = ((const VkBaseInStructure *)unwanted)->pNext;
    while (count--) {
        room->links[count].base.pNext = (VkBaseOutStructure *)*chain;
        *chain = &room->links[count];
    }
    return true;
}

bool has_name(const char *const *names, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0) return true;
    return false;
}

const char **copy_names(const char *const *names, uint32_t count, uint32_t more) {
    const char **copy = calloc((size_t)count + more, sizeof *copy);
    if (copy && count) memcpy(copy, names, count * sizeof *copy);
    return copy;
}
