// Zones for the calls that compile shaders, or allocate much memory.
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

static VkResult allocate_memory(VkDevice handle, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *allocator, VkDeviceMemory *made) {
    VULKAN_ZONE_IF(info->allocationSize >= LARGE_ALLOCATION, zone, vkAllocateMemory);
    judder_zone_int(zone, "bytes", (int64_t)info->allocationSize);
    judder_zone_int(zone, "memory_type", info->memoryTypeIndex);
    return device_of(handle)->AllocateMemory(handle, info, allocator, made);
}

const intercept creation_intercepts[] = {
    INTERCEPT(CreateShaderModule, create_shader_module),
    {"vkCreateShadersEXT", (PFN_vkVoidFunction)create_shader_objects},
    INTERCEPT(CreatePipelineCache, create_pipeline_cache),
    INTERCEPT(CreateGraphicsPipelines, create_graphics_pipelines),
    INTERCEPT(CreateComputePipelines, create_compute_pipelines),
    INTERCEPT(CreateRayTracingPipelinesKHR, create_ray_pipelines),
    INTERCEPT(AllocateMemory, allocate_memory),
    {0}};
