// The Vulkan adapter on a stand-in driver: see standin_gpu.h.
#include <judder/judder_vulkan.h>

#include "load.h"
#include "standin_gpu.h"

enum { TICK_NS = 8, QUERY_LIMIT = 256, COMMANDS_LIMIT = 64 };

struct VkCommandBuffer_T {
    uint32_t queries[2], query_count;
    bool has_work;
};

typedef struct {
    int batch;
} fence_state;

typedef struct {
    bool is_submitted;
    int batch;
    stamp_place place;
} query_state;

static query_state queries[QUERY_LIMIT];

// ---- The driver

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties) {
    (void)physical;
    *properties = (VkPhysicalDeviceProperties){.limits.timestampPeriod = TICK_NS};
}

static void get_families(VkPhysicalDevice physical, uint32_t *count,
                         VkQueueFamilyProperties *families) {
    (void)physical;
    *count = 1;
    *families = (VkQueueFamilyProperties){VK_QUEUE_GRAPHICS_BIT, 1, 64, {1, 1, 1}};
}

static VkResult get_domains(VkPhysicalDevice physical, uint32_t *count, VkTimeDomainEXT *domains) {
    (void)physical;
    *count = 1;
    *domains = VK_TIME_DOMAIN_DEVICE_EXT;
    return VK_SUCCESS;
}

static VkResult calibrate(VkDevice device, uint32_t count,
                          const VkCalibratedTimestampInfoEXT *infos, uint64_t *ticks,
                          uint64_t *deviation) {
    (void)device, (void)count, (void)infos;
    *ticks = gpu_ticks_now();
    *deviation = 1;
    return VK_SUCCESS;
}

// The adapter makes one pool of each kind and one fence. Only the fence has a state.
#define CREATE(type)                                                                               \
    static VkResult create_##type(VkDevice device, const Vk##type##CreateInfo *info,               \
                                  const VkAllocationCallbacks *allocator, Vk##type *made) {        \
        static fence_state state;                                                                  \
        (void)device, (void)info, (void)allocator;                                                 \
        *made = (Vk##type) & state;                                                                \
        return VK_SUCCESS;                                                                         \
    }                                                                                              \
    static void destroy_##type(VkDevice device, Vk##type made,                                     \
                               const VkAllocationCallbacks *allocator) {                           \
        (void)device, (void)made, (void)allocator;                                                 \
    }
CREATE(QueryPool)
CREATE(CommandPool)
CREATE(Fence)

static VkResult allocate_commands(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *made) {
    static struct VkCommandBuffer_T all[COMMANDS_LIMIT];
    static uint32_t used;
    (void)device;
    CHECK(used + info->commandBufferCount <= COMMANDS_LIMIT);
    for (uint32_t i = 0; i < info->commandBufferCount; i++) made[i] = &all[used++];
    return VK_SUCCESS;
}

static VkResult begin_commands(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info) {
    (void)info;
    commands->query_count = 0;
    return VK_SUCCESS;
}

static VkResult end_commands(VkCommandBuffer commands) {
    (void)commands;
    return VK_SUCCESS;
}

static void write_timestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage,
                            VkQueryPool pool, uint32_t query) {
    (void)stage, (void)pool;
    CHECK(commands->query_count < 2 && query < QUERY_LIMIT);
    commands->queries[commands->query_count++] = query;
}

static void reset_queries(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
    (void)device, (void)pool;
    for (uint32_t i = first; i < first + count; i++) queries[i].is_submitted = false;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    (void)queue;
    CHECK(count == 1);
    bool has_work = false;
    for (uint32_t i = 0; i < info->commandBufferCount; i++)
        has_work |= info->pCommandBuffers[i]->has_work;
    int batch = gpu_submit(has_work);
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        VkCommandBuffer commands = info->pCommandBuffers[i];
        for (uint32_t k = 0; k < commands->query_count; k++) {
            stamp_place place = i ? BATCH_END : BATCH_BEGIN;
            if (commands->has_work) place = k ? ZONE_END : ZONE_BEGIN;
            queries[commands->queries[k]] = (query_state){true, batch, place};
        }
    }
    ((fence_state *)fence)->batch = batch;
    return VK_SUCCESS;
}

static VkResult get_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                            size_t size, void *results, VkDeviceSize stride,
                            VkQueryResultFlags flags) {
    (void)device, (void)pool, (void)size, (void)stride, (void)flags;
    gpu_prepare_read();
    for (uint32_t i = 0; i < count; i++) {
        const query_state *query = &queries[first + i];
        if (!query->is_submitted || !gpu_is_done(query->batch)) return VK_NOT_READY;
        ((uint64_t *)results)[i] = gpu_timestamp(query->batch, query->place);
    }
    return VK_SUCCESS;
}

static VkResult reset_fences(VkDevice device, uint32_t count, const VkFence *fences) {
    (void)device, (void)count, (void)fences;
    return VK_SUCCESS;
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences,
                                VkBool32 waits_for_all, uint64_t timeout) {
    (void)device, (void)count, (void)waits_for_all, (void)timeout;
    gpu_wait(((fence_state *)fences[0])->batch);
    return VK_SUCCESS;
}

static VkResult wait_idle(VkQueue queue) {
    (void)queue;
    gpu_wait_idle();
    return VK_SUCCESS;
}

static PFN_vkVoidFunction of_device(VkDevice device, const char *name) {
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } functions[] = {
#define ROW(name, function) {"vk" #name, (PFN_vkVoidFunction)(function)}
        ROW(GetDeviceProcAddr, of_device),
        ROW(GetPhysicalDeviceProperties, get_properties),
        ROW(GetPhysicalDeviceQueueFamilyProperties, get_families),
        ROW(GetPhysicalDeviceCalibrateableTimeDomainsEXT, get_domains),
        ROW(GetCalibratedTimestampsEXT, calibrate),
        ROW(CreateQueryPool, create_QueryPool),
        ROW(CreateCommandPool, create_CommandPool),
        ROW(CreateFence, create_Fence),
        ROW(DestroyQueryPool, destroy_QueryPool),
        ROW(DestroyCommandPool, destroy_CommandPool),
        ROW(DestroyFence, destroy_Fence),
        ROW(AllocateCommandBuffers, allocate_commands),
        ROW(BeginCommandBuffer, begin_commands),
        ROW(EndCommandBuffer, end_commands),
        ROW(CmdWriteTimestamp, write_timestamp),
        ROW(ResetQueryPool, reset_queries),
        ROW(QueueSubmit, submit),
        ROW(GetQueryPoolResults, get_results),
        ROW(ResetFences, reset_fences),
        ROW(WaitForFences, wait_for_fences),
        ROW(QueueWaitIdle, wait_idle),
        // The adapter needs these only where queries cannot be reset on the host.
        ROW(CmdResetQueryPool, abort),
        ROW(GetFenceStatus, abort),
    };
    (void)device;
    if (strstr(name, "Calibrate") && !gpu_has_calibration()) return NULL;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, name) == 0) return functions[i].function;
    return NULL;
}

static PFN_vkVoidFunction of_instance(VkInstance instance, const char *name) {
    (void)instance;
    return of_device(VK_NULL_HANDLE, name);
}

// ---- The program

static judder_vk *vk;
static judder_vk_queue *graphics;
static fence_state frame_fences[2];

static VkFence fence_of(int frame) { return (VkFence)&frame_fences[frame % 2]; }

static void submit_frame(int frame, const char *zone_name) {
    static struct VkCommandBuffer_T recorded[2];
    VkCommandBuffer commands = &recorded[frame % 2];
    *commands = (struct VkCommandBuffer_T){.has_work = true};
    judder_vk_end(graphics, commands, judder_vk_begin(graphics, commands, zone_name));
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
    CHECK(!judder_vk_queue_submit(graphics, 1, &batch, fence_of(frame)));
}

static void wait_for_frame(int frame) {
    CHECK(!judder_vk_wait_for_fences(vk, 1, (VkFence[]){fence_of(frame)}, VK_TRUE, UINT64_MAX));
}

static void collect(void) { judder_vk_collect(vk); }

int main(int argc, char **argv) {
    gpu_start(argc, argv, TICK_NS);
    vk = judder_vk_create(&(judder_vk_options){.get_instance_proc_addr = of_instance,
                                               .max_zones = 16,
                                               .max_batches = 16,
                                               .has_host_query_reset = VK_TRUE});
    CHECK(vk);
    graphics = judder_vk_add_queue(vk, VK_NULL_HANDLE, 0, "Graphics");
    CHECK(graphics);
    for (int frame = 0; frame < 2; frame++) judder_vk_name_fence(vk, fence_of(frame), "frame");
    gpu_run(&(standin_renderer){submit_frame, wait_for_frame, collect});
    judder_vk_destroy(vk);
    return 0;
}
