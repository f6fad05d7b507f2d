#include "hooks/vulkan/linux/command_labels.h"

#include "hooks/vulkan/linux/queues.h"

enum {
    RUN_QUERIES = 32, // as many as there can be views
    POOL_RUNS = 128,
    BUCKET_BITS = 12
};

// The queries that a command buffer takes at a time.
typedef struct query_run {
    struct query_run *next;
    VkQueryPool pool;
    uint32_t first;
} query_run;

typedef struct run_pool {
    struct run_pool *next;
    query_run runs[POOL_RUNS];
} run_pool;

// Only those are known whose queues can time labels.
typedef struct known_pool {
    struct known_pool *next;
    VkCommandPool handle;
    struct known_buffer *buffers;
    bool is_for_graphics;
} known_pool;

typedef struct known_buffer {
    struct known_buffer *next_in_bucket, *next_in_pool, **place_in_pool;
    VkCommandBuffer handle;
    bool is_secondary, is_for_graphics;

    // Of its last recording.
    edge_list edges;
    query_run *runs; // the newest first
    uint32_t used;   // of that run
    bool ignores_labels;
    bool allows_timestamps; // at this point
    bool is_in_pass, suspends_pass;
} known_buffer;

typedef struct label_recorder {
    // Over the lists. The program has a command buffer to itself while it records it.
    pthread_mutex_t lock;
    known_buffer *buckets[1 << BUCKET_BITS];
    known_pool *command_pools;
    run_pool *run_pools;
    query_run *free_runs;

    _Atomic uint32_t most_views; // in any render pass so far
    _Atomic bool has_split_passes;
} label_recorder;

bool append_edges(edge_list *list, const label_edge *edges, size_t count) {
    if (list->count + count > list->capacity) {
        size_t capacity = 2 * (list->count + count);
        label_edge *more = realloc(list->items, capacity * sizeof *more);
        if (!more) return false;
        list->items = more;
        list->capacity = capacity;
    }
    if (count) memcpy(list->items + list->count, edges, count * sizeof *edges);
    list->count += count;
    return true;
}

// ---- Queries. These need the lock.

static void add_run_pool(const layer_device *device) {
    label_recorder *labels = device->labels;
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = POOL_RUNS * RUN_QUERIES};
    VkQueryPool queries;
    run_pool *pool = malloc(sizeof *pool);
    if (!pool || device->CreateQueryPool(device->handle, &info, NULL, &queries)) {
        free(pool);
        return;
    }
    for (uint32_t i = POOL_RUNS; i--;) {
        pool->runs[i] = (query_run){labels->free_runs, queries, i * RUN_QUERIES};
        labels->free_runs = &pool->runs[i];
    }
    pool->next = labels->run_pools;
    labels->run_pools = pool;
}

static void move_run(query_run **from, query_run **to) {
    query_run *run = *from;
    *from = run->next;
    run->next = *to;
    *to = run;
}

static void forget_recording(label_recorder *labels, known_buffer *buffer) {
    while (buffer->runs) move_run(&buffer->runs, &labels->free_runs);
    buffer->edges.count = 0;
}

// ---- Command buffers and their pools. Those without a device need the lock.

static known_buffer **place_of_buffer(label_recorder *labels, VkCommandBuffer handle) {
    uint64_t hash = (uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15);
    known_buffer **place = &labels->buckets[hash >> (64 - BUCKET_BITS)];
    while (*place && (*place)->handle != handle) place = &(*place)->next_in_bucket;
    return place;
}

static known_pool **place_of_pool(label_recorder *labels, VkCommandPool handle) {
    known_pool **place = &labels->command_pools;
    while (*place && (*place)->handle != handle) place = &(*place)->next;
    return place;
}

static void add_buffer(label_recorder *labels, known_pool *pool, VkCommandBuffer handle,
                       bool is_secondary) {
    known_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) return;
    *buffer = (known_buffer){NULL,   pool->buffers, &pool->buffers,
                             handle, is_secondary,  .is_for_graphics = pool->is_for_graphics};
    if (pool->buffers) pool->buffers->place_in_pool = &buffer->next_in_pool;
    pool->buffers = buffer;
    *place_of_buffer(labels, handle) = buffer;
}

static void remove_buffer(label_recorder *labels, VkCommandBuffer handle) {
    known_buffer **place = place_of_buffer(labels, handle);
    known_buffer *buffer = *place;
    if (!buffer) return;
    *place = buffer->next_in_bucket;
    *buffer->place_in_pool = buffer->next_in_pool;
    if (buffer->next_in_pool) buffer->next_in_pool->place_in_pool = buffer->place_in_pool;
    forget_recording(labels, buffer);
    free(buffer->edges.items);
    free(buffer);
}

static void remove_pool(label_recorder *labels, known_pool **place) {
    known_pool *pool = *place;
    if (!pool) return;
    while (pool->buffers) remove_buffer(labels, pool->buffers->handle);
    *place = pool->next;
    free(pool);
}

static known_buffer *find_buffer(const layer_device *device, VkCommandBuffer handle) {
    label_recorder *labels = device->labels;
    if (!labels) return NULL;
    pthread_mutex_lock(&labels->lock);
    known_buffer *buffer = *place_of_buffer(labels, handle);
    pthread_mutex_unlock(&labels->lock);
    return buffer;
}

const edge_list *edges_in(const layer_device *device, VkCommandBuffer handle) {
    const known_buffer *buffer = find_buffer(device, handle);
    return buffer && buffer->edges.count ? &buffer->edges : NULL;
}

label_recorder *create_label_recorder(void) {
    label_recorder *labels = calloc(1, sizeof *labels);
    if (!labels) return NULL;
    pthread_mutex_init(&labels->lock, NULL);
    labels->most_views = 1;
    return labels;
}

void destroy_label_recorder(const layer_device *device) {
    label_recorder *labels = device->labels;
    while (labels->command_pools) remove_pool(labels, &labels->command_pools);
    for (run_pool *pool = labels->run_pools, *next; pool; pool = next) {
        next = pool->next;
        device->DestroyQueryPool(device->handle, pool->runs[0].pool, NULL);
        free(pool);
    }
    pthread_mutex_destroy(&labels->lock);
    free(labels);
}

static VkResult create_pool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkCommandPool *made) {
    const layer_device *device = device_of(handle);
    VkResult result = device->CreateCommandPool(handle, info, allocator, made);
    if (result != VK_SUCCESS || info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) return result;
    if (!handles_queries(device, info->queueFamilyIndex)) return result;
    const VkQueueFamilyProperties *family = &device->families[info->queueFamilyIndex];
    known_pool *pool = family->timestampValidBits ? malloc(sizeof *pool) : NULL;
    if (!pool) return result;
    pthread_mutex_lock(&device->labels->lock);
    *pool = (known_pool){device->labels->command_pools, *made, NULL,
                         family->queueFlags & VK_QUEUE_GRAPHICS_BIT};
    device->labels->command_pools = pool;
    pthread_mutex_unlock(&device->labels->lock);
    return result;
}

static void destroy_pool(VkDevice handle, VkCommandPool pool,
                         const VkAllocationCallbacks *allocator) {
    const layer_device *device = device_of(handle);
    pthread_mutex_lock(&device->labels->lock);
    remove_pool(device->labels, place_of_pool(device->labels, pool));
    pthread_mutex_unlock(&device->labels->lock);
    device->DestroyCommandPool(handle, pool, allocator);
}

static VkResult allocate_buffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                 VkCommandBuffer *made) {
    const layer_device *device = device_of(handle);
    VkResult result = device->AllocateCommandBuffers(handle, info, made);
    if (result != VK_SUCCESS) return result;
    pthread_mutex_lock(&device->labels->lock);
    known_pool *pool = *place_of_pool(device->labels, info->commandPool);
    for (uint32_t i = 0; pool && i < info->commandBufferCount; i++)
        add_buffer(device->labels, pool, made[i], info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    pthread_mutex_unlock(&device->labels->lock);
    return result;
}

static void free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                         const VkCommandBuffer *buffers) {
    const layer_device *device = device_of(handle);
    pthread_mutex_lock(&device->labels->lock);
    for (uint32_t i = 0; i < count; i++) remove_buffer(device->labels, buffers[i]);
    pthread_mutex_unlock(&device->labels->lock);
    device->FreeCommandBuffers(handle, pool, count, buffers);
}

// ---- Where a timestamp may go, and how many queries it takes

static void note_views(const layer_device *device, uint32_t mask) {
    uint32_t views = (uint32_t)__builtin_popcount(mask);
    uint32_t most = device->labels->most_views;
    while (views > most && !atomic_compare_exchange_weak(&device->labels->most_views, &most, views))
        continue;
}

static VkResult create_pass(VkDevice handle, const VkRenderPassCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkRenderPass *made) {
    const layer_device *device = device_of(handle);
    const VkRenderPassMultiviewCreateInfo *views =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    for (uint32_t i = 0; views && i < views->subpassCount; i++)
        note_views(device, views->pViewMasks[i]);
    return device->CreateRenderPass(handle, info, allocator, made);
}

static VkResult create_pass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                             const VkAllocationCallbacks *allocator, VkRenderPass *made) {
    const layer_device *device = device_of(handle);
    for (uint32_t i = 0; i < info->subpassCount; i++)
        note_views(device, info->pSubpasses[i].viewMask);
    return device->CreateRenderPass2(handle, info, allocator, made);
}

static void start_recording(const layer_device *device, known_buffer *buffer,
                            const VkCommandBufferBeginInfo *info) {
    pthread_mutex_lock(&device->labels->lock);
    forget_recording(device->labels, buffer);
    pthread_mutex_unlock(&device->labels->lock);
    buffer->suspends_pass = false;
    buffer->is_in_pass =
        buffer->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    // It may run twice in a render pass, where its queries cannot be reset.
    buffer->ignores_labels =
        buffer->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    // It may turn out to resume a render pass, and no command may come before that.
    bool may_resume = device->labels->has_split_passes && buffer->is_for_graphics;
    buffer->allows_timestamps = buffer->is_in_pass || !may_resume;
    if (!buffer->is_in_pass) return;
    const VkCommandBufferInheritanceRenderingInfo *rendering = find_in_chain(
        info->pInheritanceInfo->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    if (rendering) note_views(device, rendering->viewMask);
}

static VkResult begin_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info) {
    const layer_device *device = device_of(handle);
    known_buffer *buffer = find_buffer(device, handle);
    if (buffer) start_recording(device, buffer, info);
    return device->BeginCommandBuffer(handle, info);
}

// These two return the device. A subpass of secondary command buffers can have nothing else.

static const layer_device *enter_pass(VkCommandBuffer handle, bool is_inline, bool suspends) {
    const layer_device *device = device_of(handle);
    known_buffer *buffer = find_buffer(device, handle);
    if (!buffer) return device;
    buffer->is_in_pass = true;
    buffer->allows_timestamps = is_inline;
    buffer->suspends_pass = suspends;
    return device;
}

static const layer_device *leave_pass(VkCommandBuffer handle) {
    const layer_device *device = device_of(handle);
    known_buffer *buffer = find_buffer(device, handle);
    if (!buffer) return device;
    buffer->is_in_pass = false;
    buffer->allows_timestamps = !buffer->suspends_pass;
    return device;
}

static const layer_device *enter_subpass(VkCommandBuffer handle, VkSubpassContents contents) {
    return enter_pass(handle, contents != VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS, false);
}

static void begin_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                       VkSubpassContents contents) {
    enter_subpass(handle, contents)->CmdBeginRenderPass(handle, info, contents);
}

static void begin_pass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                        const VkSubpassBeginInfo *subpass) {
    enter_subpass(handle, subpass->contents)->CmdBeginRenderPass2(handle, info, subpass);
}

static void next_subpass(VkCommandBuffer handle, VkSubpassContents contents) {
    enter_subpass(handle, contents)->CmdNextSubpass(handle, contents);
}

static void next_subpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *subpass,
                          const VkSubpassEndInfo *end) {
    enter_subpass(handle, subpass->contents)->CmdNextSubpass2(handle, subpass, end);
}

static void end_pass(VkCommandBuffer handle) { leave_pass(handle)->CmdEndRenderPass(handle); }

static void end_pass2(VkCommandBuffer handle, const VkSubpassEndInfo *end) {
    leave_pass(handle)->CmdEndRenderPass2(handle, end);
}

static void begin_rendering(VkCommandBuffer handle, const VkRenderingInfo *info) {
    bool is_inline = !(info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    const layer_device *device =
        enter_pass(handle, is_inline, info->flags & VK_RENDERING_SUSPENDING_BIT);
    if (info->flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT))
        device->labels->has_split_passes = true;
    note_views(device, info->viewMask);
    device->CmdBeginRendering(handle, info);
}

static void end_rendering(VkCommandBuffer handle) { leave_pass(handle)->CmdEndRendering(handle); }

static void execute_commands(VkCommandBuffer handle, uint32_t count,
                             const VkCommandBuffer *secondaries) {
    const layer_device *device = device_of(handle);
    known_buffer *buffer = find_buffer(device, handle);
    for (uint32_t i = 0; buffer && i < count; i++) {
        const edge_list *edges = edges_in(device, secondaries[i]);
        if (edges) append_edges(&buffer->edges, edges->items, edges->count);
    }
    device->CmdExecuteCommands(handle, count, secondaries);
}

const intercept command_buffer_intercepts[] = {INTERCEPT(CreateCommandPool, create_pool),
                                               INTERCEPT(DestroyCommandPool, destroy_pool),
                                               INTERCEPT(AllocateCommandBuffers, allocate_buffers),
                                               INTERCEPT(FreeCommandBuffers, free_buffers),
                                               INTERCEPT(BeginCommandBuffer, begin_buffer),
                                               INTERCEPT(CreateRenderPass, create_pass),
                                               INTERCEPT(CreateRenderPass2, create_pass2),
                                               INTERCEPT(CmdBeginRenderPass, begin_pass),
                                               INTERCEPT(CmdBeginRenderPass2, begin_pass2),
                                               INTERCEPT(CmdNextSubpass, next_subpass),
                                               INTERCEPT(CmdNextSubpass2, next_subpass2),
                                               INTERCEPT(CmdEndRenderPass, end_pass),
                                               INTERCEPT(CmdEndRenderPass2, end_pass2),
                                               INTERCEPT(CmdBeginRendering, begin_rendering),
                                               INTERCEPT(CmdEndRendering, end_rendering),
                                               INTERCEPT(CmdExecuteCommands, execute_commands),
                                               {0}};

// ---- Labels

static void take_queries(const layer_device *device, known_buffer *buffer, label_edge *edge) {
    label_recorder *labels = device->labels;
    uint32_t count = buffer->is_in_pass ? labels->most_views : 1;
    if (!buffer->runs || buffer->used + count > RUN_QUERIES) {
        pthread_mutex_lock(&labels->lock);
        if (!labels->free_runs) add_run_pool(device);
        bool has_run = labels->free_runs != NULL;
        if (has_run) move_run(&labels->free_runs, &buffer->runs);
        pthread_mutex_unlock(&labels->lock);
        if (!has_run) return;
        buffer->used = 0;
    }
    edge->pool = buffer->runs->pool;
    edge->query = buffer->runs->first + buffer->used;
    edge->query_count = count;
    buffer->used += count;
}

static void add_edge(const layer_device *device, VkCommandBuffer handle, label_edge edge) {
    known_buffer *buffer = find_buffer(device, handle);
    if (!buffer || buffer->ignores_labels) return;
    if (buffer->allows_timestamps) take_queries(device, buffer, &edge);
    if (append_edges(&buffer->edges, &edge, 1) && edge.pool)
        device->CmdWriteTimestamp(handle, STAMP_STAGE, edge.pool, edge.query);
}

static void begin_label(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *info) {
    const layer_device *device = device_of(handle);
    label_edge edge = {.is_begin = true};
    copy_name(edge.name, info->pLabelName);
    device->instance->CmdBeginDebugUtilsLabelEXT(handle, info);
    add_edge(device, handle, edge);
}

static void end_label(VkCommandBuffer handle) {
    const layer_device *device = device_of(handle);
    add_edge(device, handle, (label_edge){0});
    device->instance->CmdEndDebugUtilsLabelEXT(handle);
}

const intercept command_label_intercepts[] = {INTERCEPT(CmdBeginDebugUtilsLabelEXT, begin_label),
                                              INTERCEPT(CmdEndDebugUtilsLabelEXT, end_label),
                                              {0}};
