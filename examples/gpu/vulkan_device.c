#include "vulkan_device.h"

#include "load.h"

// fractal.comp, as the build compiles it.
extern const uint32_t fractal_code[];
extern const size_t fractal_size;

static bool has_extension(VkPhysicalDevice physical, const char *name) {
    static VkExtensionProperties all[512];
    uint32_t count = sizeof all / sizeof *all;
    vkEnumerateDeviceExtensionProperties(physical, NULL, &count, all);
    while (count && strcmp(all[count - 1].extensionName, name) != 0) count--;
    return count;
}

static void open_device(gpu *self, bool is_basic) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion =
                                         is_basic ? VK_API_VERSION_1_2 : VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
    uint32_t count = 1;
    need(!vkCreateInstance(&instance, NULL, &self->instance) &&
             vkEnumeratePhysicalDevices(self->instance, &count, &self->physical) >= 0 && count,
         NO_DRIVER, "finding a Vulkan device");

    VkQueueFamilyProperties families[16];
    count = sizeof families / sizeof *families;
    vkGetPhysicalDeviceQueueFamilyProperties(self->physical, &count, families);
    while (self->family < count && !(families[self->family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        self->family++;
    CHECK(self->family < count);

    const char *calibration = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;
    VkPhysicalDeviceVulkan13Features newer = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                              .synchronization2 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, is_basic ? NULL : &newer,
        .timelineSemaphore = VK_TRUE, .hostQueryReset = !is_basic};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = self->family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 &features,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount =
                                     !is_basic && has_extension(self->physical, calibration),
                                 .ppEnabledExtensionNames = &calibration};
    CHECK(!vkCreateDevice(self->physical, &device, NULL, &self->device));
    vkGetDeviceQueue(self->device, self->family, 0, &self->queue);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = self->family};
    CHECK(!vkCreateCommandPool(self->device, &pool, NULL, &self->pool));
}

static void make_buffer(gpu *self) {
    VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = PIXELS * sizeof *self->pixels,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    CHECK(!vkCreateBuffer(self->device, &buffer, NULL, &self->buffer));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetBufferMemoryRequirements(self->device, self->buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(self->physical, &kinds);
    VkMemoryPropertyFlags shared =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type = 0; // Vulkan promises that there is one
    while (!(needs.memoryTypeBits >> type & 1) ||
           (kinds.memoryTypes[type].propertyFlags & shared) != shared)
        type++;
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size, .memoryTypeIndex = type};
    void *mapped;
    CHECK(!vkAllocateMemory(self->device, &memory, NULL, &self->memory));
    CHECK(!vkBindBufferMemory(self->device, self->buffer, self->memory, 0));
    CHECK(!vkMapMemory(self->device, self->memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    self->pixels = mapped;
}

static void make_descriptors(gpu *self) {
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              .bindingCount = 1, .pBindings = &binding};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    CHECK(!vkCreateDescriptorSetLayout(self->device, &layout, NULL, &self->set_layout));
    CHECK(!vkCreateDescriptorPool(self->device, &pool, NULL, &self->set_pool));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = self->set_pool, .descriptorSetCount = 1,
                                       .pSetLayouts = &self->set_layout};
    CHECK(!vkAllocateDescriptorSets(self->device, &set, &self->set));
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = self->set,
                                  .descriptorCount = 1, .descriptorType = type,
                                  .pBufferInfo =
                                      &(VkDescriptorBufferInfo){self->buffer, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(self->device, 1, &write, 0, NULL);
}

static void make_pipeline(gpu *self) {
    VkPushConstantRange constants = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(pass)};
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1, .pSetLayouts = &self->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &constants};
    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = fractal_size, .pCode = fractal_code};
    VkShaderModule shader;
    CHECK(!vkCreatePipelineLayout(self->device, &layout, NULL, &self->layout));
    CHECK(!vkCreateShaderModule(self->device, &code, NULL, &shader));
    VkComputePipelineCreateInfo pipeline = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = self->layout,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = shader, .pName = "main"}};
    CHECK(!vkCreateComputePipelines(self->device, VK_NULL_HANDLE, 1, &pipeline, NULL,
                                    &self->pipeline));
    vkDestroyShaderModule(self->device, shader, NULL);
}

gpu open_gpu(bool is_basic) {
    gpu self = {0};
    open_device(&self, is_basic);
    make_buffer(&self);
    make_descriptors(&self);
    make_pipeline(&self);
    return self;
}

void dispatch(const gpu *self, VkCommandBuffer commands, pass constants) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->layout, 0, 1,
                            &self->set, 0, NULL);
    vkCmdPushConstants(commands, self->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants,
                       &constants);
    vkCmdDispatch(commands, PIXELS / GROUP_SIZE, 1, 1);
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                                   VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void close_gpu(gpu *self) {
    vkDestroyPipeline(self->device, self->pipeline, NULL);
    vkDestroyPipelineLayout(self->device, self->layout, NULL);
    vkDestroyDescriptorPool(self->device, self->set_pool, NULL);
    vkDestroyDescriptorSetLayout(self->device, self->set_layout, NULL);
    vkDestroyBuffer(self->device, self->buffer, NULL);
    vkFreeMemory(self->device, self->memory, NULL);
    vkDestroyCommandPool(self->device, self->pool, NULL);
    vkDestroyDevice(self->device, NULL);
    vkDestroyInstance(self->instance, NULL);
}
