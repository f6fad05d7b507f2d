// Marks the allocations of allocations.c through the API, without stacks.
#include <judder/judder.h>

static judder_pool marked = JUDDER_POOL_INITIALIZER("marked");

#define ALLOCATED(block, size) judder_allocated(&marked, block, size)
#define FREED(block) judder_freeing(&marked, block)
