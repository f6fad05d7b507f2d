// Changes what the program passes to Vulkan, without writing to the program's memory.
#ifndef JUDDER_HOOKS_VULKAN_LINUX_CHAINS_H
#define JUDDER_HOOKS_VULKAN_LINUX_CHAINS_H

#include <stdbool.h>
#include <vulkan/vk_layer.h>

// Room for copies of the structs that come before one that is taken out.
typedef struct {
    union {
        VkBaseOutStructure base;
        VkPhysicalDeviceFeatures2 largest;
    } links[8];
} chain_copy;

// Takes a struct out of `*chain`. Returns false, and changes nothing, if one before it is of a type
// whose size is not known here.
bool remove_link(const void **chain, const void *unwanted, chain_copy *room);

bool has_name(const char *const *names, uint32_t count, const char *name);
// A copy for the caller to free, with room for `more`. NULL if memory has run out.
const char **copy_names(const char *const *names, uint32_t count, uint32_t more);

#endif
