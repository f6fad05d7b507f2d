// A label of a queue is a zone from the first batch that was submitted inside it to the last.
#ifndef JUDDER_HOOKS_VULKAN_LINUX_QUEUE_LABELS_H
#define JUDDER_HOOKS_VULKAN_LINUX_QUEUE_LABELS_H

#include "hooks/vulkan/linux/layer.h"

typedef struct {
    char name[NAME_SIZE];
    int64_t opened, closed; // by the program; the second is INT64_MAX until then
    int64_t begin, end;     // of its batches that have been collected, or 0
} queue_label;

// Those that have not been reported, in the order in which they were opened.
typedef struct {
    queue_label *items;
    size_t count;
    size_t ignored; // how many open ones found no room
} queue_label_list;

// These need the adapter's lock.

void extend_queue_labels(queue_label_list *labels, int64_t submitted, int64_t begin, int64_t end);
// Reports those that are over. Returns when the first of the others was opened, or INT64_MAX.
int64_t collect_queue_labels(queue_label_list *labels, const judder_vk_queue *timed);

#endif
