// Zones for the calls that compile shaders, or allocate much memory.
#include "client/memory/records.h"
#include "client/stacks/own_stack.h"
#include "hooks/memory/memory.h"
#include "hooks/vulkan/linux/layer.h"

enum { LARGE_ALLOCATION = 1 << 20 }; // bytes

static VkResult create_shader_module(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkShaderModule *made) {
    VULKAN_ZONE(zone, vkCreateShaderModule);
    judder_zone_int(zone, "bytes", (int64_t)info->codeSize);
    return device_of(handle)->CreateShaderModule(handle, info, allocator, made);
}

static VkResult create_shader_objects(VkDevice handle, uint32_t count, const void *infos,
                                      const VkAllocationCallbacks *allocator, void *made) {
    VULKAN_ZONE(zone, vkCreateShadersEXT);
    judder_zone_int(zone, "count", count);
    return device_of(handle)->CreateShadersEXT(handle, count, infos, allocator, made);
}

static VkResult create_pipeline_cache(VkDevice handle, const VkPipelineCacheCreateInfo *info,
                                      const VkAllocationCallbacks *allocator,
                                      VkPipelineCache *made) {
    VULKAN_ZONE(zone, vkCreatePipelineCache);
    judder_zone_int(zone, "bytes", (int64_t)info->initialDataSize);
    return device_of(handle)->CreatePipelineCache(handle, info, allocator, made);
}

static void describe_pipelines(judder_zone zone, VkPipelineCache cache, uint32_t count) {
    judder_zone_int(zone, "count", count);
    judder_zone_int(zone, "has_cache", cache != VK_NULL_HANDLE);
}

static VkResult create_graphics_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                          const VkGraphicsPipelineCreateInfo *infos,
                                          const VkAllocationCallbacks *allocator,
                                          VkPipeline *made) {
    VULKAN_ZONE(zone, vkCreateGraphicsPipelines);
    describe_pipelines(zone, cache, count);
    return device_of(handle)->CreateGraphicsPipelines(handle, cache, count, infos, allocator, made);
}

static VkResult create_compute_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                         const VkComputePipelineCreateInfo *infos,
                                         const VkAllocationCallbacks *allocator, VkPipeline *made) {
    VULKAN_ZONE(zone, vkCreateComputePipelines);
    describe_pipelines(zone, cache, count);
    return device_of(handle)->CreateComputePipelines(handle, cache, count, infos, allocator, made);
}

static VkResult create_ray_pipelines(VkDevice handle, VkDeferredOperationKHR deferred,
                                     VkPipelineCache cache, uint32_t count,
                                     const VkRayTracingPipelineCreateInfoKHR *infos,
                                     const VkAllocationCallbacks *allocator, VkPipeline *made) {
    VULKAN_ZONE(zone, vkCreateRayTracingPipelinesKHR);
    describe_pipelines(zone, cache, count);
    return device_of(handle)->CreateRayTracingPipelinesKHR(handle, deferred, cache, count, infos,
                                                           allocator, made);
}

// A handle stands for the address, which device memory does not have.
static judder_pool device_pool = JUDDER_POOL_INITIALIZER("vulkan");

static VkResult allocate_memory(VkDevice handle, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *allocator, VkDeviceMemory *made) {
    VULKAN_ZONE_IF(info->allocationSize >= LARGE_ALLOCATION, zone, vkAllocateMemory);
    judder_zone_int(zone, "bytes", (int64_t)info->allocationSize);
    judder_zone_int(zone, "memory_type", info->memoryTypeIndex);
    VkResult result = device_of(handle)->AllocateMemory(handle, info, allocator, made);
    uint32_t pool =
        result == VK_SUCCESS && records_memory() ? jd_pool_to_allocate(&device_pool) : 0;
    if (pool) {
        int64_t values[] = {(intptr_t)*made, (int64_t)info->allocationSize, jd_callers_stack()};
        jd_write_memory(RECORD_ALLOCATION, pool, values, 3);
    }
    return result;
}

static void free_memory(VkDevice handle, VkDeviceMemory memory,
                        const VkAllocationCallbacks *allocator) {
    if (records_memory()) judder_freeing(&device_pool, memory);
    device_of(handle)->FreeMemory(handle, memory, allocator);
}

const intercept creation_intercepts[] = {
    INTERCEPT(CreateShaderModule, create_shader_module),
    {"vkCreateShadersEXT", (PFN_vkVoidFunction)create_shader_objects},
    INTERCEPT(CreatePipelineCache, create_pipeline_cache),
    INTERCEPT(CreateGraphicsPipelines, create_graphics_pipelines),
    INTERCEPT(CreateComputePipelines, create_compute_pipelines),
    INTERCEPT(CreateRayTracingPipelinesKHR, create_ray_pipelines),
    INTERCEPT(AllocateMemory, allocate_memory),
    INTERCEPT(FreeMemory, free_memory),
    {0}};
