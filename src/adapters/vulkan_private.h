// The inside of the Vulkan adapter.
//
// Each zone and each batch takes a slot: a pair of timestamp queries. A slot is reset before it is
// handed out, so its timestamps can go anywhere, inside render passes too, and a result that is
// available is never a stale one. That is also how the adapter learns of completion: it adds no
// fence and no barrier to the program's work.
#ifndef JUDDER_ADAPTERS_VULKAN_PRIVATE_H
#define JUDDER_ADAPTERS_VULKAN_PRIVATE_H

#include <judder/judder_vulkan.h>

#include "gpu_support.h"

// clang-format off
#define CORE_FUNCTIONS(each)                                                                       \
    each(AllocateCommandBuffers) each(BeginCommandBuffer) each(CmdResetQueryPool)                  \
    each(CmdWriteTimestamp) each(CreateCommandPool) each(CreateFence) each(CreateQueryPool)        \
    each(DestroyCommandPool) each(DestroyFence) each(DestroyQueryPool) each(EndCommandBuffer)      \
    each(GetFenceStatus) each(GetQueryPoolResults) each(QueueSubmit) each(QueueWaitIdle)           \
    each(ResetFences) each(WaitForFences)
// From later versions or from extensions, and so perhaps NULL.
#define LATER_FUNCTIONS(each)                                                                      \
    each(GetSemaphoreCounterValue) each(QueueSubmit2) each(ResetQueryPool) each(SignalSemaphore)   \
    each(WaitSemaphores)
// clang-format on

// At the bottom of the pipe a timestamp follows all earlier work, and whatever stage a semaphore
// holds up, so the zones of a queue never overlap. It holds up no later command.
#define STAMP_STAGE VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT

// Handles are pointers on some platforms and 64-bit integers on the rest.
#define BITS_OF(handle) ((uint64_t)(handle))

// The first struct of that type in a pNext chain, or NULL.
static inline const void *find_in_chain(const void *chain, VkStructureType type) {
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type) link = link->pNext;
    return link;
}

enum { FAMILY_LIMIT = 64 };

typedef enum { SYNC_BINARY, SYNC_TIMELINE, SYNC_FENCE } sync_type;

// A semaphore or a VkFence that has a name. Those without values count their signals.
typedef struct {
    uint64_t handle;
    sync_type type;
    judder_gpu_fence fence;
    uint64_t signals;
    // The highest value that was reached with no signal in the trace. A wait for no more than this
    // is left out, or it would seem to stall until the next signal.
    uint64_t untimed;
} named_sync;

typedef struct {
    judder_gpu_fence fence;
    uint64_t value;
    bool is_signal;
} sync_step;

// Stands for a wait that names no fence.
typedef struct {
    const char *name;
    judder_gpu_fence fence;
    uint64_t waits;
} implied_fence;

typedef enum {
    SLOT_USED, // has to be reset
    SLOT_RESETTING,
    SLOT_FREE,
    SLOT_TAKEN
} slot_state;

typedef struct {
    slot_state state;
    // Of a zone.
    VkCommandBuffer recorded_in;
    int64_t recorded;
    char name[NAME_SIZE];
    // Of a batch.
    VkCommandBuffer stamps[2]; // each writes one of the timestamps; recorded once
    int64_t submitted;
    sync_step *steps;
    uint32_t step_count, step_capacity;
    uint32_t next; // 1 + the slot of the batch that was submitted after it
} query_slot;

// The slots of zones, or those of batches.
typedef struct {
    uint32_t first, count;
    uint32_t cursor, free, used;
} slot_range;

// How the layer of `judder record` takes part in a queue's timing. Any function may be NULL.
typedef struct {
    void *context;
    // These two stand in for vkGetQueryPoolResults. The first records commands that follow a
    // batch's last timestamp. The second gives the pair, once for each run of those.
    void (*copy_stamps)(void *context, VkCommandBuffer commands, VkQueryPool pool, uint32_t first);
    bool (*take_stamps)(void *context, uint32_t first, uint64_t ticks[2]);
    void (*on_batch)(void *context, int64_t submitted, int64_t begin, int64_t end);
    bool avoids_host_reset; // where the queue can do it
} queue_observer;

struct judder_vk_queue {
    judder_vk *vk;
    judder_vk_queue *next;
    VkQueue handle;
    judder_gpu_queue track;
    judder_gpu_clock *clock;
    queue_observer observer;
    // When the submission that is on its way was made, and the first zone that the observer has yet
    // to report. Each is 0 if there is none.
    int64_t sending_since, observed_since;

    VkQueryPool queries; // none if the queue cannot be timed
    query_slot *slots;
    slot_range batches, zones;
    uint32_t oldest, newest; // 1 + the slots at the ends of the list of submitted batches
    int64_t idle_since;      // the end of the last batch that was collected
    implied_fence results;   // what a driver waits for before it gives them

    VkCommandPool command_pool;
    VkCommandBuffer reset_commands;
    VkFence reset_done;
    bool is_resetting, resets_on_host;
};

struct judder_vk {
    judder_vk_options options;
#define DECLARE(name) PFN_vk##name name;
    CORE_FUNCTIONS(DECLARE)
    LATER_FUNCTIONS(DECLARE)
    DECLARE(GetCalibratedTimestampsEXT)
    DECLARE(GetPhysicalDeviceQueueFamilyProperties)
#undef DECLARE
    double tick_ns;

    adapter_lock lock; // over all below, and the queues' slots. Nothing waits while holding it.
    judder_vk_queue *queues;
    named_sync *syncs;
    size_t sync_count, sync_capacity;
};

judder_vk_queue *jd_vk_add_observed_queue(judder_vk *vk, VkQueue handle, uint32_t family,
                                          const char *name, queue_observer observer);
// It stays the same fence in the trace. One without a name gets none.
void jd_vk_rename_sync(judder_vk *vk, uint64_t handle, bool is_fence, const char *name);

// These need the lock. Those that submit also need the queue to themselves, as vkQueueSubmit does.

// NULL if there is none left, which it counts as a loss.
query_slot *jd_vk_take_slot(judder_vk_queue *queue, slot_range *range);
// For a slot whose timestamps will not be written.
void jd_vk_return_slot(query_slot *slot, slot_range *range);
// Makes sure that a batch's slot has its `stamps`.
bool jd_vk_record_stamps(judder_vk_queue *queue, query_slot *slot);
// Starts to reset the slots that have been used, if that is worth a submission.
void jd_vk_recycle(judder_vk_queue *queue);
// Reports that the calling thread's call from `asked` to `answered` waited for the queue's work.
void jd_vk_report_implied_wait(judder_vk_queue *queue, implied_fence *implied, int64_t asked,
                               int64_t answered);
// Resets all slots and calibrates the clock, waiting for both.
bool jd_vk_prepare_queue(judder_vk_queue *queue);

#endif
