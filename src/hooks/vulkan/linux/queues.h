// The queues that are timed. The adapter's lock covers what is collected from any thread. The rest
// is touched only in calls for which the program has the queue to itself.
#ifndef JUDDER_HOOKS_VULKAN_LINUX_QUEUES_H
#define JUDDER_HOOKS_VULKAN_LINUX_QUEUES_H

#include "hooks/vulkan/linux/queue_labels.h"
#include "hooks/vulkan/linux/readouts.h"

enum { BATCH_LIMIT = 512 }; // how many may await collection on a queue

typedef struct layer_queue {
    struct layer_queue *next;        // of its device
    struct layer_queue *next_of_all; // of the process
    layer_device *device;
    VkQueue handle;
    uint32_t family;
    char name[NAME_SIZE];
    uint64_t submissions;
    bool is_used; // it may be busy, so it cannot be probed again

    _Atomic(judder_vk_queue *) timed;
    readback stamps; // of its batches, on a software device
    implied_fence idle;
    readout_list readouts;
    queue_label_list labels;
} layer_queue;

// Whether queues of this family can reset and copy queries. Those for transfers or video cannot.
bool handles_queries(const layer_device *device, uint32_t family);
// Later flags may let threads use a queue at the same time, which the adapter does not allow.
bool suits_adapter(VkDeviceQueueCreateFlags flags);

// NULL if it is not timed.
layer_queue *find_queue(const layer_device *device, VkQueue handle);
// The same, for a call that gives it work.
layer_queue *use_queue(const layer_device *device, VkQueue handle);

// Reports what the device has finished. It waits for nothing.
void collect_results(const layer_device *device);
// The same after a call that began at `since`, and could not return while that queue was busy. NULL
// stands for all queues.
void collect_after_waiting(const layer_device *device, VkQueue handle, int64_t since);
// Waits for the queues, reports the rest, and frees them and the adapter.
void stop_timing(layer_device *device);

#endif
