// Puts a timestamp at each edge of a label in the program's command buffers.
//
// A command buffer owns its queries until it is recorded again or freed, however often it runs.
// readouts.h resets them before each run, and saves their results after it. Edges are paired only
// then, since a label may end in another command buffer.
#ifndef JUDDER_HOOKS_VULKAN_LINUX_COMMAND_LABELS_H
#define JUDDER_HOOKS_VULKAN_LINUX_COMMAND_LABELS_H

#include "hooks/vulkan/linux/layer.h"

typedef struct {
    VkQueryPool pool; // none where Vulkan allows no timestamp
    // With multiview, a timestamp takes a query for each view. The first has the time.
    uint32_t query, query_count;
    bool is_begin;
    char name[NAME_SIZE];
} label_edge;

typedef struct {
    label_edge *items;
    size_t count, capacity;
} edge_list;

// Returns false if memory has run out.
bool append_edges(edge_list *list, const label_edge *edges, size_t count);

// NULL if memory has run out.
struct label_recorder *create_label_recorder(void);
void destroy_label_recorder(const layer_device *device);
// With those of the secondary command buffers that it runs. NULL if it has none.
const edge_list *edges_in(const layer_device *device, VkCommandBuffer handle);

#endif
