#include "hooks/vulkan/linux/readback.h"

// Vulkan promises one that is visible and coherent, and lists the plainer types first.
static uint32_t memory_type_among(const layer_device *device, uint32_t allowed) {
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags choices[] = {needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, needed};
    for (size_t i = 0; i < 2; i++) {
        for (uint32_t type = 0; type < device->memory.memoryTypeCount; type++) {
            VkMemoryPropertyFlags flags = device->memory.memoryTypes[type].propertyFlags;
            if (allowed >> type & 1 && (flags & choices[i]) == choices[i]) return type;
        }
    }
    return 0;
}

// What a call that fails leaves in its handle is undefined, so `made` gets only good ones.
static bool fill_readback(const layer_device *device, size_t words, readback *made) {
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = words * sizeof *made->words,
                               .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer;
    if (device->CreateBuffer(device->handle, &info, NULL, &buffer)) return false;
    made->buffer = buffer;

    VkMemoryRequirements needs;
    device->GetBufferMemoryRequirements(device->handle, buffer, &needs);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       memory_type_among(device, needs.memoryTypeBits)};
    VkDeviceMemory memory;
    if (device->AllocateMemory(device->handle, &allocation, NULL, &memory)) return false;
    made->memory = memory;

    void *mapped;
    if (device->BindBufferMemory(device->handle, buffer, memory, 0)) return false;
    if (device->MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped)) return false;
    made->words = memset(mapped, 0, info.size);
    made->capacity = words;
    return true;
}

bool create_readback(const layer_device *device, size_t words, readback *made) {
    *made = (readback){0};
    if (fill_readback(device, words, made)) return true;
    destroy_readback(device, made);
    return false;
}

void destroy_readback(const layer_device *device, readback *old) {
    device->DestroyBuffer(device->handle, old->buffer, NULL);
    device->FreeMemory(device->handle, old->memory, NULL);
    *old = (readback){0};
}

void copy_timestamps(const layer_device *device, VkCommandBuffer commands, VkQueryPool pool,
                     uint32_t first, uint32_t count, const readback *to, size_t word) {
    device->CmdCopyQueryPoolResults(commands, pool, first, count, to->buffer,
                                    word * sizeof *to->words, sizeof *to->words,
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

void publish_copies(const layer_device *device, VkCommandBuffer commands) {
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    device->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                               VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                               &barrier, 0, NULL, 0, NULL);
}
