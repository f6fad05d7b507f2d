// Turns the timestamps of labels into zones.
//
// A readout is a pair of command buffers around those of a batch. The first resets their queries.
// The second copies the results to memory, where the next run of the same commands leaves them
// alone. A fence of the layer's says when that can be read, and the pair recorded again.
#ifndef JUDDER_HOOKS_VULKAN_LINUX_READOUTS_H
#define JUDDER_HOOKS_VULKAN_LINUX_READOUTS_H

#include "hooks/vulkan/linux/command_labels.h"
#include "hooks/vulkan/linux/readback.h"

typedef struct readout {
    struct readout *next;
    VkCommandBuffer commands[2];
    edge_list edges;
    readback results; // a word for each edge
    int64_t submitted;
    VkFence done;
    bool is_fenced; // only the last one of a submission is
} readout;

typedef struct {
    char name[NAME_SIZE];
    bool is_timed;
    uint64_t ticks;
    int64_t submitted;
} open_label;

enum { LABEL_DEPTH = 64 }; // those that lie deeper are not timed

typedef struct {
    VkCommandPool pool;
    readout *oldest, *newest; // of those that have been submitted
    readout *spare;
    open_label open[LABEL_DEPTH];
    size_t depth;
} readout_list;

struct layer_queue;

// These need the queue to themselves, and take the adapter's lock.

// It has no edges yet. NULL if Vulkan fails.
readout *take_readout(struct layer_queue *queue);
// Records its commands for the edges that it has been given. Returns false if Vulkan fails.
bool record_readout(const struct layer_queue *queue, readout *one);
// Each takes a list, of readouts that will not run or that have been submitted.
void return_readouts(struct layer_queue *queue, readout *first);
void await_readouts(struct layer_queue *queue, readout *first);

// It needs the lock. Returns when the first label that it has yet to report was submitted, or
// INT64_MAX.
int64_t collect_readouts(struct layer_queue *queue);
// The queue must be idle.
void destroy_readouts(struct layer_queue *queue);

#endif
